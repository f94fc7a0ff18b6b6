"""Running flows against the API that `igarape.runtime.prefect_server.prefect_api` gives."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

from igarape.core.errors import IgarapeError, without_login
from igarape.core.text import text
from igarape.runtime.prefect_server import Api

FLUSH_SECONDS = 20


@contextmanager
def connected(api: Api) -> Iterator[None]:
    """Wait for the API and use it in the block, even where Prefect was imported with other settings.

    Task runs and logs reach the server from background threads. They are sent before the block ends, since the
    server may stop then.
    """
    api.wait()
    with temporary_settings({PREFECT_API_URL: api.url, PREFECT_API_AUTH_STRING: api.credential}):
        if api.server is None:
            require_answer()
        try:
            yield
        finally:
            with ThreadPoolExecutor(1) as thread:  # beside a notebook's event loop, draining would not block
                thread.submit(_flush).result()


def require_answer() -> None:
    """Stop with a message if the API in Prefect's settings is out of reach or refuses the credential."""
    try:
        with get_client(sync_client=True) as client:
            client.hello()
    except (httpx.HTTPError, httpx.InvalidURL, RuntimeError) as error:
        found = f"HTTP {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else text("no answer")
        raise IgarapeError(
            text(
                "PREFECT_API_URL is {url}, which gave {found}. Check the address, the server and "
                "PREFECT_API_AUTH_STRING, or unset PREFECT_API_URL to use the workspace's own server.",
                url=without_login(PREFECT_API_URL.value()),
                found=found,
            )
        ) from error


def _flush() -> None:
    EventsWorker.drain_all(timeout=FLUSH_SECONDS)
    APILogWorker.drain_all(timeout=FLUSH_SECONDS)
