"""The workspace's database, network shares, and a server that is down."""

import os
import socket
import sqlite3
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path, PureWindowsPath
from unittest.mock import patch

import pytest
from mlflow.utils.uri import append_to_uri_path, is_local_uri
from sqlalchemy import make_url

from igarape.core.errors import IgarapeError
from igarape.lifecycle.tracking import outage
from igarape.lifecycle.tracking.addresses import file_uri, local_folder, spellings, sqlite_uri
from igarape.lifecycle.tracking.connection import connect
from igarape.pipeline.failures import in_plain_words
from igarape.storage.files import replacing
from igarape.storage.workspace import Workspace
from tests.open_files import take_faults
from tests.runtime.tools import query, web_server

SHARE = PureWindowsPath(r"\\servidor\dados$\Área 100% #1\mlruns")


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    monkeypatch.setattr(outage, "HICCUP_SECONDS", 0.3)
    with patch.dict(os.environ, NO_PROXY="127.0.0.1", no_proxy="127.0.0.1"):
        yield


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path).create()


def test_a_new_database_is_closed_before_it_is_renamed(workspace):
    assert connect(workspace).client.search_registered_models() == []
    assert take_faults() == []
    assert {path.name for path in workspace.root.iterdir()} == {".igarape", "data", "mlruns", "mlflow.db"}


@pytest.mark.skipif(os.name == "nt", reason="Windows itself refuses")
def test_the_audit_hook_sees_a_database_renamed_while_open(workspace):
    with replacing(workspace.mlflow_db) as partial:
        database = sqlite3.connect(partial)
        database.execute("CREATE TABLE runs (id)")
    with closing(database):
        assert ["os.rename while" in fault for fault in take_faults()] == [True]


def test_a_share_has_addresses_that_mlflow_takes_and_that_lead_back():
    assert PureWindowsPath(make_url(sqlite_uri(SHARE / "mlflow.db")).database) == SHARE / "mlflow.db"
    assert is_local_uri(file_uri(SHARE))
    for address in {*spellings(file_uri(SHARE / "run")), append_to_uri_path(file_uri(SHARE), "run")}:
        assert PureWindowsPath(str(local_folder(address))) == SHARE / "run"


def test_other_addresses_lead_back_or_nowhere(tmp_path):
    assert file_uri(PureWindowsPath(r"C:\a b")) == "file:///C:/a%20b"
    assert local_folder(file_uri(tmp_path / "a %41#?")) == tmp_path / "a %41#?"
    assert local_folder("file://localhost/a") == Path("/a")
    assert local_folder("s3://bucket/a") is None


def test_a_workspace_moved_off_a_share_is_followed_in_both_spellings(new_user, tmp_path):
    user = new_user(tmp_path)
    client = user.mlflow
    experiment = client.create_experiment("a", file_uri(SHARE / "a"), {"igarape.study": "a"})
    runs = [client.create_run(experiment).info.run_id for _ in range(2)]
    for run, address in zip(runs, spellings(file_uri(SHARE / "a" / "run")), strict=True):
        query(user.workspace.mlflow_db, f"UPDATE runs SET artifact_uri = '{address}' WHERE run_uuid = '{run}'")
    assert {local_folder(user.mlflow.get_run(run).info.artifact_uri) for run in runs} == {tmp_path / "mlruns/a/run"}


@contextmanager
def mlflow_server(*replies):
    """Answer with each status in turn, or after a pause for a float, and then at once with 200. Give the requests."""
    waiting, asked = list(replies), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            reply = waiting.pop(0) if waiting else 200
            if isinstance(reply, float):
                threading.Event().wait(reply)
            self.send_response(200 if isinstance(reply, float) else reply)
            self.end_headers()
            self.wfile.write(b"{}")

    with web_server(Handler) as url:
        os.environ["MLFLOW_TRACKING_URI"] = url
        yield asked


@pytest.mark.parametrize("scheme", ["http", "postgresql+psycopg2"])
@pytest.mark.parametrize("accepts", [False, True])
def test_a_server_that_is_down_is_named_without_its_password(workspace, monkeypatch, scheme, accepts):
    monkeypatch.setattr(outage, "SILENCE_SECONDS", 1)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if accepts:
            server.listen()
        os.environ["MLFLOW_TRACKING_URI"] = f"{scheme}://ana:segredo@127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(IgarapeError, match="the server in MLFLOW_TRACKING_URI") as raised:
            connect(workspace)
    assert "segredo" not in str(raised.value)


def test_a_hiccup_is_outlasted_and_later_requests_may_be_slow(workspace, monkeypatch):
    monkeypatch.setattr(outage, "HICCUP_SECONDS", 3)
    with mlflow_server(503, 502) as asked:
        client = connect(workspace).client
        assert client.search_registered_models() == [] and len(asked) >= 5
    assert "MLFLOW_HTTP_REQUEST_TIMEOUT" not in os.environ


def test_the_users_own_retries_and_timeout_win(workspace, monkeypatch):
    monkeypatch.setattr(outage, "SILENCE_SECONDS", 0.01)
    os.environ.update(MLFLOW_HTTP_REQUEST_MAX_RETRIES="0", MLFLOW_HTTP_REQUEST_TIMEOUT="60")
    with mlflow_server(503) as asked, pytest.raises(IgarapeError):
        connect(workspace)
    assert len(asked) == 1
    with mlflow_server(0.2):
        client = connect(workspace).client
    with pytest.raises(Exception, match="API request") as raised:
        client.search_registered_models()
    assert "stopped answering" in str(in_plain_words(raised.value))
