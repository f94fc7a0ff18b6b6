"""A workspace's Prefect server, as a process: `python -m igarape.runtime.server_process WORKSPACE NAME`.

It announces its port before it imports Prefect, and ends by itself once nobody holds a lease on it.
"""

import asyncio
import gc
import os
import socket
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from igarape.core.memory import with_spare_stack
from igarape.runtime import loopback, processes
from igarape.runtime.credential import credential
from igarape.storage.files import remove, write_text
from igarape.storage.service_lock import FULL, USUAL_PORTS, ServiceLock
from igarape.storage.workspace import Workspace

# Task runs are recorded from events. Large batches keep the recorder from waiting on the database between two
# events, so all that was received is in the batch that it writes when the server stops.
_BATCHED = {
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "500",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "500",
}
_LIGHT = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_EVENTS_STREAM_OUT_ENABLED": "false",
}


def settings(workspace: Workspace, port: int, full: bool) -> dict[str, str]:
    home = workspace.state / "prefect"
    return (
        _BATCHED
        | ({} if full else _LIGHT)
        | {
            "PREFECT_HOME": str(home),
            "PREFECT_API_URL": f"{loopback.address(port)}/api",
            "PREFECT_API_AUTH_STRING": credential(workspace),
            "PREFECT_SERVER_API_AUTH_STRING": credential(workspace),
            "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": loopback.address(port),
            # Leases kept in memory would be lost in a restart, and their deployments' slots never freed.
            "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": "prefect.server.concurrency.lease_storage.filesystem",
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
            "PREFECT_SERVER_UI_API_URL": "/api",
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
            **loopback.proxy_exemption(),
        }
    )


def _schema_mark(database: Path) -> str:
    """Return Prefect's version with the revision of its SQLite database, if that has one."""
    from prefect import __version__

    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(database)) as connection:
        return f"{__version__} {connection.execute('SELECT version_num FROM alembic_version').fetchall()}"
    return ""


async def migrate(home: Path, busy: threading.Lock) -> None:
    """Bring the database up to date. Finding that nothing is due takes Prefect a while, so it is remembered."""
    from prefect.server.database import provide_database_interface

    interface = provide_database_interface()
    database, migrated, unfinished = home / "prefect.db", home / "migrated", home / "unfinished"
    ours = interface.database_config.connection_url.endswith(f"{home}/{database.name}")  # a slash on Windows too
    with FileLock(home / "migration.lock"):
        if ours and (unfinished.exists() or not database.exists()):
            # Making a new one may be cut short at any point: the next start throws it away.
            unfinished.touch()
            for part in home.glob("prefect.db*"):
                remove(part)
            await interface.create_db()
            remove(unfinished)
        elif ours and migrated.exists() and migrated.read_text("utf-8") == _schema_mark(database):
            return
        else:
            with busy:
                await interface.create_db()
        if ours:
            write_text(migrated, _schema_mark(database))


def warm_up() -> None:
    """Routes and table mappings are built on first use. Have that happen while the run is still importing."""
    from prefect import get_client

    with suppress(Exception), get_client(sync_client=True) as client:
        client.hello()
        client.read_flow_run(uuid4())


async def serve(service: ServiceLock, listener: socket.socket, unused: threading.Event, busy: threading.Lock) -> None:
    from prefect.server.api.server import create_app

    server = loopback.server(create_app(ephemeral=service.name != FULL))
    await migrate(service.workspace.state / "prefect", busy)
    gc.freeze()
    gc.enable()

    def stop_when_unused() -> None:
        warm_up()
        unused.wait()
        server.should_exit = True

    threading.Thread(target=stop_when_unused, daemon=True).start()
    with busy:
        await server.serve([listener])


def watch(service: ServiceLock, unused: threading.Event, busy: threading.Lock) -> None:
    """End the process once the last lease is gone, or the workspace is: at once, unless there is something to save."""
    try:
        while True:
            with service.gate():
                if not service.in_use():
                    service.withdraw()
                    return
            time.sleep(0.3 if service.name == FULL else 0.03)
    except FileNotFoundError:
        os._exit(0)  # an orderly stop would write where the workspace was
    finally:
        unused.set()
        with busy:
            os._exit(0)  # the last user is waiting, and taking the modules apart would cost it a second


@with_spare_stack
def main(root: str, name: str) -> None:
    gc.disable()  # nearly all that start-up allocates stays alive
    service = ServiceLock(Workspace(Path(root)).activate(), name)
    with service.claim(), loopback.listen(USUAL_PORTS.get(name, 0)) as listener:
        port = listener.getsockname()[1]
        os.environ.update(settings(service.workspace, port, name == FULL))
        service.announce(port=port)
        processes.say_started()
        unused, busy = threading.Event(), threading.Lock()
        threading.Thread(target=watch, args=(service, unused, busy), daemon=True).start()
        asyncio.run(serve(service, listener, unused, busy))


if __name__ == "__main__":
    main(*sys.argv[1:])
