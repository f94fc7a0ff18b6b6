"""Tables in web pages, and fixed-width text."""

import gzip

import pandas as pd
import pytest
from pydantic import ValidationError

from igarape.core.errors import DataError
from tests.paths import PUBLIC_DATA, needs_public_data

SMALL = "<table id=ufs><tr><th>uf<th>n<tr><td>AM<td>1<tr><td>PA<td>2</table>"
LARGE = """<table><caption>Preços</caption><thead><tr><th>Dia</th><th>CEP</th><th>Preço<br>médio</th></tr></thead>
<tfoot><tr><td colspan="3">Fonte: feira</td></tr></tfoot>
<tbody><tr><td>31/01/2024</td><td>01310</td><td><span style="display: none">9</span>1.234,5<sup>[1]</sup></td></tr>
<tr><td>01/02/2024</td><td>69000</td><td>&nbsp;12<sup>1</sup></td></tr></tbody></table>"""
PRICES = {"Dia": ["2024-01-31", "2024-02-01"], "CEP": ["01310", "69000"], "Preço médio": [1234.5, 12]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "page",
    ["{}", "<style>td {{}}</style>{}", "<html><table><tr><td>Menu<td>Ajuda<tr><td>{}<td>Sair</table></html>"],
)
def test_table_of_a_page(cells, page, encoding):
    assert cells(page.format(LARGE).encode(encoding)) == PRICES


def test_sheet_chooses_among_tables(read, cells, said):
    page, small = SMALL + LARGE, {"uf": ["AM", "PA"], "n": [1, 2]}
    assert cells(page) == cells(page, sheet="preços") == PRICES
    assert "others: 1 ('ufs')" in said(page)
    assert cells(page, sheet=1) == cells(page, sheet="ufs") == small
    assert cells(page, inferred_schema=read("uf,n\nAC,3\n").inferred_schema) == small
    assert cells(SMALL * 2, sheet=[1, 2])["n"] == [1, 2, 1, 2]
    with pytest.raises(DataError, match="no table '3'"):
        read(page, sheet=3)


def test_merged_cells(cells):
    page = """<table><tr><th rowspan=2>UF<th colspan=2>Soja<th colspan=2>Milho<tr><th>área<th>t<th>área<th>t
    <tr><td rowspan=2>AM<td>1<td>2<td>3<td rowspan=2>4<tr><td>5<td>6<td>7<tr><td>Total<td>6<td>8<td>10<td>8</table>"""
    assert cells(page) == {
        "UF": ["AM", "AM"],
        "Soja / área": [1, 5],
        "Soja / t": [2, 6],
        "Milho / área": [3, 7],
        "Milho / t": [4, 4],
    }


@pytest.mark.parametrize(
    "page",
    [
        "<html><table><tr><td>Sistema em manutenção</table>",
        "<html><title>HTTP Error 404</title><table><tr><th>Module<td>Core<tr><th>Handler<td>Static</table>",
        '<?xml version="1.0" encoding="utf-8"?><rows><row a="1"/></rows>',
        "<!-- nothing -->",
    ],
)
def test_page_without_data_is_refused(read, page):
    with pytest.raises(DataError, match="web page or XML with no table"):
        read(page)


QUOTES = (
    "00QUOTES.2024 EXCHANGE              \n"
    "0120240130AÇAI3 00000042080000000012\n"
    "0120240131BOI11 00000001500000000300\n"
    "0120240201CAJU4           0000000007\n"
    "99QUOTES.2024 EXCHANGE 5            \n"
)
LAYOUT = {"day": "3-10", "name": "11-16", "close": {"at": "17-26", "decimals": 2}, "n": {"at": "27-36", "decimals": 0}}
READ = {
    "day": [20240130, 20240131, 20240201],
    "name": ["AÇAI3", "BOI11", "CAJU4"],
    "close": [42.08, 1.5, None],
    "n": [12, 300, 7],
}


