"""Running flows against the API that `igarape.services.prefect_server.prefect_api` gives."""

from collections.abc import Iterator
from contextlib import contextmanager

from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

from igarape.services.prefect_server import Api

FLUSH_SECONDS = 20


@contextmanager
def connected(api: Api) -> Iterator[None]:
    """Wait for the API and use it in the block, even where Prefect was imported with other settings.

    Task runs and logs reach the server from background threads. They are sent before the block ends, since the
    server may stop then.
    """
    api.wait()
    with temporary_settings({PREFECT_API_URL: api.url, PREFECT_API_AUTH_STRING: api.credential}):
        try:
            yield
        finally:
            EventsWorker.drain_all(timeout=FLUSH_SECONDS)
            APILogWorker.drain_all(timeout=FLUSH_SECONDS)
