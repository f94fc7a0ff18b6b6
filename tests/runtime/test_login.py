import sys

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from igarape.cli import ui
from igarape.runtime.login import Login, requiring
from igarape.storage.workspace import Workspace


@pytest.fixture
def login(tmp_path):
    return Login.of(Workspace(tmp_path / "work").create(), 5000)


@pytest.fixture
def client(login):
    async def accept(socket):
        await socket.accept()

    inside = Route("/{path:path}", lambda request: PlainTextResponse("inside"), methods=["GET", "POST"])
    app = requiring(login, Starlette(routes=[WebSocketRoute("/", accept), inside]))
    with TestClient(app, base_url=login.address, follow_redirects=False) as client:
        yield client


def test_the_link_is_exchanged_for_a_cookie_and_leaves_the_address(login, client):
    reply = client.get(login.link)
    assert (reply.status_code, reply.headers["location"]) == (303, "/")
    assert {"HttpOnly", "SameSite=Lax"} <= set(reply.headers["set-cookie"].split("; "))
    assert client.post("/api").text == "inside"
    assert client.get("/?token=stale").headers["location"] == "/"


def test_the_credential_works_for_a_client_and_the_cookie_among_others(login, client):
    assert client.post("/api", auth=tuple(login.credential.split(":"))).text == "inside"
    name = login.cookie.partition("=")[0]
    assert client.get("/", headers={"cookie": f'odd={{"a b"; {name}=old; {login.cookie}'}).text == "inside"


def test_nothing_else_gets_in(login, client):
    earlier, (name, value) = Login.of(login.workspace, login.port), login.cookie.split("=")
    addresses = ["/", "/health", "/?token=", "/?token=%C3%A7%FF", f"/?token={value}", earlier.link]
    replies = [client.get(address) for address in addresses]
    replies += [client.post("/api", auth=("igarape", guess)) for guess in ("", "guess", value, login.token)]
    cookies = [earlier.cookie, f"{name}=", f"{name}={login.token}", b"\xe7"]
    replies += [client.post("/api", headers={"cookie": cookie}) for cookie in cookies]
    assert {(reply.status_code, "set-cookie" in reply.headers) for reply in replies} == {(401, False)}
    with pytest.raises(WebSocketDisconnect), client.websocket_connect("/"):
        pass


def test_a_refusal_says_how_to_get_in_and_nothing_private(login, client):
    page, plain = client.get("/", headers={"accept": "text/html"}), client.get("/api")
    assert "text/html" in page.headers["content-type"] and ".igarape/mlflow-5000.html" in page.text
    assert "MLFLOW_TRACKING_PASSWORD" in plain.text
    assert not any(private in page.text + plain.text for private in (login.token, str(login.workspace.root)))


def test_cookies_do_not_clash_and_only_its_own_file_holds_the_credential(login, tmp_path):
    others = [Login.of(login.workspace, 5002), Login.of(Workspace(tmp_path / "other").create(), 5000)]
    assert len({each.cookie.partition("=")[0] for each in (login, *others)}) == 3
    login.write_redirect_file()
    page = login.redirect_file.read_text()
    assert login.link in page and login.credential.partition(":")[2] not in page + login.cookie + repr(login)
    assert sys.platform == "win32" or login.redirect_file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("terminal", [True, False])
def test_the_link_is_printed_only_on_a_terminal(login, terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    ui.print_mlflow(login)
    said = capsys.readouterr().out
    assert (login.token in said, str(login.redirect_file) in said) == (terminal, not terminal)


def test_the_browser_is_given_the_redirect_file_of_a_running_ui(login, monkeypatch):
    opened = []
    monkeypatch.setattr(Workspace, "find", lambda: login.workspace)
    monkeypatch.setattr("igarape.storage.service_lock.ServiceLock.look", lambda _: {"port": 5000, "nonce": login.nonce})
    monkeypatch.setattr("igarape.runtime.mlflow_servers.open_in_browser", opened.append)
    ui.ui()
    assert opened == [login.redirect_file.as_uri()]
