"""Which processes of a workspace are alive, told by file locks.

The system frees a lock when its holder dies, however it dies, and a copy of the folder holds none. So a record is
believed only while its lock is held, and a stale one never points at a stranger's process or port.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock, Timeout

from igarape.store.files import write_json
from igarape.workspace import Workspace


def lock(path: Path) -> FileLock:
    return FileLock(path, thread_local=False, poll_interval=0.01)


def held(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with lock(path).acquire(blocking=False):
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

    @property
    def record(self) -> Path:
        return self.folder / "record.json"

    def gate(self) -> FileLock:
        """Held while looking, joining or leaving: to look at a lock is to take it for an instant."""
        return lock(self.folder.parent / "gate.lock")

    def read(self) -> dict[str, Any] | None:
        """Return what the service announced, if it still runs. Call it under the gate."""
        with suppress(FileNotFoundError):
            if held(self.folder / "alive.lock"):
                announced = json.loads(self.record.read_text("utf-8"))
                if announced["workspace"] == str(self.workspace.root):  # else it was moved while running
                    return announced
        return None

    def look(self) -> dict[str, Any] | None:
        """Like `read`, from outside the gate. It makes no folder where a workspace used to be."""
        if not self.folder.exists():
            return None
        with self.gate():
            return self.read()

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Be the service during the block, once its last process is gone."""
        self.withdraw()
        with lock(self.folder / "alive.lock"):
            yield

    def announce(self, **facts: Any) -> None:
        write_json(self.record, {"pid": os.getpid(), "workspace": str(self.workspace.root), **facts})

    def withdraw(self) -> None:
        self.record.unlink(missing_ok=True)

    @contextmanager
    def lease(self) -> Iterator[None]:
        """Keep the service alive during the block. Enter it under the gate."""
        with lock(self.folder / f"{uuid4().hex}.lease"):
            yield

    def in_use(self) -> bool:
        """Say whether anyone holds a lease, and sweep away those that ended. Call it under the gate."""
        leases = {lease: held(lease) for lease in self.folder.glob("*.lease")}
        for lease, is_held in leases.items():
            if not is_held:
                lease.unlink(missing_ok=True)
        return any(leases.values())
