import hashlib
import os
import shutil
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from igarape.core.errors import DataError, StudyError
from igarape.data.sources.fetch import fetch
from igarape.data.sources.settings import Source
from igarape.storage.raw import RawStore

YEARLY = "https://example.org/{year}.zip"


@pytest.fixture
def save(tmp_path):
    def write(*names, content=None):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content or name.encode())
        return tmp_path / names[0]

    return write


@pytest.fixture
def get(tmp_path, raw):
    return lambda **keys: fetch(Source(**keys), tmp_path, raw, mirror=tmp_path, today=date(2022, 3, 1))


def names(fetched):
    return [file.name for file in fetched.files]


def test_a_snapshot_is_a_copy_named_by_its_content(save, get, raw):
    file = save("in/a.csv", content=b"x\n1\n")
    [kept] = get(path="in/a.csv").files
    assert (kept.name, kept.address, kept.size) == ("a.csv", "in/a.csv", 4)
    assert kept.digest == hashlib.sha256(b"x\n1\n").hexdigest()
    with file.open("r+b") as edited:
        edited.write(b"y")
    assert raw.verified(kept).read_bytes() == b"x\n1\n"


def test_a_change_that_keeps_size_and_time_is_seen_and_both_versions_stay(save, get, raw):
    before = save("a.csv", content=b"x\n1\n").stat()
    [old] = get(path="a.csv").files
    os.utime(save("a.csv", content=b"x\n2\n"), ns=(before.st_atime_ns, before.st_mtime_ns))
    [new] = get(path="a.csv").files
    assert [raw.verified(file).read_bytes() for file in (old, new)] == [b"x\n1\n", b"x\n2\n"]
    assert set(raw.snapshots()) == {old, new}


def test_an_unchanged_file_is_hashed_once_and_keeps_its_first_date(save, get, raw, monkeypatch):
    save("a.csv")
    [first] = get(path="a.csv").files
    [record] = raw.kept.glob("records/*")
    record.write_text(record.read_text().replace(first.retrieved, "2001-01-01T00:00:00+00:00"))
    passes, file_digest = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda *given: passes.append(1) or file_digest(*given))
    monkeypatch.delattr(RawStore, "receiving")
    assert get(path="a.csv").files[0].retrieved == "2001-01-01T00:00:00+00:00"
    assert len(passes) == 1


@pytest.mark.parametrize("damage", [b"x\n9\n", b"x\n", b"x\n1\n2\n", None])
def test_a_damaged_snapshot_is_refused_and_then_mended(save, get, raw, damage):
    save("a.csv", content=b"x\n1\n")
    [kept] = get(path="a.csv").files
    raw.path(kept).unlink() if damage is None else raw.path(kept).write_bytes(damage)
    with pytest.raises(DataError, match="missing or damaged"):
        raw.verified(kept)
    assert get(path="a.csv").files == [kept]
    assert raw.verified(kept).read_bytes() == b"x\n1\n"


def test_a_damaged_record_is_written_again(save, get, raw):
    save("a.csv")
    get(path="a.csv")
    next(raw.kept.glob("records/*")).write_bytes(b"\xff{")
    assert raw.snapshots() == []
    assert get(path="a.csv").files == raw.snapshots()


def test_an_interrupted_copy_leaves_nothing(raw):
    def chunks():
        yield b"half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        raw.keep_bytes(chunks(), "a.csv", "a.csv")
    assert list(raw.kept.iterdir()) == []


def test_runs_at_once_agree(save, get, raw):
    save("a.csv", content=b"x" * 2_000_000)
    with ThreadPoolExecutor(6) as pool:
        kept = set(pool.map(lambda _: get(path="a.csv").files[0], range(6)))
    assert list(kept) == raw.snapshots()


def test_the_store_can_move(save, get, raw, tmp_path):
    save("a.csv")
    [kept] = get(path="a.csv").files
    moved = RawStore(shutil.move(raw.folder, tmp_path / "elsewhere"))
    assert moved.snapshots() == [kept]
    assert not any(os.fsencode(tmp_path) in file.read_bytes() for file in moved.folder.rglob("*") if file.is_file())


