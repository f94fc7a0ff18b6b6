"""No command writes over a file that a study reads."""

from pathlib import Path

import pytest

from igarape.storage.files import write_text
from igarape.storage.raw import RawStore
from igarape.storage.workspace import Workspace
from tests.harness import User

ROWS = "x,y\n" + "".join(f"{x},{2 * x + 0.5}\n" for x in range(40))
TABLES = ["data/main.csv", "data/side.csv", "data/items.csv", "years/2020.csv", "parts/a/1.csv", "new.csv", "typo.csv"]
OUTSIDE = ["../far/1.csv", "../other/own.csv", "../deployed.csv", "../mirror/inmet/a.csv"]


@pytest.fixture
def analyst(tmp_path, monkeypatch):
    user = User(Workspace(tmp_path / "work [1]").create().root)
    monkeypatch.chdir(user.root)
    for file in (*TABLES, *OUTSIDE):
        write_text(Path(file), ROWS)
    write_text(Path("studies/steps.py"), "import helpers\n"), write_text(Path("studies/helpers.py"), "")
    steps = [{"join": {"source": {"path": "../data/side.csv"}, "on": "x"}}, {"python": "steps.py:step"}]
    usual = {"kind": "regression", "target": "y"}
    user.writes("studies/main.yaml", **usual, source="..\\data\\main.csv", prepare=steps)
    user.writes("years.yaml", **usual, source={"path": "years/{year}.csv", "years": "2020-now"})
    user.writes("parts.yaml", **usual, source="parts/**/*.csv")
    user.writes("later.yaml", **usual, source="later.csv")
    user.writes("typo.yaml", **usual, source="typo.csv", modles=[])
    items = {"source": {"path": "data/items.csv"}}
    user.writes("films.yaml", kind="recommendation", user="x", item="y", source="data/main.csv", items=items)
    user.writes("../other/own.yaml", **usual, source="own.csv")
    (tmp_path / "apart").mkdir()
    user.writes("../apart/s.yaml", **usual, source="../deployed.csv")
    entry = "{entrypoint: 'igarape.flows.study:run_study', parameters: {study: ../apart/s.yaml}}"
    write_text(user.workspace.deployments, f"deployments: [{entry}]")
    RawStore(user.workspace.raw).keep_bytes([ROWS.encode()], "a.csv", "mirror:inmet/a.csv")
    links = {"link.csv": "data/main.csv", "linked": "data", "code.csv": "studies/helpers.py", "yaml.csv": "years.yaml"}
    for link, target in (links | {"parts/far": tmp_path / "far"}).items():
        Path(link).symlink_to(target)
    Path("hard.csv").hardlink_to("data/main.csv")
    return user


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("command", [("read", "new.csv"), ("predict", "studies/main.yaml", "new.csv")])
def test_what_a_study_reads_or_would_read_is_refused(analyst, tmp_path, command):
    spellings = ["link.csv", "hard.csv", "linked/main.csv", "studies/../data/main.csv", "DATA/Main.CSV"]
    future = ["years/2031.csv", "parts/2.csv", "parts/b/c/NEW.CSV", "../far/2.csv"]
    kept = [*RawStore(analyst.workspace.raw).kept.glob("*.csv"), "data/predictions/main/1.parquet"]
    before = contents(tmp_path)
    for output in (*TABLES, *OUTSIDE, *spellings, *future, *kept, "code.csv", "yaml.csv"):
        said = analyst.types(*command, "-o", output)
        assert said.status == 1 and "Nothing was written" in said.err, output
    assert contents(tmp_path) == before


def test_other_outputs_are_written_and_written_again(analyst):
    harmless = ["out.csv", "out.csv", "years/all.csv", "parts/all.parquet", "data/predictions/p.csv", "data/raw/a.csv"]
    for output in (*harmless, "main.csv", "later.csv"):
        assert analyst.types("read", "new.csv", "-o", output).status == 0, output
    assert "is read by the study" in analyst.types("read", "new.csv", "-o", "later.csv").err


def test_new_replaces_only_a_study_and_adds_nothing_to_its_source(analyst):
    write_text(Path("json/a.json"), str([{"x": x, "y": x / 3} for x in range(40)]).replace("'", '"'))
    for _ in range(2):
        said = analyst.types("new", "json/*.json", "--target", "y", "-o", "json/my study.yaml", "--force")
        assert said.out.endswith('igarape run "json/my study.yaml"\n')
    assert [file.name for file in Path("json").glob("*.json")] == ["a.json"]
    Path("main.yaml").symlink_to("data/main.csv")
    for output in ("main.yaml", "prefect.yaml"):
        assert "Nothing was written" in analyst.types("new", "new.csv", "--target", "y", "-o", output, "--force").err
