"""Certificates, proxies and browser challenges, met by downloads and webhooks on loopback stand-ins."""

import re
import socket
import ssl
import sys

import pytest
import trustme

from igarape.core.errors import DataError
from igarape.core.schedule import Notify
from igarape.lifecycle.webhook import call
from tests.portal import Portal, Reply

CSV = b"day,rain\n1,0.5\n"
HTML = {"Content-Type": "text/html"}
CHALLENGE = "<!DOCTYPE html><html><head><title>Just a moment...</title></head><script>window._cf_chl_opt={}</script>"


def notice(url):
    return call(Notify(failure=url), "failure", {})


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def secure(authority, portal):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with Portal(context) as running:
        yield running.serve("/a.csv", CSV)


@pytest.fixture
def use_proxy(monkeypatch, portal):
    def use(address):
        monkeypatch.setenv("no_proxy", "")
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, address.replace("://", "://ana:s3cret@"))

    return use


def test_igarape_names_itself(portal, download):
    url = portal.serve("/a.csv", CSV)
    download(url=url), notice(url)
    [agent] = {request.headers["User-Agent"] for request in portal.requests}
    assert re.fullmatch(r"Mozilla/5\.0 \(compatible; Igarape/[\d.]+\)", agent)


def test_an_unknown_authority_is_named_at_once(secure, download, pauses):
    with pytest.raises(DataError, match=r"a\.csv: the server's certificate could not be verified.*SSL_CERT_FILE"):
        download(url=secure)
    assert pauses == []
    assert "CertificateError" in str(notice(secure))


def test_ssl_cert_file_is_trusted(secure, authority, contents, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with pytest.raises(DataError, match=r"No certificates can be read from .*ca\.pem"):
        contents(url=secure)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    assert (contents(url=secure), notice(secure)) == ([CSV], None)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no store that a test may change")
def test_the_systems_store_is_trusted(secure, authority, contents, monkeypatch, tmp_path):
    """The stand-in for the store is the list of places where truststore looks for a Linux system's bundle."""
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: ssl.DefaultVerifyPaths(*[None] * 6))
    monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(tmp_path / "ca.pem")])
    assert (contents(url=secure), notice(secure)) == ([CSV], None)


@pytest.mark.parametrize(("scheme", "status"), [("https", 407), ("https", 403), ("https", 502), ("http", 407)])
def test_a_proxys_refusal_is_named_at_once(portal, other_host, use_proxy, download, pauses, scheme, status):
    other_host.answer = lambda request: Reply(status=status)
    use_proxy(other_host.url)
    url = portal.serve("/a.csv", CSV).replace("http", scheme)
    with pytest.raises(DataError, match=rf"the proxy refused the request \({status}.*HTTPS_PROXY"):
        download(url=url)
    assert (pauses, portal.requests) == ([], [])
    assert "ProxyError" in str(notice(url))


@pytest.mark.parametrize(("scheme", "message"), [("http", "proxy made no connection"), ("ftp", "proxy settings")])
def test_an_unusable_proxy_is_named_without_its_password(portal, use_proxy, download, pauses, scheme, message):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        use_proxy(f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(DataError, match=message) as refusal:
            download(url=portal.serve("/a.csv", CSV))
    assert pauses == []
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    "reply",
    [
        *(Reply(CHALLENGE, status, HTML) for status in (200, 403, 503)),
        Reply("<html>Um momento</html>", 403, {"cf-mitigated": "challenge"}),
        Reply(b"", 202, {"x-amzn-waf-action": "challenge"}),
    ],
)
def test_a_challenge_is_named_at_once(portal, download, pauses, reply):
    portal.serve("/2021.csv", CSV)
    portal.serve("/api/3/action/package_show", reply)
    url = portal.serve("/2022.csv", reply)
    this_year = {"url": portal.url + "/{year}.csv", "years": "2021-now"}  # where a plain 403 means "not yet published"
    for keys in ({"url": url}, this_year, {"ckan": {"portal": portal.url, "dataset": "a"}}):
        with pytest.raises(DataError, match=r"browser challenge.*--mirror"):
            download(**keys)
    assert pauses == []
    assert "BrowserChallenge" in str(notice(url))


def test_what_only_resembles_a_challenge_is_none(portal, contents):
    down = Reply('<html>Fora do ar<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js">', 503, HTML)
    data = b"id,said\n1,Checking your browser\n"
    assert contents(url=portal.serve("/a.csv", down, data)) == [data]
