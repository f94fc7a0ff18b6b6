"""The commonest errors of reading and fetching, in Portuguese. What the user must find or type keeps its spelling."""

import re
import time
from datetime import date

import pandas as pd
import pytest

from igarape.core.errors import DataError, IgarapeError
from igarape.data.reading.read import conform, read_files
from igarape.data.sources.fetch import fetch
from igarape.data.sources.settings import Source
from igarape.storage.raw import RawStore
from tests.portal import MAINTENANCE, Portal, Reply

ENGLISH = re.compile(r"(?<![\w-])(the|is|has|and|or|of|row|line|column|set|with|it)\b", re.I)
LONG = "a,b\n" + "1.5,2\n" * 1200


@pytest.fixture(autouse=True)
def portuguese(monkeypatch):
    monkeypatch.setenv("IGARAPE_LANGUAGE", "pt-BR")


@pytest.fixture
def progress():
    return []


@pytest.fixture
def read(tmp_path, progress):
    def read(content="", **keys):
        (tmp_path / "t.csv").write_text(content, "utf-8")
        source, raw = Source(**keys if "url" in keys else {"path": "t.csv"} | keys), RawStore(tmp_path / "raw")
        fetched = fetch(source, tmp_path, raw, progress=progress.append, today=date(2022, 3, 1))
        return read_files([(file.name, raw.verified(file)) for file in fetched.files], source)

    return read


def assert_portuguese(error, *parts):
    said = str(error)
    assert [part for part in parts if part not in said] == [], said
    assert not ENGLISH.search(said), said
    assert ENGLISH.search(error.text.say()), "JSON output needs the English"


@pytest.mark.parametrize(
    ("content", "keys", "parts"),
    [
        (LONG + "1,5,2\n1.5,2\n", {}, ["linha 1202: há 3 campos", "'ragged: drop'"]),
        (LONG + "x,2\n1.5,2\n", {}, ["a linha 1201 dos dados (linha 1202) tem 'x'", "'types: {a: text}'"]),
        (LONG, {"header": 1500}, ["indica a linha 1500"]),
        (LONG, {"types": {"a": "integer"}}, ["ela contém 1.5."]),
        (LONG, {"columns": ["bb"]}, ["cita a coluna 'bb'", "'b'?"]),
        (LONG, {"limits": {"memory": 10_000}}, ["o permitido é 9.8 KiB", "'sample: 0.1"]),
        (LONG, {"path": "u.csv"}, ["Não existe o arquivo 'u.csv'", "'t.csv'?"]),
        (LONG, {"path": "{year}.csv", "years": "2030-now"}, ["2030 ainda não começou. Comece em 2022"]),
        ("a;b\n1.234;x\n2.500;y\n", {}, ["de duas formas", "'decimal: \".\"'"]),
        ("dia,b\n01/02/2024,1\n03/04/2024,2\n", {}, ["(linha 2) tem '01/02/2024'", "'day_first: true'"]),
        ("a,b,c\n" + "1,2,3\n" * 4 + "\nx,1\n\nOutra\nd,e,f\n" + "1,2,3\n" * 1200, {}, ["use 'footer: 1203'"]),
        ('[{"a": 1},' + "\n" * 1200 + "'a']", {}, ["linha 1201: isto não é JSON válido"]),
        ("%PDF-1.7\n", {}, ["é um PDF, formato que o Igarapé não lê"]),
        ("", {}, ["Não há cabeçalho nem linhas"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_errors_of_files(read, content, keys, parts):
    with pytest.raises(IgarapeError) as stop:
        read(content, **keys)
    assert_portuguese(stop.value, *parts)


def test_an_error_about_a_frame(read):
    with pytest.raises(DataError) as stop:
        conform(pd.DataFrame({"a": ["x"]}), read(LONG).inferred_schema)
    assert_portuguese(stop.value, "os dados: a coluna 'a' contém números, mas a linha 1 tem 'x'")


def test_errors_and_progress_of_downloads(read, progress, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("IGARAPE_TOKEN", "s3cr3t")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with Portal() as portal:
        down = portal.serve("/down.csv", Reply("chave s3cr3t", 503)) + "?token=${IGARAPE_TOKEN}"
        for keys, parts in [
            ({"url": down}, ["o servidor respondeu 503", "('chave ${IGARAPE_TOKEN}'). Tente de novo"]),
            ({"url": portal.serve("/page.csv", MAINTENANCE)}, ["enviou uma página web ('Em manutenção')"]),
            ({"url": portal.url + "/{year}.csv", "years": "2019-2020"}, ["404", "Se 2019 nunca foi publicado"]),
        ]:
            with pytest.raises(DataError) as stop:
                read(**keys)
            assert_portuguese(stop.value, *parts)
    assert {"Pedindo down.csv", "Baixando page.csv: 0,0 de 0,0 MB"} <= set(progress)
    assert progress[1].endswith("nova tentativa em 0 s") and "s3cr3t" not in str(progress)


def test_what_is_stored_is_the_same_in_both_languages(read, monkeypatch):
    content = "Chuva\ndia;mm\n31/01/24;1,5\n01/02/24;-\n02/02/24;3,5\nTotal;5,0\nFonte: nossa\n"
    ours = read(content)
    assert len(ours.findings) > 2 and not ENGLISH.search(" ".join(map(str, [*ours.findings, *ours.decisions])))
    monkeypatch.setenv("IGARAPE_LANGUAGE", "en")
    theirs = read(content)
    assert (ours.findings, ours.decisions) == (theirs.findings, theirs.decisions)
    assert ours.inferred_schema == theirs.inferred_schema
