"""Locks that the system releases when their holder dies."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from igarape.storage.workspace import Workspace


@contextmanager
def study_lock(
    workspace: Workspace, name: str, waiting: Callable[[str], None] = lambda _: None, *, blocking: bool = True
) -> Iterator[None]:
    """Runs of one study never overlap: a second one waits here."""
    lock = FileLock(workspace.state / "studies" / f"{name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if not blocking:
            raise
        waiting(f"{name}: waiting for another run of this study to end")
        lock.acquire()
    try:
        (workspace.state / "studies" / f"{name}.ran").touch()  # on Windows, the lock's own file goes with the lock
        yield
    finally:
        lock.release()


def logging_mark(workspace: Workspace, name: str) -> Path:
    """A file that exists while an MLflow run is open. Found by the lock's next holder, it tells of a crash."""
    return workspace.state / "studies" / f"{name}.logging"


def known_studies(workspace: Workspace) -> list[str]:
    """Return the names of all the studies that ever ran here."""
    return sorted({path.stem for path in (workspace.state / "studies").glob("*") if path.suffix in (".ran", ".lock")})
