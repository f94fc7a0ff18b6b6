"""The HTTP client for downloads and webhooks, and the obstacles that another attempt would meet again."""

import os
import re
import ssl
from importlib.metadata import version
from typing import Any
from urllib.request import getproxies, proxy_bypass

import certifi
import httpx
import truststore

from igarape.core.errors import DataError
from igarape.core.text import Text, text
from igarape.data.fetching.replies import is_page
from igarape.storage.os_errors import reason_of

_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
# Cloudflare puts a script from challenge-platform/scripts/ into ordinary pages too.
_CHALLENGE_PAGE = re.compile(
    rb"cf[-_]chl|cf-browser-verification|challenge-platform/(?!scripts/)|<title>\s*just a moment|checking your browser"
    rb"|enable javascript and cookies|(verify(ing)?|confirm) (that )?you are (a )?human|verificando (o )?seu navegador"
    rb"|_incapsula_resource|captcha-delivery\.com|awswafintegration|anubis_challenge|window\[.bobcmn.\]",
    re.IGNORECASE,
)
_PROXY_SETTINGS = text("HTTPS_PROXY and HTTP_PROXY, or the system's proxy settings")


class Obstacle(DataError):
    """Something between this computer and the server that only a person can remove. Its message names no address."""


class CertificateError(Obstacle):
    """The server's certificate could not be verified."""


class ProxyError(Obstacle):
    """The proxy is set wrongly, cannot be reached or refused the request."""


class BrowserChallenge(Obstacle):
    """The server lets in only those who pass a test in a browser."""


def open_client(**options: Any) -> httpx.Client:
    """Return a client that names Igarapé and trusts the system's certificates. `options` are those of httpx."""
    context = _trusted_certificates()
    try:
        client = httpx.Client(verify=context, **options)
    except (ValueError, ImportError, httpx.InvalidURL):  # their text may quote the proxy's password
        raise ProxyError(
            text(
                "The proxy settings cannot be used. Check {settings}, and NO_PROXY. A proxy is written "
                "http://host:port; a SOCKS proxy also needs the package socksio.",
                settings=_PROXY_SETTINGS,
            )
        ) from None
    client.headers["User-Agent"] = f"Mozilla/5.0 (compatible; Igarape/{version('igarape')})"
    return client


def _trusted_certificates() -> ssl.SSLContext:
    """The system's, and those of SSL_CERT_FILE or else Mozilla's, since a container's own store may be empty."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    file = os.environ.get("SSL_CERT_FILE") or certifi.where()
    try:
        context.load_verify_locations(file)
    except OSError as error:
        raise CertificateError(
            text(
                "No certificates can be read from {file} ({reason}). Set SSL_CERT_FILE to a PEM file, or unset it.",
                file=file,
                reason=reason_of(error),
            )
        ) from None
    return context


def check_failure(error: httpx.TransportError) -> None:
    """Raise an `Obstacle` if the request failed over a certificate or a proxy."""
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if cause is not None:
        raise CertificateError(
            text(
                "the server's certificate could not be verified ({reason}). If it has expired or is for another name, "
                "check this computer's date and the address. If your office or the site has an authority of its own, "
                "such as ICP-Brasil, or the site omits an intermediate certificate, add that certificate to the "
                "system's store, or name its PEM file in SSL_CERT_FILE.",
                reason=str(cause.verify_message).rstrip("."),
            )
        ) from None
    if isinstance(error, httpx.ProxyError):
        raise _proxy_error(text("refused the request ({error})", error=error)) from None
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) and _goes_by_proxy(error.request.url):
        raise _proxy_error(text("made no connection ({error})", error=error)) from None


def check_reply(response: httpx.Response, opening: bytes) -> None:
    """Raise an `Obstacle` if the reply, whose first bytes are `opening`, is a proxy's refusal or a challenge."""
    if response.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
        raise _proxy_error(text("refused the request ({error})", error="407 Proxy Authentication Required"))
    declared = any(response.headers.get(name) in ("challenge", "captcha") for name in _CHALLENGE_HEADERS)
    if declared or (is_page(opening, response.headers.get("content-type", "")) and _CHALLENGE_PAGE.search(opening)):
        raise BrowserChallenge(
            text(
                "the server answered with a browser challenge (status {status:d}), which keeps programs out. Download "
                "the file in a browser and give it as 'path' or with --mirror, or ask the publisher for an address "
                "that programs may use.",
                status=response.status_code,
            )
        )


def _goes_by_proxy(url: httpx.URL) -> bool:
    return bool({url.scheme, "all"} & getproxies().keys()) and not proxy_bypass(url.netloc.decode())


def _proxy_error(problem: Text) -> ProxyError:
    return ProxyError(
        text(
            "the proxy {problem}. Check {settings}: one that needs a login is written http://user:password@host:port. "
            "Else ask its administrator to allow this host, or list the host in NO_PROXY.",
            problem=problem,
            settings=_PROXY_SETTINGS,
        )
    )
