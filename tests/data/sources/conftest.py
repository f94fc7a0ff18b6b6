import time
from datetime import date

import pytest

from igarape.data.sources.fetch import fetch
from igarape.data.sources.settings import Source
from igarape.storage.raw import RawStore
from tests.portal import Portal


@pytest.fixture
def raw(tmp_path):
    return RawStore(tmp_path / "data" / "raw")


@pytest.fixture
def portal(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Portal() as running:
        yield running


@pytest.fixture
def other_host():
    with Portal() as running:
        yield running


@pytest.fixture
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


@pytest.fixture
def said():
    return []


@pytest.fixture
def download(tmp_path, raw, pauses, said):
    return lambda **keys: fetch(Source(**keys), tmp_path, raw, progress=said.append, today=date(2022, 3, 1))


@pytest.fixture
def contents(download, raw):
    return lambda **keys: [raw.verified(file).read_bytes() for file in download(**keys).files]
