import pytest

from igarape.core.errors import IgarapeError
from igarape.runtime import loopback


@pytest.mark.parametrize(
    ("host", "origin", "foreign"),
    [
        ("127.0.0.1:4200", None, False),
        ("localhost:9000", "http://localhost:9000", False),
        ("127.0.0.1:4200", "https://site.example", True),
        ("127.0.0.1:4200", "http://127.0.0.1:8888", True),
        ("127.0.0.1:4200", "null", True),
        ("site.example:4200", "http://site.example:4200", True),
        ("localhost.site.example", None, True),
        ("", None, True),
    ],
)
def test_only_our_own_pages_and_plain_clients_are_let_in(host, origin, foreign):
    assert loopback.is_foreign(host, origin) is foreign


def test_a_taken_port_gives_way_unless_it_was_asked_for():
    with loopback.listen() as first:
        host, port = first.getsockname()
        with loopback.listen(port) as second:
            assert (host, second.getsockname()[1] != port) == ("127.0.0.1", True)
        with pytest.raises(IgarapeError, match=f"Port {port} is taken"):
            loopback.listen_on(port)


def test_loopback_is_exempt_from_a_proxy_which_stays_for_downloads(monkeypatch):
    monkeypatch.setattr(loopback, "getproxies", lambda: {"https": "http://proxy.example", "no": "intranet"})
    exemption = loopback.proxy_exemption()
    assert (exemption["https_proxy"], exemption["no_proxy"]) == ("http://proxy.example", "intranet,127.0.0.1,localhost")
    monkeypatch.setattr(loopback, "getproxies", dict)
    assert loopback.proxy_exemption() == {}
