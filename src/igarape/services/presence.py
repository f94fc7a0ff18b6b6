"""Which processes of a workspace are alive, told by file locks.

The system frees a lock when its holder dies, however it dies, and a copy of the folder holds none. So a record is
believed only while its lock is held, and a stale one never points at a stranger's process or port.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock, Timeout

from igarape.store.files import write_json
from igarape.workspace import Workspace


def _lock(path: Path) -> FileLock:
    return FileLock(path, thread_local=False)


def _held(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with _lock(path).acquire(blocking=False):
            return False
    except Timeout:
        return True


@dataclass(frozen=True)
class Presence:
    """The folder where one service says that it runs, and where its users hold leases on it."""

    workspace: Workspace
    name: str

    @property
    def folder(self) -> Path:
        return self.workspace.state / "services" / self.name

    @property
    def log(self) -> Path:
        return self.workspace.state / "logs" / f"{self.name}.log"

    def gate(self) -> FileLock:
        """Held while looking, joining or leaving: to look at a lock is to take it for an instant."""
        return _lock(self.folder.parent / "gate.lock")

    def read(self) -> dict[str, Any] | None:
        """Return what the service announced, if it still runs. Call it under the gate."""
        record = self.folder / "record.json"
        if not (_held(self.folder / "alive.lock") and record.exists()):
            return None
        announced = json.loads(record.read_text("utf-8"))
        return announced if announced["workspace"] == str(self.workspace.root) else None

    def claim(self) -> FileLock:
        """Become the service, once its last process is gone. Keep the returned lock for as long as it runs."""
        alive = _lock(self.folder / "alive.lock")
        alive.acquire()
        return alive

    def announce(self, **facts: Any) -> None:
        write_json(self.folder / "record.json", {"pid": os.getpid(), "workspace": str(self.workspace.root), **facts})

    def withdraw(self) -> None:
        (self.folder / "record.json").unlink(missing_ok=True)

    @contextmanager
    def lease(self) -> Iterator[None]:
        """Keep the service alive during the block. Enter it under the gate."""
        with _lock(self.folder / f"{uuid4().hex}.lease"):
            yield

    def in_use(self) -> bool:
        """Say whether anyone holds a lease, and sweep away those that ended. Call it under the gate."""
        for lease in self.folder.glob("*.lease"):
            if _held(lease):
                return True
            lease.unlink(missing_ok=True)
        return False
