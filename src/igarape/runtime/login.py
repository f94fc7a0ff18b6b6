"""Logging in to the MLflow UI: by a link with a token, as in Jupyter, or by HTTP Basic authentication.

A browser sends a cookie of 127.0.0.1 to every port of it, and keeps links in its history. So neither holds the
workspace's credential, which also starts runs in Prefect. Each holds a value of its own, derived from the credential
and valid until this server stops.
"""

import hmac
import secrets
from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import parse_qs

from igarape.core.language import user_language
from igarape.core.text import text
from igarape.runtime import loopback
from igarape.runtime.credential import credential, write_private
from igarape.storage.files import remove
from igarape.storage.service_lock import MLFLOW, ServiceLock
from igarape.storage.workspace import Workspace

_REDIRECT_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={link}">
<title>{title}</title>
<p><a href="{link}">{title}</a>
</html>
"""
_HELP_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<body style="font: 1rem/1.5 system-ui, sans-serif; max-width: 38rem; margin: 3rem auto; padding: 0 1rem">
<h1>{title}</h1>
{advice}
</html>
"""
_TITLE = text("Log in to MLflow")
_HELP_TEXT = text(
    "Log in with the link that 'igarape ui' prints. For MLflow's client, set MLFLOW_TRACKING_USERNAME and "
    "MLFLOW_TRACKING_PASSWORD to the two parts of the user:password line in the workspace's .igarape/credential."
)


@dataclass(frozen=True)
class Login:
    """The secrets of one start of the MLflow UI. `nonce` tells the starts apart, and is no secret itself."""

    workspace: Workspace
    port: int
    nonce: str
    credential: str = field(repr=False)

    @classmethod
    def of(cls, workspace: Workspace, port: int, nonce: str | None = None) -> Self:
        """Return the login of the server that announced `nonce`, or without one, of a server about to start."""
        with ServiceLock(workspace, MLFLOW).gate():
            return cls(workspace, port, nonce or secrets.token_hex(16), credential(workspace))

    @property
    def address(self) -> str:
        return loopback.address(self.port)

    @property
    def token(self) -> str:
        return self._derived(f"link {self.nonce}")

    @property
    def link(self) -> str:
        return f"{self.address}/?token={self.token}"

    @property
    def cookie(self) -> str:
        """`name=value`. The name is the same at each start, and differs between ports and between workspaces."""
        return f"igarape-{self.port}-{self._derived('name')[:8]}={self._derived(f'cookie {self.nonce}')}"

    @property
    def redirect_file(self) -> Path:
        """A page that leads to the link. A browser is given this, since any account can read its command line."""
        return self.workspace.state / f"mlflow-{self.port}.html"

    def write_redirect_file(self) -> None:
        write_private(self.redirect_file, _REDIRECT_PAGE.format(language=user_language(), title=_TITLE, link=self.link))

    def remove_redirect_file(self) -> None:
        remove(self.redirect_file)

    def _derived(self, purpose: str) -> str:
        return hmac.new(self.credential.encode(), purpose.encode(), "sha256").hexdigest()[:40]


def requiring(login: Login, app: loopback.App, first_page: Callable[[], str] = lambda: "/") -> loopback.App:
    """Wrap a web application so that it answers only requests with the login's cookie or the credential."""
    basic = f"Basic {b64encode(login.credential.encode()).decode()}"
    # Not Strict, with which a browser that comes from the redirect file withholds the cookie that it was just given.
    set_cookie = f"{login.cookie}; Path=/; HttpOnly; SameSite=Lax"

    async def guard(scope: loopback.Message, receive: loopback.Receive, send: loopback.Send) -> None:
        headers = loopback.headers_of(scope)
        # Split by hand: `http.cookies` drops them all if one that another port's server set is malformed.
        cookies = (cookie.strip() for cookie in headers.get("cookie", "").split(";"))
        known = _among(login.cookie, cookies) or _among(basic, [headers.get("authorization", "")])
        tokens = parse_qs(scope["query_string"].decode("latin-1")).get("token", []) if scope.get("path") == "/" else []
        if tokens and (known or _among(login.token, tokens)):
            await loopback.reply(scope, send, 303, "", {"location": first_page(), "set-cookie": set_cookie})
        elif known or scope["type"] == "lifespan":
            await app(scope, receive, send)
        elif "text/html" in headers.get("accept", ""):  # no WWW-Authenticate, whose dialog would hide the page
            page = _help_page(login)
            await loopback.reply(scope, send, 401, page, {"content-type": "text/html; charset=utf-8"})
        else:
            await loopback.reply(scope, send, 401, str(_HELP_TEXT))

    return guard


def _help_page(login: Login) -> str:
    advice = text(
        "<p>These runs and models belong to an Igarapé workspace. To get in, do one of these:\n<ul>\n"
        "<li>Open the link that <code>igarape ui</code> or <code>igarape up</code> printed.\n"
        "<li>Type <code>igarape ui</code> in the workspace's folder.\n"
        "<li>Open the workspace's file <code>.igarape/{file}</code> in this browser.\n</ul>\n"
        "<p>A link works until MLflow stops. Each start makes a new one.",
        file=login.redirect_file.name,
    )
    return _HELP_PAGE.format(language=user_language(), title=_TITLE, advice=advice)


def _among(secret: str, offered: Iterable[str]) -> bool:
    """Compare in constant time."""
    return any(hmac.compare_digest(secret.encode(), each.encode()) for each in offered)
