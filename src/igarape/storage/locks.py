"""Locks that the system releases when their holder dies."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from igarape.core.text import text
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
        waiting(str(text("{name}: waiting for another run of this study to end", name=name)))
        lock.acquire()
    try:
        (workspace.state / "studies" / f"{name}.ran").touch()  # on Windows, the lock's own file goes with the lock
        yield
    finally:
        lock.release()


def study_locks(workspace: Workspace, names: Sequence[str], waiting: Callable[[str], None]) -> ExitStack:
    """Take several locks, holding none while waiting: a run may hold its own and need that of a study that it reads."""
    while True:
        with ExitStack() as held:
            try:
                for name in names:
                    held.enter_context(study_lock(workspace, name, blocking=False))
                return held.pop_all()
            except Timeout:
                pass
        with study_lock(workspace, name, waiting):
            pass


def failure_mark(workspace: Workspace, name: str) -> Path:
    """A file with the key of the stage whose failed checks MLflow was last told of."""
    return workspace.state / "studies" / f"{name}.failed"


def logging_mark(workspace: Workspace, name: str) -> Path:
    """A file that exists while an MLflow run is open. Found by the lock's next holder, it tells of a crash."""
    return workspace.state / "studies" / f"{name}.logging"


def known_studies(workspace: Workspace) -> list[str]:
    """Return the names of all the studies that ever ran here."""
    return sorted({path.stem for path in (workspace.state / "studies").glob("*") if path.suffix in (".ran", ".lock")})
