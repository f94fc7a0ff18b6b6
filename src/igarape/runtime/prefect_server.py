"""Reaching Prefect: the user's own server, else the workspace's, which starts and stops by itself.

A workspace's server lives for as long as someone holds a lease on it. A run starts a light one, with no pages and no
scheduler. `igarape up` starts a full one on the same database, and from then on runs join that.
"""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import psutil

from igarape.core.errors import IgarapeError
from igarape.core.text import text
from igarape.runtime import loopback, processes
from igarape.runtime.credential import credential
from igarape.storage.service_lock import FULL, LIGHT, ServiceLock
from igarape.storage.workspace import Workspace

START_SECONDS = 300
STOP_SECONDS = 30

CONSOLE_LEVEL = "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"

_OWN_CLIENT = {
    "PREFECT_CLIENT_MAX_RETRIES": "3",
    "PREFECT_CLIENT_CSRF_SUPPORT_ENABLED": "false",
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
}


@dataclass(frozen=True)
class Api:
    """A Prefect API, which may still be starting. Run flows inside `igarape.runtime.prefect_client.connected(api)`."""

    url: str
    credential: str | None = field(default=None, repr=False)
    server: ServiceLock | None = None
    """The workspace's server; None for the user's own."""

    def wait(self) -> None:
        """Block until the workspace's server answers. It listens from its first instant, so one request is enough."""
        if self.server and not loopback.answers(f"{self.url}/health", START_SECONDS):
            raise IgarapeError(
                text("The workspace's Prefect server did not start. {log}", log=processes.last_words(self.server.log))
            )


@contextmanager
def prefect_api(workspace: Workspace, *, full: bool = False) -> Iterator[Api]:
    """Give the API to use, without waiting for it, and point the environment at it. Enter before importing Prefect."""
    workspace.create().activate()
    with ExitStack() as stack:
        variables = {CONSOLE_LEVEL: os.environ.get(CONSOLE_LEVEL, "CRITICAL")}
        url = os.environ.get("PREFECT_API_URL")
        running = ServiceLock(workspace, FULL).look()
        if url and not (running and url.rstrip("/") == _url(running)):
            api = Api(url, os.environ.get("PREFECT_API_AUTH_STRING"))
        else:
            api = stack.enter_context(_own_server(workspace, full))
            variables |= _OWN_CLIENT | loopback.proxy_exemption()
            variables |= {"PREFECT_API_URL": api.url, "PREFECT_API_AUTH_STRING": str(api.credential)}
        stack.enter_context(_environment(variables))
        yield api


@contextmanager
def _own_server(workspace: Workspace, full: bool) -> Iterator[Api]:
    server = ServiceLock(workspace, FULL)
    with ExitStack() as stack:
        with server.gate():
            if not full and not server.read():
                server = ServiceLock(workspace, LIGHT)
            secret = credential(workspace)
            lease = ExitStack()
            stack.enter_context(lease).enter_context(server.lease())
            record = server.read() or _start(server)
            stack.callback(_leave, server, lease, processes.find(record["pid"]))
        yield Api(_url(record), secret, server)


def _url(record: Mapping[str, Any]) -> str:
    return f"{loopback.address(record['port'])}/api"


def _start(server: ServiceLock) -> dict[str, Any]:
    command = processes.python("igarape.runtime.server_process", server.workspace.root, server.name)
    processes.start(command, server.log, os.environ)
    if record := server.read():
        return record
    raise IgarapeError(
        text("The workspace's Prefect server did not start. {log}", log=processes.last_words(server.log))
    )


def _leave(server: ServiceLock, lease: ExitStack, process: psutil.Process | None) -> None:
    """Give up the lease. If it was the last, wait for the server to stop, so that no process is left behind."""
    lease.close()
    deadline = time.monotonic() + STOP_SECONDS
    with suppress(FileNotFoundError):  # the workspace was moved, and the server ends by itself
        while process and processes.running(process):
            with server.gate():
                if server.in_use():
                    return
                if time.monotonic() > deadline:
                    process.kill()
            time.sleep(0.02)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
