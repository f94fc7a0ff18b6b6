"""What stands above, under and beside a table, and the advice given when a reading stops."""

import re

import pytest
import yaml

from igarape.core.errors import DataError
from tests.paths import CASES

LAYOUTS = CASES / "layouts"
HEADER, BODY = "ano,a,b\n", "2019,1.5,10\n2020,2.5,20\n2021,3.5,30\n2022,4.5,60\n"
TABLE = {"ano": [2019, 2020, 2021, 2022], "a": [1.5, 2.5, 3.5, 4.5], "b": [10, 20, 30, 60]}
PLACES = "uf,a,b\nAM,1.5,10\nPA,2.5,20\nAC,3.5,30\nRO,4.5,60\n"


def first_advice(said):
    return yaml.safe_load(re.search(r"[Ss]et '(\w+: .+?)'", said)[1])


@pytest.mark.parametrize(
    ("name", "shape", "position", "total"),
    [
        ("header-of-three-rows.csv", (8, 2), 1, 600),
        ("prose-and-units.txt", (12, 5), 4, 750),
        ("rule-then-notes.csv", (8, 2), 1, 3600),
        ("two-tables.csv", (24, 3), 1, 300),
    ],
)
def test_layouts_need_no_settings(read, name, shape, position, total):
    table = read(LAYOUTS / name).table
    assert (table.shape, table.iloc[:, position].sum()) == (shape, total)


@pytest.mark.parametrize(
    ("content", "second"),
    [
        (
            HEADER + BODY + "\nPor mês\nano,a,b\n202001,7,8\n202002,9,9\n",
            {"ano": [202001, 202002], "a": [7, 9], "b": [8, 9]},
        ),
        (HEADER + BODY + "\nOutra\nano,a,b\n2019,7,8\n2020,9,9\n", {"ano": [2019, 2020], "a": [7, 9], "b": [8, 9]}),
        (HEADER + BODY + "\nuf,n\nAM,7\nPA,9\n\nx,y,z,w\n1,2,3,4\n", {"uf": ["AM", "PA"], "n": [7, 9]}),
        (HEADER + BODY + ",,\nmes,x,y\n1,7,8\n2,9,9\n", {"mes": [1, 2], "x": [7, 9], "y": [8, 9]}),
    ],
)
def test_a_second_table_is_left_out_and_can_be_read(cells, said, content, second):
    assert cells(content) == TABLE
    assert cells(content, **first_advice(said(content))) == second


def test_a_second_table_is_found_in_a_long_file(read):
    reading = read("n,a,b\n" + "1000,2000,3000\n" * 30_000 + "\nk,x,y\n" + "1,2,3\n" * 9000)
    assert len(reading.table) == 30_000
    assert "'header: 30003'" in str(reading.findings[0])


@pytest.mark.parametrize("rows", [2, 1200])
def test_a_suggested_footer_counts_the_second_table_too(read, cells, said, rows):
    """Any `footer` turns off the search for a second table, and so must reach over it."""
    second = "\nOutra\nmes,x,y\n" + "1,7,8\n" * rows + "\nFonte: nossa\n"
    stray = HEADER + BODY + "\nprovisório,12\n" + second
    with pytest.raises(DataError) as stop:
        read(stray)
    assert first_advice(str(stop.value)) == {"footer": rows + 4}
    assert cells(stray, footer=rows + 4) == TABLE

    summed = PLACES + "AP,0.5,1\n" * 100 + "Total,62.0,220\nNota: soma\n" + second
    assert f"To keep such rows, set 'footer: {rows + 4}'" in said(summed)
    assert cells(summed, footer=rows + 4)["uf"][-2:] == ["AP", "Total"]


def test_closing_statistics_must_be_borne_out(cells):
    assert cells(PLACES + "Mínimo,1.5,10\nMédia geral,3.0,30\n") == cells(PLACES)
    assert cells(PLACES + "Max,2,15\n")["uf"][-1] == "Max"


def test_notes_and_details_around_the_header(cells):
    assert list(cells("Boi,\nNota,por arroba\nFonte,Portal\nUF,Valor\nAM,1\nPA,2\n")) == ["UF", "Valor"]
    assert list(cells("Fonte,Valor\nSolar,1\nEólica,2\n")) == ["Fonte", "Valor"]
    series = "Name,Index\nCode,X1\nUnit,%\nNotes,\n" + "".join(f"2020 Q{n},{n}\n" for n in range(1, 5))
    table = cells(series, above={"unit": "Unit"})
    assert (table["Index"], table["unit"]) == ([1, 2, 3, 4], ["%"] * 4)


def test_a_span_of_years_is_closed_by_its_own_mark(cells):
    content = "2000 2001\n2000" + " -1.25" * 12 + "\n2001" + " -9.90" * 12 + "\n-9.9\nIndex 3 of 4\n"
    assert cells(content)["column 2"] == [-1.25, None]


@pytest.mark.parametrize(
    "content",
    [
        HEADER + BODY + "Acumulado,12.0,120\n",
        HEADER + BODY + "\n31/12/2022,4\n",
        HEADER + BODY + "Revisto,2023\nFonte: portal\n",
        HEADER + BODY.replace("2021", "aqui o posto mudou de lugar\n2021"),
        HEADER + "calendário,,\n" + BODY,
    ],
)
def test_the_first_advice_gives_the_true_table(cells, content):
    with pytest.raises(DataError) as stop:
        cells(content, types={"ano": "integer"})
    table = cells(content, **first_advice(str(stop.value)))
    assert list(table.values()) == list(TABLE.values())


@pytest.mark.parametrize("row", ["2023,5.5\n", "2023,5.5,sem dado\n"])
def test_the_first_advice_keeps_a_row_of_data(cells, row):
    with pytest.raises(DataError) as stop:
        cells(HEADER + BODY + row, types={"b": "number"})
    assert cells(HEADER + BODY + row, **first_advice(str(stop.value)))["b"] == [*TABLE["b"], None]


def test_years_among_the_data_are_not_taken_for_more_header(cells):
    assert cells(",a,b\n,2020,2021\n,1999,2003\nx,1,2\n")["a"] == [2020, 1999, 1]


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (['"a" "b"\n"x" 5.1 3.5\n"y" 4.9 3\n'], {"row": ["x", "y"], "a": [5.1, 4.9], "b": [3.5, 3]}),
        (["k;v\nx;1,5\ny;2,5\nz;3.5\n"], {"k": ["x", "y", "z"], "v": ["1,5", "2,5", "3.5"]}),
        (
            ["k,area (ha)\nx,500\n", "k,area (km2)\ny,4\n"],
            {"k": ["x", "y"], "area (ha)": [500, None], "area (km2)": [None, 4]},
        ),
    ],
)
def test_the_first_advice_loses_and_mixes_nothing(cells, contents, expected):
    with pytest.raises(DataError) as stop:
        cells(*contents)
    assert cells(*contents, **first_advice(str(stop.value))) == expected