def test_removing_a_version_spares_the_rest(save, get, raw):
    save("data/raw/a.csv", "data/raw/b.csv")
    one, other = get(path="data/raw/*.csv").files
    assert raw.remove(one.digest) > one.size
    assert raw.snapshots() == [other]
    assert (raw.folder / "a.csv").exists()


def test_a_glob_takes_the_same_files_in_the_same_order_on_every_system(save, get):
    save("p10.csv", "p2.CSV", "p1.csv", "~$p1.csv", "._p1.csv", "p.txt", "folder.csv/x")
    assert names(get(path="*.csv")) == ["p1.csv", "p2.CSV", "p10.csv"]


def test_a_deep_glob_tells_namesakes_apart_and_skips_our_own_copies(save, get):
    save("top.csv", "2019/a.csv", "2020/a.csv")
    assert names(get(path="**/*.csv")) == names(get(path="**/*.csv")) == ["2019/a.csv", "2020/a.csv", "top.csv"]


def test_paths_as_people_type_them(save, get, tmp_path):
    save("dados [2020]/a [1].csv", unicodedata.normalize("NFD", "preço.csv"))
    assert names(get(path="dados [2020]\\a [1].csv")) == names(get(path="dados [2020]/*")) == ["a [1].csv"]
    assert names(get(path="preço.csv")) == names(get(path=str(tmp_path / "pre*.csv"))) == ["preço.csv"]


def test_a_file_saved_twice_counts_once(save, get):
    save("a.csv", "a (1).csv", content=b"x\n1\n")
    fetched = get(path="a*.csv")
    assert len(fetched.files) == 1
    assert "is an exact copy of" in str(fetched.findings[0])


@pytest.mark.parametrize(
    ("path", "message"),
    [("in/dado.csv", "Did you mean 'dados.csv'"), ("in", "is a folder"), ("out/*.csv", "no file"), (".", "folder")],
)
def test_a_wrong_path_says_what_to_do(save, get, path, message):
    save("in/dados.csv")
    with pytest.raises(DataError, match=message):
        get(path=path)


@pytest.mark.parametrize("pattern", ["m/*_A101_*.CSV", "m/*_A101_01-01-{year}_*.CSV"])
def test_a_mirror_keeps_to_the_years_and_names_the_gaps(save, get, pattern):
    save(*(f"m/N_A101_01-01-{year}_A_31-12-{year}.CSV" for year in (2016, 2018, 2021, 2022)), "m/N_A117_2019.CSV")
    fetched = get(url=YEARLY, years="2017-now", mirror=pattern)
    assert [name[-8:-4] for name in names(fetched)] == ["2018", "2021", "2022"]
    assert [str(finding) for finding in fetched.findings] == ["The local files skip these years: 2017, 2019, 2020."]
    assert fetched.files[0].address == "mirror:m/N_A101_01-01-2018_A_31-12-2018.CSV"


def test_the_current_year_alone_is_only_a_note(save, get):
    save("2020.zip", "2021.zip")
    assert [finding.level for finding in get(url=YEARLY, years="2020-now").findings] == ["note"]
    assert get(url=YEARLY, years="2020-2021").findings == []


def test_a_file_may_hold_several_years(save, get):
    save("m/1999_2020.csv")
    assert get(url=YEARLY, years="2010-2012", mirror="m/*.csv").findings == []
    with pytest.raises(DataError, match="years 2021 to 2022"):
        get(url=YEARLY, years="2021-now", mirror="m/*.csv")


def test_a_mirror_needs_a_folder_and_a_pattern(get, tmp_path, raw):
    with pytest.raises(StudyError, match=r"source\.mirror"):
        get(sidra={"table": 1612})
    with pytest.raises(DataError, match="no such folder"):
        fetch(Source(url="https://example.org/a.csv"), tmp_path, raw, mirror=tmp_path / "absent")


def test_a_local_file_needs_no_heavy_library(save, tmp_path):
    save("a.csv")
    script = """
import pathlib, sys
from igarape.data.sources.fetch import RawStore, Source, fetch
fetch(Source(path="a.csv"), pathlib.Path(), RawStore(pathlib.Path("raw")))
assert not {"pandas", "numpy", "httpx"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
