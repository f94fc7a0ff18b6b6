"""The process behind `igarape up`: it keeps the Prefect server, the worker, the MLflow UI and the forkserver alive.

It and its children run for as long as its record stands. Withdrawing the record, moving the workspace or killing the
supervisor ends them all, with no signal sent to a process id that was read from a file.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from igarape.core.text import text
from igarape.runtime import forkserver_client, processes
from igarape.runtime.prefect_server import CONSOLE_LEVEL, Api, prefect_api
from igarape.storage.service_lock import FULL, MLFLOW, ServiceLock
from igarape.storage.workspace import Workspace

SUPERVISOR, WORKER = "up", "worker"
STORE_VARIABLE = "IGARAPE_MLFLOW_STORE"
"""Carries the tracking store's address, which may hold a password, to the UI. Absent: no UI is needed."""
POOL_VARIABLE = "IGARAPE_WORK_POOL"
_PARENT_VARIABLE = "IGARAPE_SUPERVISOR"
_POLL_SECONDS = 0.3
_STOP_SECONDS = 20
_MOST_STARTS, _RESTART_WINDOW = 3, 120


def with_supervisor(workspace: Workspace, farewell: Callable[[], None]) -> None:
    """In a child: once the supervisor is gone, call `farewell` and end the process."""
    supervisor, pid = ServiceLock(workspace, SUPERVISOR), int(os.environ[_PARENT_VARIABLE])

    def watch() -> None:
        try:
            while (supervisor.look() or {}).get("pid") == pid:
                time.sleep(_POLL_SECONDS)
            farewell()
        finally:
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


class Supervisor:
    def __init__(self, workspace: Workspace, foreground: bool) -> None:
        self.workspace = workspace
        self.service = ServiceLock(workspace, SUPERVISOR)
        self.foreground = foreground
        self.interrupted = False
        self.modules = {WORKER: "igarape.runtime.worker"}
        if STORE_VARIABLE in os.environ:
            self.modules[MLFLOW] = "igarape.runtime.mlflow_servers"
        if forkserver_client.AVAILABLE:
            self.modules["warm"] = "igarape.runtime.forkserver"
        self.children: dict[str, subprocess.Popen[bytes]] = {}
        self.starts: dict[str, list[float]] = {}

    def wanted(self) -> bool:
        """A foreground `up` holds a lease, so that the services end with it however it dies."""
        if self.interrupted or not self.service.look():
            return False
        with self.service.gate():
            return not self.foreground or self.service.in_use()

    def run(self) -> None:
        while self.wanted():
            self.note_start(FULL)
            with prefect_api(self.workspace, full=True) as api:
                try:
                    self.keep_alive(api)
                finally:
                    self.stop_children()

    def keep_alive(self, api: Api) -> None:
        """Restart a child that dies. Return when told to stop, or when the Prefect server dies."""
        while self.wanted() and (api.server is None or api.server.look()):
            for name, module in self.modules.items():
                if name not in self.children or self.children[name].poll() is not None:
                    self.note_start(name)
                    self.children[name] = self.start(name, module)
            time.sleep(_POLL_SECONDS)

    def note_start(self, name: str) -> None:
        """Give up on a service that keeps dying, so that `up` or a service manager can tell."""
        now = time.monotonic()
        self.starts[name] = [then for then in self.starts.get(name, []) if now - then < _RESTART_WINDOW] + [now]
        if len(self.starts[name]) > _MOST_STARTS:
            log = processes.last_words(ServiceLock(self.workspace, name).log)
            sys.exit(str(text("The {name} service keeps stopping. {log}", name=name, log=log)))

    def start(self, name: str, module: str) -> subprocess.Popen[bytes]:
        workspace = self.workspace
        environment = os.environ | {_PARENT_VARIABLE: str(os.getpid()), CONSOLE_LEVEL: "INFO"}
        command = processes.python(module, workspace.root)
        return processes.detach(command, ServiceLock(workspace, name).log, environment, cwd=workspace.root)

    def stop_children(self) -> None:
        """Let the children see that the record is gone and tidy up. If it is to stay, end them at once."""
        stopping = not self.wanted()
        if stopping:
            self.service.withdraw()
        for child in self.children.values():
            try:
                child.wait(_STOP_SECONDS if stopping else 0)
            except subprocess.TimeoutExpired:
                processes.end(processes.family(child.pid))
                child.wait()
        self.children.clear()


def main(root: str, mode: str) -> None:
    supervisor = Supervisor(Workspace(Path(root)), foreground=mode == "foreground")
    signal.signal(signal.SIGTERM, lambda *_: setattr(supervisor, "interrupted", True))
    with supervisor.service.claim():
        supervisor.service.announce(api=os.environ.get("PREFECT_API_URL"), pool=os.environ[POOL_VARIABLE])
        processes.say_started()
        supervisor.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
