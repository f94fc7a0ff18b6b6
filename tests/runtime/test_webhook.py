import json
import logging
from http.server import BaseHTTPRequestHandler

import pytest
from pydantic import TypeAdapter, ValidationError

from igarape.core.schedule import Notify, NotifyOrText
from igarape.lifecycle.webhook import call
from tests.runtime.tools import web_server


@pytest.fixture
def hook():
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if "hang-up" not in self.path:
                self.send_response(404 if "gone" in self.path else 204)
                self.end_headers()

        def log_message(self, *_):
            pass

    with web_server(Handler) as url:
        yield url, received


def test_a_notice_arrives_and_its_address_is_not_logged(hook, monkeypatch, caplog):
    url, received = hook
    monkeypatch.setenv("IGARAPE_HOOK", f"{url}/s3cret")
    notify = TypeAdapter(NotifyOrText).validate_python("${IGARAPE_HOOK}")
    with caplog.at_level(logging.DEBUG):
        assert call(notify, "failure", {"study": "rain", "error": "no <!channel>\nrow 3", "r2": float("nan")}) is None
    assert received[0]["text"] == "Igarapé: a run of rain failed. no &lt;!channel&gt;"
    assert (received[0]["event"], received[0]["study"], received[0]["r2"]) == ("failure", "rain", None)
    assert "s3cret" not in caplog.text


def test_only_the_events_asked_for_are_sent(hook):
    url, received = hook
    assert call(Notify(failure=url), "promotion", {}) is None
    assert call(None, "failure", {}) is None
    assert not received


@pytest.mark.parametrize(("path", "said"), [("gone", "HTTP 404"), ("hang-up", "could not be reached")])
def test_trouble_is_a_finding_without_the_address(hook, path, said):
    finding = str(call(Notify(promotion=f"{hook[0]}/{path}/s3cret"), "promotion", {}))
    assert said in finding
    assert "s3cret" not in finding


def test_an_unset_variable_is_named():
    assert "IGARAPE_UNSET is not set" in str(call(Notify(failure="$IGARAPE_UNSET"), "failure", {}))


def test_only_a_variables_name_is_stored():
    notify = Notify(failure="https://chat.example/s3cret", promotion="${HOOK}")
    assert notify.model_dump(mode="json") == {"failure": None, "promotion": "${HOOK}"}
    assert "s3cret" not in repr(notify)
    with pytest.raises(ValidationError, match="starts with https"):
        Notify(failure="chat.example/hook")
