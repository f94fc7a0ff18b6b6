"""`igarape up` and `igarape down`."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from igarape.core.errors import IgarapeError, without_login
from igarape.core.text import Label, text
from igarape.runtime import processes
from igarape.runtime.listing import Listing, list_studies
from igarape.runtime.login import Login
from igarape.runtime.prefect_server import START_SECONDS, Api, prefect_api
from igarape.runtime.registration import register, registering
from igarape.runtime.supervisor import POOL_VARIABLE, STORE_VARIABLE, SUPERVISOR, WORKER
from igarape.storage.service_lock import FULL, MLFLOW, ServiceLock
from igarape.storage.workspace import Workspace

_STOP_SECONDS = 90


@dataclass(frozen=True)
class RunningServices:
    """What `up` left running."""

    api: Api
    mlflow: Login | str
    """The login of our own UI, or the address of the user's MLflow server."""
    deployments: dict[str, list[str]]
    """Each deployment's active schedules, in words."""
    problems: list[Label]


def is_up(workspace: Workspace) -> bool:
    return ServiceLock(workspace, SUPERVISOR).look() is not None


def stopped(workspace: Workspace) -> IgarapeError:
    return IgarapeError(
        text("The services stopped. {log}", log=processes.last_words(ServiceLock(workspace, SUPERVISOR).log))
    )


@contextmanager
def up(
    workspace: Workspace,
    studies: Sequence[str] = (),
    *,
    mirror: Path | None = None,
    foreground: bool = False,
    progress: Callable[[Label], None] = lambda message: None,
) -> Iterator[RunningServices]:
    """Start what is not running and register the studies. In the foreground, the services end with the block."""
    supervisor = ServiceLock(workspace.create().activate(), SUPERVISOR)
    environment = dict(os.environ)
    with ExitStack() as until_done, ExitStack() as on_failure:
        with ExitStack() as starting:
            with registering(workspace):
                listing = list_studies(workspace, studies, mirror)
                progress(text("Starting Prefect and MLflow"))
                api = starting.enter_context(prefect_api(workspace, full=True))
                store = tracking_store(workspace)
                if running := supervisor.look():
                    _require_same(running, api, listing, foreground)
                else:
                    environment |= {POOL_VARIABLE: listing.pool} | ({} if is_server(store) else {STORE_VARIABLE: store})
                    (until_done if foreground else on_failure).callback(down, workspace)
                    _start(supervisor, environment, until_done if foreground else None)
                api.wait()
                progress(text("Registering the deployments"))
                deployments = register(workspace, listing, own_server=api.server is not None)
            progress(text("Starting the worker"))
            _await(ServiceLock(workspace, WORKER))
            ui = None if is_server(store) else ui_login(workspace, _await(ServiceLock(workspace, MLFLOW)))
        on_failure.pop_all()
        yield RunningServices(api, ui or without_login(store), deployments, listing.problems)


def down(workspace: Workspace) -> bool:
    """Stop what `up` started, and say whether anything was running."""
    supervisor = ServiceLock(workspace, SUPERVISOR)
    if not supervisor.folder.exists():
        return False
    with supervisor.gate():
        record = supervisor.read()
        process = record and processes.find(record["pid"])
        supervisor.withdraw()
    deadline = time.monotonic() + _STOP_SECONDS
    while process and processes.running(process):
        if time.monotonic() > deadline:
            processes.end([process])
        time.sleep(0.05)
    return record is not None


def wait_for_down(workspace: Workspace) -> None:
    """Return once the services were told to stop. Raise if they ended otherwise, so that a service manager knows."""
    while is_up(workspace):
        time.sleep(0.5)
    if ServiceLock(workspace, SUPERVISOR).record.exists():
        raise stopped(workspace)


def server_in_use(workspace: Workspace) -> bool:
    """Say whether the server of `up` still runs. After `down` it does until the last run that joined it ends."""
    return ServiceLock(workspace, FULL).look() is not None


def ui_login(workspace: Workspace, announced: Mapping[str, Any]) -> Login:
    """Return the login of the MLflow UI that `up` runs, from the record that it announced."""
    return Login.of(workspace, announced["port"], announced["nonce"])


def is_server(store: str) -> bool:
    """Say whether a tracking address is an MLflow server, which has its own UI, rather than a database or folder."""
    return store.startswith(("http://", "https://", "databricks"))


def tracking_store(workspace: Workspace) -> str:
    from igarape.lifecycle.tracking.connection import connect

    return connect(workspace).uri


def _require_same(running: Mapping[str, Any], api: Api, listing: Listing, foreground: bool) -> None:
    if foreground:
        raise IgarapeError(text("This workspace's services are already running. Stop them first with 'igarape down'."))
    if running["api"] != (None if api.server else api.url) or running["pool"] != listing.pool:
        raise IgarapeError(
            text(
                "The services were started with another PREFECT_API_URL or work pool. Stop them first with 'igarape "
                "down'."
            )
        )


def _start(supervisor: ServiceLock, environment: Mapping[str, str], foreground: ExitStack | None) -> None:
    if foreground:
        with supervisor.gate():
            foreground.enter_context(supervisor.lease())
    mode = "foreground" if foreground else "background"
    command = processes.python("igarape.runtime.supervisor", supervisor.workspace.root, mode)
    processes.start(command, supervisor.log, environment)
    if not supervisor.look():
        raise stopped(supervisor.workspace)


def _await(service: ServiceLock) -> dict[str, Any]:
    deadline = time.monotonic() + START_SECONDS
    while not (record := service.look()):
        if not is_up(service.workspace):
            raise stopped(service.workspace)
        if time.monotonic() > deadline:
            raise IgarapeError(
                text(
                    "The {name} service did not start. {log}", name=service.name, log=processes.last_words(service.log)
                )
            )
        time.sleep(0.1)
    return record
