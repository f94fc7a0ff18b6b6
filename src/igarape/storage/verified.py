"""The stored files that this process has found intact, so that a run reads each of them once for that."""

from collections.abc import Callable
from pathlib import Path

_MOST_NOTED = 10_000
_intact: dict[Path, tuple[object, ...]] = {}


def is_intact(path: Path, digest: str, digest_of: Callable[[Path], str]) -> bool:
    """Return whether a file has this digest. It is read again only if it has been written to since the last time."""
    if _intact.get(path) != (stamp := _stamp(path, digest)):
        if digest_of(path) != digest:
            return False
        _note(path, stamp)
    return True


def note_intact(path: Path, digest: str) -> None:
    """Note a file that was hashed as it was stored."""
    _note(path, _stamp(path, digest))


def _note(path: Path, stamp: tuple[object, ...]) -> None:
    if len(_intact) > _MOST_NOTED:
        _intact.clear()
    _intact[path] = stamp


def _stamp(path: Path, digest: str) -> tuple[object, ...]:
    found = path.stat()
    return digest, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
