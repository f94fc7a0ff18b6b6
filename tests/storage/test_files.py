"""Files as Windows treats them, and temporary ones."""

import mmap
import os
from pathlib import Path

import pytest

from igarape.pipeline.cleaning import clean
from igarape.storage.files import discard_temporary, remove, rename, temporary, write_text
from igarape.storage.locks import study_lock
from igarape.storage.workspace import Workspace
from tests.open_files import take_faults


@pytest.fixture
def held(monkeypatch):
    """Give a function that makes a method of paths fail some times, as while an antivirus reads the file."""
    monkeypatch.setattr("time.sleep", lambda seconds: None)

    def hold(method, times):
        real, refusals = getattr(Path, method), iter(range(times))

        def change(path, *others):
            if next(refusals, None) is not None:
                raise PermissionError(13, "The file is being used by another process", str(path))
            return real(path, *others)

        monkeypatch.setattr(Path, method, change)

    return hold


def test_a_file_that_is_held_for_a_moment_is_still_replaced_and_deleted(tmp_path, held):
    held("replace", 5), held("unlink", 5)
    write_text(tmp_path / "a", "new")
    assert (tmp_path / "a").read_text() == "new"
    held("unlink", 5)
    remove(tmp_path / "a")
    assert os.listdir(tmp_path) == []  # noqa: PTH208


def test_a_file_that_stays_held_is_an_error_and_is_kept(tmp_path, held):
    write_text(tmp_path / "a", "old")
    held("replace", 1000)
    with pytest.raises(PermissionError):
        write_text(tmp_path / "a", "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_the_temporary_files_of_an_unfinished_block_are_discarded(tmp_path):
    with temporary(tmp_path) as folder:
        write_text(folder / "inner" / "a", "")
        discard_temporary()
        assert not folder.exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows itself refuses")
@pytest.mark.parametrize(
    "change",
    [
        remove,
        lambda file: remove(file.parent),
        lambda file: write_text(file, ""),
        lambda file: rename(file.parent, file.parent.with_name("moved")),
    ],
)
def test_the_audit_hook_sees_a_mapped_file_change(tmp_path, change):
    write_text(file := tmp_path / "folder" / "a", "text")
    with file.open("r+b") as stream:
        mapped = mmap.mmap(stream.fileno(), 0)
    with mapped:
        change(file)
    assert [str(file) in fault for fault in take_faults()] == [True]


@pytest.mark.parametrize("shared", [False, True])
def test_clean_finds_a_study_whose_lock_file_is_gone(tmp_path, monkeypatch, shared):
    workspace = Workspace(tmp_path / "work").create()
    if shared:
        monkeypatch.setenv("IGARAPE_STORAGE", str(tmp_path / "shared"))
    output = (tmp_path / "shared" if shared else workspace.processed) / "a.b" / "ingest" / ("0" * 32) / "table"
    with study_lock(workspace, "a.b"):
        write_text(output, "12345")
    (workspace.state / "studies" / "a.b.lock").unlink(missing_ok=True)
    assert clean(workspace, print).stage_outputs == 5 and not output.exists()
