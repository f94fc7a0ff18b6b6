"""The forkserver of `igarape up`: it loads the libraries once, and forks for each command that is handed to it."""

import atexit
import gc
import json
import os
import signal
import socket
import sys
import threading
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path

from igarape.core.shell import exit_status
from igarape.kinds import kinds
from igarape.runtime.forkserver_client import ACCEPTED, FLOW_RUN, is_same_user, socket_address
from igarape.runtime.scheduled_run import run_engine
from igarape.runtime.supervisor import with_supervisor
from igarape.storage.files import discard_temporary
from igarape.storage.manifest import product_digest
from igarape.storage.workspace import Workspace

LIBRARIES = (
    "igarape.flows.study",
    "igarape.report.charts.draw",
    "igarape.runtime.prefect_client",
    "great_expectations",
    "mlflow.pyfunc",
    "scipy.signal",
    "skops.io",
    "statsmodels.discrete.discrete_model",
    "mlflow.store.tracking.sqlalchemy_store",
    "mlflow.store.model_registry.sqlalchemy_store",
    "prefect.flow_engine",
    "prefect.task_engine",
)
LONGEST_REQUEST = 1 << 20


def warm_up() -> None:
    """Load the libraries, and do once what is the same in every run. Nothing here may start a thread."""
    for library in (*LIBRARIES, *(f"{kind.package}.method" for kind in kinds().values())):
        import_module(library)
    from igarape.lifecycle.tracking.model_code import code_archive

    code_archive()


def loaded_code(files: list[str]) -> list[object]:
    """Return what changes when the product is edited or a library is upgraded."""
    product_digest.cache_clear()
    return [product_digest(), *(Path(file).exists() and Path(file).stat().st_ctime_ns for file in files)]


def wait_for_command(place: str) -> tuple[socket.socket, bytes, list[int]]:
    """Return in a new process, once for each command. The forkserver itself never returns."""
    files = [file for module in list(sys.modules.values()) if (file := vars(module).get("__file__"))]
    as_loaded = loaded_code(files)
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(place)
        listener.listen()
        while True:
            connection, _ = listener.accept()
            if loaded_code(files) != as_loaded:  # never stale: the command runs by itself, while this starts afresh
                os.execv(sys.executable, sys.orig_argv)
            if is_same_user(connection):
                if (child := os.fork()) == 0:
                    if os.fork():  # the grandchild is nobody's, so that `down` leaves a run alone, as it does any other
                        os._exit(0)
                    return connection, *socket.recv_fds(connection, LONGEST_REQUEST, 3)[:2]
                os.waitpid(child, 0)
            connection.close()


def follow_caller(connection: socket.socket) -> None:
    """Raise the signals that the caller forwards by number, and end this process when the caller dies."""
    with suppress(OSError):
        while number := connection.recv(1):
            os.kill(os.getpid(), ord(number))
    discard_temporary()
    os.kill(os.getpid(), signal.SIGKILL)


def become_caller(connection: socket.socket, message: bytes, streams: list[int], last: ExitStack) -> None:
    """Become the caller, with its terminal, folder and environment, and run its command or its flow run."""
    request = json.loads(message)
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdout, sys.stderr = (os.fdopen(number, "w", buffering=1, closefd=False) for number in (1, 2))
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    connection.send(ACCEPTED)
    threading.Thread(target=follow_caller, args=(connection,), daemon=True).start()
    if request["arguments"] == FLOW_RUN:
        run_flow(connection, last)
    else:  # The command is imported only now, as it looks at the terminal while it loads.
        import_module("igarape.cli.main").execute(request["arguments"], lambda status: connection.send(b"%d" % status))


def run_flow(connection: socket.socket, last: ExitStack) -> None:
    """The status is sent `last`: the caller then ends, and this process with it, so Prefect must have reported all."""
    from prefect.context import refresh_global_settings_context

    status = 1
    last.callback(lambda: connection.send(b"%d" % status))
    refresh_global_settings_context()
    try:
        run_engine()
    except SystemExit as exit:
        status = exit_status(exit)
        raise
    status = 0


def main(root: str) -> None:
    atexit.register((last := ExitStack()).close)  # before the libraries' own handlers, and so run after them
    workspace = Workspace(Path(root)).activate()
    place = socket_address(workspace)
    with_supervisor(workspace, lambda: None)
    for name in [name for name in os.environ if name.startswith("PREFECT_API")]:
        del os.environ[name]  # each run joins the server by itself
    warm_up()
    gc.freeze()
    become_caller(*wait_for_command(place), last)


if __name__ == "__main__":
    main(*sys.argv[1:])
