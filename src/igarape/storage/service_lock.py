"""Which processes of a workspace are alive, told by file locks.

The system frees a lock when its holder dies, however it dies, and a copy of the folder holds none. So a record is
believed only while its lock is held, and a stale one never points at a stranger's process or port.
"""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import lock_descriptor, unlock_descriptor

from igarape.storage.files import remove, write_json
from igarape.storage.workspace import Workspace

FULL, LIGHT, MLFLOW = "prefect", "prefect-light", "mlflow"
"""The services that listen: Prefect's server with its pages and without, and MLflow's UI."""
USUAL_PORTS = {FULL: 4200, MLFLOW: 5000}


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """Wait for a lock. `FileLock` would make every missing folder, and so bring a moved workspace's old path back."""
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        lock_descriptor(file.fileno(), poll_interval=0.01)
        try:
            yield
        finally:
            unlock_descriptor(file.fileno())


def held(path: Path) -> bool:
    with suppress(FileNotFoundError), path.open("r+b") as file:
        if not lock_descriptor(file.fileno(), blocking=False):
            return True
        unlock_descriptor(file.fileno())
    return False


@dataclass(frozen=True)
class ServiceLock:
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

    def gate(self) -> AbstractContextManager[None]:
        """Held while looking, joining or leaving: to look at a lock is to take it for an instant.

        It raises `FileNotFoundError` once the workspace is gone.
        """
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
        """Like `read`, from outside the gate."""
        with suppress(FileNotFoundError), self.gate():
            return self.read()
        return None

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Be the service during the block, once its last process is gone."""
        self.withdraw()
        with lock(self.folder / "alive.lock"):
            yield

    def announce(self, **facts: Any) -> None:
        write_json(self.record, {"pid": os.getpid(), "workspace": str(self.workspace.root), **facts})

    def withdraw(self) -> None:
        remove(self.record)

    def lease(self) -> AbstractContextManager[None]:
        """Keep the service alive during the block. Enter it under the gate."""
        return lock(self.folder / f"{uuid4().hex}.lease")

    def in_use(self) -> bool:
        """Say whether anyone holds a lease, and sweep away those that ended. Call it under the gate."""
        leases = {lease: held(lease) for lease in self.folder.glob("*.lease")}
        for lease, is_held in leases.items():
            if not is_held:
                remove(lease)
        return any(leases.values())
