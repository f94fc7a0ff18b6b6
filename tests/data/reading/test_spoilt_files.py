"""Files that a spreadsheet spoilt, and stacked files that disagree."""

import io
import json
import zipfile
from datetime import datetime

import pandas as pd
import pytest

from igarape.core.errors import DataError


def workbook(**columns):
    pd.DataFrame(columns).to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


@pytest.mark.parametrize("name", ["cnae", "item", "x"])
def test_dotted_codes_stay_codes_in_a_long_file(read, name):
    codes = [f"{row % 7 + 1}.{row % 12 + 1}" for row in range(60_000)]
    table = read(pd.DataFrame({name: codes, "valor": 0.25}).to_csv(index=False)).table
    assert table[name].tolist() == codes


def test_counts_in_the_thousands_say_what_a_point_means_in_another_file(read, cells):
    plain, marked = "town,people,area\na,21234,1.5\nb,8100,2.5\n", "town,people\nc,21.234\nd,950\n"
    assert cells(plain, marked)["people"] == [21234, 8100, 21234, 950]
    assert cells(marked, inferred_schema=read(plain).inferred_schema)["people"] == [21234, 950]
    assert cells(plain, "town,people,area\nc,812.125,1.5\n")["people"][2] == 812.125


@pytest.mark.parametrize(
    "spoilt",
    [
        [datetime(2024, day, 1) if day <= 12 else f"{day}/01/2024" for day in range(1, 32)],
        [21.234, 950, "1.234.567", 3.5],
    ],
)
def test_a_column_that_a_spreadsheet_half_converted_is_refused(read, spoilt):
    with pytest.raises(DataError, match="set to another country"):
        read(workbook(x=spoilt, y=range(len(spoilt))))


def test_dates_in_two_spellings_are_not_taken_for_half_converted(read):
    days = [datetime(2024, 1, day) if day <= 12 else f"{day}/01/2024" for day in range(1, 32)]
    assert read(workbook(x=days, y=range(31))).table["x"].dt.day.tolist() == list(range(1, 32))


@pytest.mark.parametrize(
    ("one", "other", "cause"), [("12%", "0.12", "beside shares"), ("R$ 12", "US$ 3", "mixes the currencies")]
)
def test_files_in_other_units_are_not_stacked(read, cells, one, other, cause):
    with pytest.raises(DataError, match=cause):
        read(f"a;x\nk;{one}\n", f"a;x\nk;{other}\n")
    assert cells(f"a;x\nk;{one}\n", "a;x\nk;14\n")["x"] == [12, 14]


@pytest.mark.parametrize("second", [["2022", "2023*"] * 4, [*"1234"] * 2])
def test_a_second_header_row_of_periods_is_no_data(read, second):
    body = "".join(f"{town};" + ";".join(str(37 + n * k) for n in range(8)) + "\n" for k, town in enumerate("abcd"))
    top = "Town;" + ("A;;B;;C;;D;" if second[0] == "2022" else "2022;;;;2023;;;")
    assert read(f"{top}\n;{';'.join(second)}\n{body}").table.iloc[:, 0].tolist() == [*"abcd"]


@pytest.mark.parametrize("mark", ["X", "N/I"])
def test_a_first_row_of_withheld_values_is_no_header(cells, mark):
    body = "".join(f"t{n};{n};{2 * n};7;9\n" for n in range(1, 9))
    assert cells(f"town;a;b;c;d\nt0;{mark};{mark};{mark};{mark}\n{body}", missing=["X"])["a"] == [None, *range(1, 9)]


def test_totals_are_named_in_stacked_files_and_between_groups(said):
    year = "place;n\nBrasil;100\nAM;20\nPA;30\nAC;10\nRO;40\n"
    assert "Row 1 is the sum" in said(year, year)
    assert "Row 3 is the sum" in said("place;n\nAM;20\nPA;30\nSubtotal;50\nBA;7\nSE;9\nSubtotal;16\nRS;3\n")


def test_a_table_of_licences_is_a_table_and_a_lock_file_is_none(cells):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, body in {"licencas.csv": "a,b\n1,2\n", "LICENSE": "free", "~$licencas.csv": "x"}.items():
            archive.writestr(name, body)
    assert cells(content.getvalue()) == {"a": [1], "b": [2]}


def test_zeros_that_one_file_lost_are_put_back_and_a_padded_zero_makes_no_code(cells):
    assert cells("zone,n\n01,5\n12,00\n03,7\n", "zone,n\n1,170\n12,3\n") == {
        "zone": ["01", "12", "03", "01", "12"],
        "n": [5, 0, 7, 170, 3],
    }


def test_codes_of_another_level_get_no_zeros(cells):
    assert cells("cnae,n\n0111301,1\n", "cnae,n\n47,2\n")["cnae"] == ["0111301", "47"]


def test_billions_are_no_footnote_and_doubtful_spellings_are_named(read, said):
    with pytest.raises(DataError, match="1,2 bi"):
        read("a;x\nk;1,2 bi\nl;3,5\nm;4,5\nn;5,5\n")
    assert "'(1)' was read as a negative" in said("a;x\nk;(1)\nl;350\n")
    assert "a spreadsheet rounded" in said("cnpj;x\n1,23457E+13;1\n1,23457E+13;2\n")


@pytest.mark.parametrize(
    "more",
    [
        {"@odata.nextLink": "x"},
        {"exceededTransferLimit": True},
        {"links": {"next": "x"}},
        {"links": [{"rel": "next", "href": "x"}]},
        {"page": 1, "pages": 6},
    ],
)
def test_one_page_of_an_answer_is_read_only_when_asked_for(read, more):
    rows = [{"a": 1}, {"a": 2}]
    with pytest.raises(DataError, match="one page of a longer answer"):
        read(json.dumps({"value": rows} | more))
    assert read(json.dumps({"value": rows} | more), records="value").rows == 2
    assert read(json.dumps({"value": rows, "next": None, "exceededTransferLimit": False})).rows == 2


@pytest.mark.parametrize("mark", ["-3.4028235e38", "-1.7976931348623157e308"])
def test_a_mapping_programs_mark_for_no_data_is_missing(cells, mark):
    assert cells(f"a,x\nk,{mark}\nl,1.5\nm,2.5\n")["x"] == [None, 1.5, 2.5]
