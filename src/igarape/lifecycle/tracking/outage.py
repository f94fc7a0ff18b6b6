"""Finding out in seconds that an MLflow server is down. Left to itself, MLflow's client tries for minutes."""

import os
from collections.abc import Callable
from functools import partial

HICCUP_SECONDS = 6
"""How long a server may refuse, or answer with an error, before it counts as down."""
SILENCE_SECONDS = 10
"""How long it may leave a trivial request unanswered. Other requests, such as uploads, keep MLflow's longer limit."""

# With these, a request in the middle of a run is retried for about 16 seconds.
_RETRIES = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "4", "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1"}


def require_answer(uri: str) -> None:
    """Raise the client's error unless the server or PostgreSQL database at `uri` answers. The user's settings win."""
    if uri.startswith(("http://", "https://")):
        chosen = [os.environ.setdefault(name, ours) != ours for name, ours in _RETRIES.items()]
        if any(chosen):
            _ask_server(uri, retries=None)
        else:
            _outlast_hiccup(partial(_ask_server, uri, retries=0))
    elif uri.startswith("postgresql"):
        os.environ.setdefault("PGCONNECT_TIMEOUT", str(SILENCE_SECONDS))
        _outlast_hiccup(partial(_ask_database, uri))


def _outlast_hiccup(ask: Callable[[], None]) -> None:
    from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

    retry, stop = retry_if_exception_type(Exception), stop_after_delay(HICCUP_SECONDS)
    Retrying(retry=retry, stop=stop, wait=wait_fixed(HICCUP_SECONDS / 12), reraise=True)(ask)


def _ask_server(uri: str, retries: int | None) -> None:
    """Go through MLflow's own request, for its credentials and certificates. `None` retries as its settings say."""
    from mlflow.utils.credentials import get_default_host_creds
    from mlflow.utils.rest_utils import http_request

    timeout = None if "MLFLOW_HTTP_REQUEST_TIMEOUT" in os.environ else SILENCE_SECONDS
    search = "/api/2.0/mlflow/registered-models/search"
    http_request(get_default_host_creds(uri), search, "GET", retries, timeout=timeout, params={"max_results": 1})


def _ask_database(uri: str) -> None:
    from sqlalchemy import NullPool, create_engine

    create_engine(uri, poolclass=NullPool).connect().close()
