"""Writing a file so that it is whole or absent, and leaving no temporary one behind."""

import json
import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

PARTIAL = ".partial-"
_temporary: set[Path] = set()


def rename(source: Path, target: Path) -> None:
    """Move a file or a folder, in place of any file at `target`."""
    _retry_while_held(lambda: source.replace(target))


def remove(path: Path) -> None:
    """Delete a file or a whole folder, if it is there."""
    is_folder = path.is_dir() and not path.is_symlink()
    with suppress(FileNotFoundError):
        _retry_while_held(lambda: _remove_folder(path) if is_folder else path.unlink())


def _remove_folder(folder: Path) -> None:
    """Windows keeps what is marked read-only, as OneDrive marks its folders."""
    try:
        shutil.rmtree(folder)
    except PermissionError:
        for each in (each for each in (folder, *folder.rglob("*")) if not each.is_symlink()):
            each.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)


def _retry_while_held(change: Callable[[], object]) -> None:
    """Windows refuses to change a file that an antivirus, an indexer or another run has open. Wait up to 4 seconds."""
    with suppress(PermissionError):
        change()
        return
    from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential  # slow to import

    held = retry_if_exception_type(PermissionError)
    Retrying(retry=held, wait=wait_exponential(0.02, max=1), stop=stop_after_attempt(10), reraise=True)(change)


@contextmanager
def temporary(folder: Path, suffix: str = "") -> Iterator[Path]:
    """Give an unused path in `folder`, for a file or a folder. Whatever is there when the block ends is deleted."""
    path = folder.absolute() / f"{PARTIAL}{os.getpid()}-{uuid4().hex[:8]}{suffix}"
    _temporary.add(path)
    try:
        yield path
    finally:
        _discard(path)


def discard_temporary() -> None:
    """Before the process ends, delete the `temporary` paths of other threads, and of blocks that a signal cut short."""
    for path in list(_temporary):
        _discard(path)


def _discard(path: Path) -> None:
    with suppress(OSError):  # it must not hide the error that ended the block
        remove(path)
        _temporary.discard(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with temporary(path.parent, path.suffix) as partial:
        yield partial
        rename(partial, path)


def write_text(path: Path, content: str) -> None:
    with replacing(path) as partial:
        partial.write_text(content, "utf-8")


def write_json(path: Path, document: Any) -> None:
    write_text(path, json.dumps(document, indent=1, ensure_ascii=False))


def size_of(folder: Path) -> int:
    """Return the bytes of the files under a folder; 0 if there is none."""
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def remove_others(folder: Path, kept: Collection[str]) -> None:
    """Remove all that a folder holds but these names."""
    for place in (place for place in folder.glob("*") if place.name not in kept):
        with suppress(OSError):  # what is held open now goes with a later run
            remove(place)
