"""Listening on this computer alone, and keeping other sites' pages out."""

import socket
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from http.client import HTTPException
from typing import TYPE_CHECKING, Any
from urllib.request import ProxyHandler, build_opener, getproxies

from igarape.core.errors import IgarapeError
from igarape.core.text import text

if TYPE_CHECKING:
    import uvicorn

HOST = "127.0.0.1"
NAMES = (HOST, "localhost")

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]


def listen(preferred: int = 0) -> socket.socket:
    """Return a listening socket on the preferred port if it is free, else on any."""
    try:
        return _listener(preferred)
    except OSError:
        return _listener(0)


def listen_on(port: int) -> socket.socket:
    try:
        return _listener(port)
    except OSError as error:
        raise IgarapeError(
            text("Port {port:d} is taken or not allowed. Choose another with --port.", port=port)
        ) from error


def _listener(port: int) -> socket.socket:
    listener = socket.create_server((HOST, port))
    # Connections inherit this. Without it, a reply's body waits 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(port: int) -> str:
    return f"http://{HOST}:{port}"


def answers(url: str, timeout: float) -> bool:
    """Say whether a server of ours answers, without going through a proxy."""
    try:
        with build_opener(ProxyHandler({})).open(url, timeout=timeout):
            return True
    except (OSError, HTTPException):
        return False


def proxy_exemption() -> dict[str, str]:
    """Return the variables that keep requests to this computer, and their credential, away from a proxy."""
    proxies = getproxies()
    exempt = proxies.pop("no", "")
    if not proxies or exempt == "*":
        return {}
    hosts = ",".join(filter(None, [exempt, *NAMES]))
    # Python stops reading the system's proxy settings once any of these variables is set, so they are carried over.
    return {f"{scheme}_proxy": proxy for scheme, proxy in proxies.items()} | {"no_proxy": hosts, "NO_PROXY": hosts}


def is_foreign(host: str, origin: str | None) -> bool:
    """Say whether a request was addressed to another name (DNS rebinding) or sent by another site's page.

    The port of `host` is not checked, so that an SSH tunnel from another port works.
    """
    return host.lower().partition(":")[0] not in NAMES or origin not in (None, f"http://{host}")


def headers_of(scope: Message) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope.get("headers", ())}


async def reply(scope: Message, send: Send, status: int, body: str, headers: Mapping[str, str] | None = None) -> None:
    """Answer in place of the application, in plain text unless `headers` say otherwise. A WebSocket is closed."""
    if scope["type"] == "websocket":
        await send({"type": "websocket.close"})
    else:
        fields = {"content-type": "text/plain; charset=utf-8", "cache-control": "no-store", **(headers or {})}
        encoded = [(name.encode(), value.encode()) for name, value in fields.items()]
        await send({"type": "http.response.start", "status": status, "headers": encoded})
        await send({"type": "http.response.body", "body": body.encode()})


def guarded(app: App) -> App:
    """Wrap a web application so that it refuses foreign requests. CORS alone only hides the reply from them."""

    async def guard(scope: Message, receive: Receive, send: Send) -> None:
        headers = headers_of(scope)
        if scope["type"] == "lifespan" or not is_foreign(headers.get("host", ""), headers.get("origin")):
            await app(scope, receive, send)
        else:
            await reply(scope, send, 403, str(text("Requests from other sites are refused.")))

    return guard


def server(app: App) -> "uvicorn.Server":
    """Return a guarded server, to run on a socket from `listen`."""
    import uvicorn

    options: dict[str, Any] = {"lifespan": "on", "log_level": "warning", "timeout_graceful_shutdown": 3}
    return uvicorn.Server(uvicorn.Config(guarded(app), interface="asgi3", proxy_headers=False, **options))
