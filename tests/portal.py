"""A scriptable web server on the loopback interface, to stand in for a portal.

with Portal() as portal:
    url = portal.serve("/a.csv", Reply(status=503), b"x\\n1\\n")  # fails once, and then sends the file for good
    ...
    assert len(portal.requests) == 2
"""

import hashlib
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    path: str
    query: dict
    headers: Message
    body: bytes = b""
    status: int | None = None


@dataclass
class Reply:
    body: bytes | str | dict | list = b""
    """A dict or a list is sent as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None
    """Hang up after this many bytes of the body."""
    declares_length: bool = True
    tagged: bool = False
    """Send an ETag, and answer 304 to a request that has it."""

    @property
    def content(self):
        if isinstance(self.body, dict | list):
            return json.dumps(self.body).encode()
        return self.body.encode() if isinstance(self.body, str) else self.body


MAINTENANCE = Reply(
    "<!DOCTYPE html>\n<html><head><title>Em manutenção</title></head>\n<body>Volte mais tarde.</body></html>\n",
    headers={"Content-Type": "text/html; charset=utf-8"},
)


def redirect(url):
    return Reply(status=302, headers={"Location": url})


class Portal:
    def __init__(self, tls=None):
        """`tls` is the server's `ssl.SSLContext`, for https."""
        self.requests = []
        self._scripts = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.portal = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def serve(self, path, *replies):
        """Give `replies` in turn, the last one from then on, and return the URL. Any other path is a 404.

        Each is a `Reply`, a body, or a function from the `Request` to either.
        """
        self._scripts[path] = list(replies)
        return self.url + path

    def answer(self, request):
        self.requests.append(request)
        script = self._scripts.get(request.path, [Reply(status=404)])
        reply = script.pop(0) if len(script) > 1 else script[0]
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(unquote(parts.path), dict(parse_qsl(parts.query)), self.headers, sent)
        reply = self.server.portal.answer(request)
        request.status, body, headers = reply.status, reply.content, {"Date": self.date_time_string(), **reply.headers}
        if reply.tagged:
            headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()}"'
            if self.headers.get("If-None-Match") == headers["ETag"]:
                request.status, body = 304, b""
        if reply.declares_length:
            headers["Content-Length"] = str(len(body))
        self.send_response_only(request.status)
        for name, value in headers.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the client may refuse the rest
            self.end_headers()
            self.wfile.write(body[: reply.cut_after])

    do_POST = do_CONNECT = do_GET
