"""Which flow runs still have a live process behind them."""

import atexit
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from uuid import UUID, uuid4

from igarape.storage.files import remove, write_text
from igarape.storage.service_lock import ServiceLock, held, lock
from igarape.storage.workspace import Workspace

_until_exit = ExitStack()


def _register(workspace: Workspace) -> ServiceLock:
    return ServiceLock(workspace, "flow-runs")


@cache
def _own_lease(workspace: Workspace) -> Path:
    """Held until the process ends, since Prefect reports a flow's last state only after the flow has returned."""
    lease = _register(workspace).folder / f"{uuid4().hex}.lease"
    _until_exit.enter_context(lock(lease))
    return lease


def claim_flow_run(workspace: Workspace, flow_run: UUID | str) -> Path:
    """Say that this process answers for a flow run, and return the note that says so."""
    register = _register(workspace)
    with register.gate():
        lease = _own_lease(workspace)
        note = register.folder / f"{flow_run}.{lease.stem}.run"
        # The whole path, so that a copy of the workspace sees that a run of the original is still alive.
        write_text(note, str(lease))
    return note


def abandoned_flow_runs(workspace: Workspace) -> Iterator[UUID]:
    """Give the flow runs whose processes are all gone. Each is forgotten once the caller asks for the next."""
    register = _register(workspace)
    with register.gate():
        register.in_use()
        notes = {note: note.name.partition(".")[0] for note in register.folder.glob("[!.]*.run")}
        alive = {flow_run for note, flow_run in notes.items() if held(Path(note.read_text("utf-8")))}
    for flow_run in set(notes.values()) - alive:
        yield UUID(flow_run)
        forget(workspace, *register.folder.glob(f"{flow_run}.*.run"))


def left_open(workspace: Workspace) -> bool:
    """Whether a flow run may have been cut short. Finding out takes no server."""
    register = _register(workspace)
    with register.gate():
        return any(not held(Path(note.read_text("utf-8"))) for note in register.folder.glob("[!.]*.run"))


def release_flow_run(workspace: Workspace, flow_run: UUID | str) -> None:
    """Say that a flow run went well. It counts once the process ends in order, having reported the run's last state."""
    atexit.register(remove, claim_flow_run(workspace, flow_run))


def forget(workspace: Workspace, *notes: Path) -> None:
    with _register(workspace).gate():
        for note in notes:
            remove(note)
