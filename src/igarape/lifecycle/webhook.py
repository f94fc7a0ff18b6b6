"""Telling a chat channel, or any other address, that a run failed or a model was promoted."""

import html
import json
import logging
import os
from collections.abc import Mapping
from typing import Any, Literal

from igarape.core.findings import Finding, warning
from igarape.core.schedule import Notify, variable_in

Event = Literal["failure", "promotion"]
TIMEOUT_SECONDS = 10
_HEADLINES = {
    "failure": "Igarapé: a run of {} failed.",
    "held": "Igarapé: a refresh of {} was held.",
    "promotion": "Igarapé: {} has a new champion.",
}


def call(notify: Notify | None, event: Event, payload: Mapping[str, Any]) -> Finding | None:
    """Post `payload`, which names the `study`, as JSON. Trouble comes back as a finding that omits the address."""
    address = getattr(notify, event, None)
    if address is None:
        return None
    if (variable := variable_in(address)) and not (address := os.environ.get(variable, "").strip()):
        return warning(
            "webhook", "No notice was sent: the environment variable {variable} is not set.", variable=variable
        )
    try:
        status = _post(address, message(event, payload))
    except Exception as error:  # a notice must never fail a run, and an error's own text may quote the address
        return warning("webhook", "The webhook could not be reached ({error}).", error=type(error).__name__)
    if 200 <= status < 300:
        return None
    return warning("webhook", "The webhook refused the notice (HTTP {status}).", status=str(status))


def message(event: Event, payload: Mapping[str, Any]) -> dict[str, Any]:
    """Add the sentence that chat services show: Slack and its like read `text`, and Discord `content`."""
    sentence = _HEADLINES["held" if payload.get("held") else event].format(payload.get("study", "a study"))
    if error := str(payload.get("error") or "").strip():
        sentence += f" {error.splitlines()[0][:500]}"
    chat = {"text": html.escape(sentence, quote=False), "content": sentence, "allowed_mentions": {"parse": []}}
    return {"event": event, **chat, **json.loads(json.dumps(dict(payload), default=str), parse_constant=lambda _: None)}


def _post(address: str, document: Mapping[str, Any]) -> int:
    import httpx

    from igarape.data.fetching.connection import check_failure, check_reply, open_client
    from igarape.data.fetching.replies import OPENING

    def silence(record: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("httpx")  # it logs each request's address
    logger.addFilter(silence)
    try:
        with open_client(timeout=TIMEOUT_SECONDS) as client, client.stream("POST", address, json=document) as response:
            is_html = "html" in response.headers.get("content-type", "")
            check_reply(response, next(response.iter_bytes(OPENING), b"") if is_html else b"")
            return response.status_code
    except httpx.TransportError as error:
        check_failure(error)
        raise
    finally:
        logger.removeFilter(silence)