@pytest.mark.parametrize("edges", [{}, {"header": 1, "footer": 1}])
@pytest.mark.parametrize(
    "content",
    [QUOTES, QUOTES.replace("\n", "\r\n").encode("cp1252") + b"\x1a", gzip.compress(QUOTES.encode("utf-8-sig"))],
    ids=range(3),
)
def test_fixed_width_asks_for_its_layout_and_follows_it(cells, content, edges):
    with pytest.raises(DataError, match="Set 'layout'"):
        cells(content)
    assert cells(content, layout=LAYOUT, **edges) == READ


def test_edge_records_are_reported_and_can_be_kept(cells, said):
    assert "line 1 and 5" in said(QUOTES, layout=LAYOUT).replace("1, 5", "1 and 5")
    assert len(cells(QUOTES, layout={"kind": "1-2"}, header="none", footer=0)["kind"]) == 5
    assert cells("".join(QUOTES.splitlines(keepends=True)[1:4]), layout=LAYOUT) == READ


def test_line_of_another_length_is_reported(said):
    layout = {"uf": "1-2", "n": "3-5"}
    assert "line 11" in said("AM123\n" * 10 + "AM 123\n", layout=layout)
    assert not said("AM123\n" * 10 + "AM\n", layout=layout)


def test_only_one_type_of_record(cells):
    content, layout = "01AM12\n02xxxx\n01PA34\n", {"kind": {"at": "1-2", "only": 1}, "n": "5-6"}
    assert cells(content, layout=layout) == {"kind": ["01", "01"], "n": [12, 34]}
    with pytest.raises(DataError, match="no line has"):
        cells(content, layout={"kind": {"at": 1, "only": "7"}})


def test_implied_decimals(cells):
    layout = {"x": {"at": "1-5", "decimals": 1}}
    assert cells("-0012\n0012-\n 1.25\n99999\n", layout=layout, missing=99999) == {"x": [-1.2, -1.2, 1.25, None]}
    with pytest.raises(DataError, match=r"line 3.*'ragged: drop'"):
        cells("00012\n00013\n001\n", layout=layout)
    assert cells("00012\n00013\n001\n", layout=layout, ragged="drop") == {"x": [1.2, 1.3]}
    with pytest.raises(DataError, match=r"line 2\) has '00x13'"):
        cells("00012\n00x13\n00014\n", layout=layout)


def test_aligned_text_with_blank_fields_asks_for_a_layout(cells):
    content = "ano   a   b\n2021  1   2\n2022      4\n2023  5   6\n2024  7   8\n"
    with pytest.raises(DataError, match=r"^[^']*Set 'layout'"):
        cells(content)
    assert cells(content, layout={"a": "5-7", "b": "8-11"}) == {"a": [1, None, 5, 7], "b": [2, 4, 6, 8]}


def test_new_files_may_be_fixed_width_or_not(read, cells):
    settings = {"layout": LAYOUT, "header": 1, "footer": 1}
    settings["inferred_schema"] = read(QUOTES, **settings).inferred_schema
    assert cells(QUOTES, **settings) == READ
    assert cells("".join(QUOTES.splitlines(keepends=True)[1:4]), **settings) == READ
    assert cells("name;close\nBOI11;1,5\n", **settings) == {"name": ["BOI11"], "close": [1.5]}


def test_mistaken_layouts_and_limits(read):
    with pytest.raises(ValidationError, match="such as 109-121"):
        read(QUOTES, layout={"a": "9-3"})
    with pytest.raises(DataError, match="longest line has 36"):
        read(QUOTES, layout={"a": "40-44"})
    for content, settings in ((QUOTES, {"layout": LAYOUT}), (LARGE, {})):
        for limit, size in (("columns", 2), ("memory", 50)):
            with pytest.raises(DataError, match=rf"limits\.{limit}"):
                read(content, limits={limit: size}, **settings)


@needs_public_data
def test_b3_quotes(read):
    path = PUBLIC_DATA / "b3" / "COTAHIST_D04012016.TXT"
    with pytest.raises(DataError, match="Set 'layout'"):
        read(path)
    table = read(path, layout={"day": "3-10", "close": {"at": "109-121", "decimals": 2}}, types={"day": "date"}).table
    assert list(table["day"]) == [pd.Timestamp("2016-01-04")] * 504
    assert table["close"].sum() == pytest.approx(12970.58)
