"""SIDRA's queries go to IBGE's aggregates API, and give SIDRA's table."""

import json
from urllib.parse import unquote

import pandas as pd
import pytest

from igarape.core.errors import DataError, StudyError
from igarape.data.sources.fetch import fetch
from igarape.data.sources.load import load_source
from igarape.data.sources.portals.sidra import Sidra
from igarape.data.sources.settings import Source
from igarape.data.sources.sidra_query import Query
from tests.portal import Reply

API = "https://servicodados.ibge.gov.br/api/v3/agregados/"
PASTED = "https://apisidra.ibge.gov.br/values/"
PATH = "/api/v3/agregados/1612/periodos/2020/variaveis/214"
QUERY = {"table": 1612, "level": "state", "variables": 214, "periods": 2020, "classifications": {81: "all"}}


def reply(order):
    """A made-up reply whose dimensions come in this order."""
    dimensions = {
        "n": [("Unidade da Federação (Código)", "Unidade da Federação"), ("13", "Amazonas"), ("13", "Amazonas")],
        "p": [("Ano (Código)", "Ano"), ("2020", "2020"), ("2020", "2020")],
        "v": [("Variável (Código)", "Variável"), ("214", "Quantidade"), ("214", "Quantidade")],
        "c": [("Produto (Código)", "Produto"), ("0", "Total"), ("2702", "Feijão")],
    }
    labels = ["Nível Territorial (Código)", "Nível Territorial", "Unidade de Medida (Código)", "Unidade de Medida"]
    rows = [[*labels, "Valor"], *(["3", "UF", "1017", "Toneladas", value] for value in ("-", "12.25"))]
    keys = ["NC", "NN", "MC", "MN", "V", *(f"D{number}{end}" for number in range(1, 5) for end in "CN")]
    return [
        dict(zip(keys, [*row, *(cell for letter in order for cell in dimensions[letter][at])], strict=True))
        for at, row in enumerate(rows)
    ]


@pytest.fixture
def table(portal, raw, tmp_path, monkeypatch, pauses):
    monkeypatch.setattr("igarape.data.sources.sidra_query.IBGE_API", portal.url)
    portal.serve(PATH, reply("npvc"))

    def read(mirrored=None, **keys):
        source = Source(**keys)
        return load_source(source, fetch(source, tmp_path, raw, mirror=mirrored).files, raw).table

    return read


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, "all/variaveis/allxp?localidades=N1[all]"),
        ({"level": "state", "places": [13, 15], "periods": "last 5"}, "-5/variaveis/allxp?localidades=N3[13,15]"),
        ({"level": "n9", "variables": "1, 2", "periods": "LAST"}, "-1/variaveis/1|2?localidades=N9[all]"),
        ({"places": "in n3 13,15", "periods": "first 2"}, "first 2/variaveis/allxp?localidades=N1[N3[13,15]]"),
        ({"places": [7, "in n3 13", "in n2 1"]}, "all/variaveis/allxp?localidades=N1[7]|N1[N3[13]]|N1[N2[1]]"),
        (
            {"periods": "2010-2012,2020", "classifications": {"c81": [1, 2], 2: "allxt"}},
            "2010-2012|2020/variaveis/allxp?localidades=N1[all]&classificacao=2[all]|81[1,2]",
        ),
    ],
)
def test_each_spelling_is_translated(keys, expected):
    sidra = Sidra(table=1, portal="https://apisidra.ibge.gov.br/", **keys)
    assert unquote(sidra.query(sidra.periods[0]).address()) == f"{API}1/periodos/{expected}&view=flat"


def test_a_pasted_address_is_translated():
    query = Query.from_address(PASTED + "T/1737/n1/all/n3/13/v/63,69/p/last%2012/d/v63%202,v69%202?formato=json")
    assert query.address() == f"{API}1737/periodos/-12/variaveis/63|69?localidades=N1[all]|N3[13]&view=flat"
    assert Query.from_address("https://example.org/values/t/1/n1/all") is None


def test_the_table_is_the_one_that_sidra_gave(table, portal, raw, tmp_path):
    keys = {"sidra": QUERY | {"portal": portal.url}, "mirror": "old.json"}
    (tmp_path / "old.json").write_text(json.dumps(reply("nvpc")))
    old = raw.keep_file(tmp_path / "old.json", "old.json", PASTED + "t/1612/n3/all/v/214/p/2020/c81/all")
    replayed = load_source(Source(**keys), [old], raw).table
    assert replayed["Valor"].tolist() == [0, 12.25]
    for same in (table(**keys), table(tmp_path, **keys), table(url=old.address)):
        pd.testing.assert_frame_equal(same, replayed)
    assert portal.requests[0].query == {"localidades": "N3[all]", "classificacao": "81[all]", "view": "flat"}
    assert reply("npvc") in [json.loads(raw.path(kept).read_bytes()) for kept in raw.snapshots()]


def test_a_pasted_address_keeps_its_order_and_options(table):
    found = table(
        url=PASTED + "t/1612/c81/allxt/p/{year}/v/214/n3/all/f/n/h/n/d/v214%201", years={"from": 2020, "to": 2020}
    )
    row = {"NN": "UF", "MN": "Toneladas", "V": 12.3, "D1N": "Feijão", "D2N": 2020, "D3N": "Quantidade"}
    assert found.to_dict("records") == [row | {"D4N": "Amazonas"}]


def test_each_listed_period_is_one_request(portal, contents):
    replies = {"2023": reply("npvc"), "-2": reply("npvc")[:2]}
    for period, body in replies.items():
        portal.serve(PATH.replace("2020", period), body)
    kept = contents(sidra=QUERY | {"periods": [2023, "last 2"], "portal": portal.url})
    assert [json.loads(body) for body in kept] == list(replies.values())


@pytest.mark.parametrize(
    "rest", ["n3/all/c81/1%202", "n3/all/g/2", "n3/all/d/m", "n3/all/u/y", "n3/all/p/last,2020", "n3/x", "n3", "v/1"]
)
def test_what_has_no_translation_stops_before_asking(table, portal, rest):
    with pytest.raises(StudyError, match=r"source\.url: .*cannot be translated.* Write "):
        table(url=f"{PASTED}t/1612/{rest}")
    assert portal.requests == []


@pytest.mark.parametrize(
    ("answer", "options", "message"),
    [
        (Reply("excedeu o limite", 400), "all", "excedeu o limite.*one by one"),
        (Reply(status=500), "all", "one by one"),
        ([], "all", "no table of values"),
        (reply("npvc"), "all/d/4", "more decimals"),
        (reply("npvc")[::2], "allxt", "no category is called Total"),
    ],
)
def test_a_reply_that_cannot_give_the_table_is_refused(table, portal, answer, options, message):
    portal.serve(PATH, answer)
    with pytest.raises(DataError, match=message):
        table(url=f"{PASTED}t/1612/n3/all/v/214/p/2020/c81/{options}")
