"""Workbooks, JSON, Parquet, archives and the limits."""

import gzip
import io
import json
import zipfile
from datetime import date, time
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest
from pydantic import ValidationError

from igarape.core.errors import DataError
from igarape.data.reading.settings import ReadSettings

TABLE = {"a": [1, 2], "b": ["x", "y"]}
CSV = "a,b\n1,x\n2,y\n"
RECORDS = [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]


def workbook(merged=(), **sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for span in merged:
            sheet.merge_cells(span)
    book.save(content)
    return content.getvalue()


def archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, member in members.items():
            zipped.writestr(name, member)
    return content.getvalue()


def test_sheet_keeps_stored_numbers_apart_from_written_ones(cells):
    rows = [
        ["n", "code", "day", "hour"],
        [1.234, "007", date(2024, 2, 1), time(9)],
        ["1.200,5", 12, "31/01/2024", None],
    ]
    expected = {"n": [1.234, 1200.5], "code": ["007", "12"], "day": ["2024-02-01", "2024-01-31"]}
    assert cells(workbook(s=rows)) == expected | {"hour": ["09:00:00", None]}


def test_merged_cells(cells):
    rows = [
        [],
        [None, "Título"],
        [None, "UF", 2020, None, 2021],
        [None, None, "H", "M", "H"],
        [None, "AM", 1, 2, 5],
        [None, None, 3, 4, 6],
    ]
    content = workbook(["B2:D2", "B3:B4", "C3:D3", "B5:B6"], s=rows)
    assert cells(content) == {"UF": ["AM", "AM"], "2020 / H": [1, 3], "2020 / M": [2, 4], "2021 / H": [5, 6]}


def test_sheets(read, cells, said):
    content = workbook(
        notes=[["About"], ["Some words"]], small=[["a"], [5], [6]], large=[["a", "b"], [1, "x"], [2, "y"]]
    )
    assert cells(content) == TABLE
    assert "others hold tables too: 'small'." in said(content)
    assert cells(content, sheet="SMALL") == cells(content, sheet=2) == {"a": [5, 6]}
    assert cells(content, sheet=["small", "large"])["a"] == [5, 6, 1, 2]
    with pytest.raises(DataError, match="Did you mean 'large'"):
        read(content, sheet="larg")


def test_stray_cell_far_out_is_refused_before_it_fills_the_memory(read):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1000000"] = "a", 1
    book.save(content)
    with pytest.raises(DataError, match="memory"):
        read(content.getvalue(), limits={"memory": "8 GiB"})


@pytest.mark.parametrize(
    "document",
    [
        RECORDS,
        {"result": {"fields": [{"id": name, "type": "text"} for name in "abc"], "records": RECORDS}},
        [{"page": 1}, RECORDS],
        TABLE,
        {"a": {"0": 1, "1": 2}, "b": {"0": "x", "1": "y"}},
        {"columns": ["a", "b"], "index": [0, 1], "data": [[1, "x"], [2, "y"]]},
        [["a", "b"], [1, "x"], [2, "y"]],
    ],
)
def test_shapes_of_json(cells, document):
    assert cells(json.dumps(document, indent=1)) == TABLE


def test_json_lines_with_nested_and_absent_keys(cells):
    content = '{"a": 1.234, "p": {"x": "01"}, "l": [1]}\n\n{"a": "2,5", "id": 12345678901234567890}\n'
    expected = {"a": [1.234, 2.5], "p.x": ["01", None], "l": ["[1]", None], "id": [None, "12345678901234567890"]}
    assert cells(content) == expected


def test_two_lists_of_records(cells, said):
    content = json.dumps({"first": RECORDS, "second": [{"c": 1}, {"c": 2}]})
    assert "'records'" in said(content)
    assert cells(content, records="second") == {"c": [1, 2]}


def test_csv_whose_header_has_brackets_is_not_json(cells):
    assert cells("[a];[b]\n1;2\n") == {"[a]": [1], "[b]": [2]}


def test_parquet(cells):
    frame = pd.DataFrame({"c": pd.Categorical(["01", "02"]), "d": [Decimal("1.234")] * 2, "t": [date(2024, 1, 31)] * 2})
    content = frame.assign(i=pd.array([1, None], "Int8")).set_axis([5, 3]).to_parquet()
    assert cells(content) == {"c": ["01", "02"], "d": [1.234] * 2, "t": ["2024-01-31"] * 2, "i": [1, None]}
    assert cells(content, columns="c") == {"c": ["01", "02"]}
    assert len(cells(pd.DataFrame({"n": range(5000)}).to_parquet(), sample=10)["n"]) == 10


def test_archives(cells):
    assert cells(gzip.compress(CSV.encode())) == TABLE
    assert cells(archive({"d/t.csv": CSV, "README.txt": "words", "__MACOSX/d/._t.csv": "x"})) == TABLE
    assert cells(archive({"t.xlsx": workbook(s=[["a", "b"], [1, "x"], [2, "y"]])})) == TABLE
    assert cells(archive({"1.csv": CSV, "x/2.CSV": CSV, "3.txt": "z\n1"}), member="*.csv")["a"] == [1, 2, 1, 2]
    assert cells(CSV, member="*_A101_*") == TABLE


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (archive({"1.csv": CSV, "2.csv": CSV}), {}, "'member'"),
        (archive({"1.csv": CSV}), {"member": "2*"}, r"no file that matches '2\*'.*'1.csv'"),
        (archive({"1.csv": CSV})[:-30], {}, "cut short"),
        (gzip.compress(CSV.encode())[:-10], {}, "cut short"),
        (archive({"1.csv": CSV * 1000}), {"limits": {"unpacked": "1 KB"}}, "limits.unpacked"),
        (gzip.compress(CSV.encode() * 1000), {"limits": {"unpacked": "1 KB"}}, "limits.unpacked"),
        (workbook(s=[["a"], [1]]), {"limits": {"unpacked": "1 KB"}}, "limits.unpacked"),
        (b"\xd0\xcf\x11\xe0 cut", {}, "damaged"),
        (pd.DataFrame(TABLE).to_parquet()[:-9], {}, "damaged"),
        (CSV, {"limits": {"columns": 1}}, "2 columns, and the limit is 1"),
        (json.dumps(RECORDS), {"limits": {"columns": 1}}, "limits.columns"),
        ("[" * 30 + "]" * 30, {}, "limits.nesting"),
        ("[" * 100_000, {}, "limits.nesting"),
        ('[{"a": 1},\n{"a": 2},]', {}, "line 2: this is not valid JSON"),
        ('[{"a": 1, "a": 2}]', {}, "two values for 'a'"),
        ("[]", {}, "no records"),
        ("[1, 2]", {}, "record 1"),
        (CSV * 1000, {"limits": {"memory": "10 KB"}}, r"would take about .* KiB.*'columns: .*'sample: 0\.\d+'"),
    ],
    ids=range(18),
)
def test_refusals(read, content, settings, message):
    with pytest.raises(DataError, match=message):
        read(content, **settings)


def test_settings_survive_being_stored():
    written = {"separator": "tab", "header": "4-5", "missing": [-9999, None], "above": "UF:", "sheet": 2, "sample": 10}
    settings = ReadSettings(**written, thousands="none", types={2015: "int"}, limits={"download": "1 MB"})
    assert (settings.separator, settings.header, settings.missing) == ("\t", [4, 5], ["-9999", "null"])
    assert ReadSettings.model_validate(settings.model_dump(mode="json")) == settings


@pytest.mark.parametrize(
    "wrong",
    [
        {"encoding": "ansi8"},
        {"separator": ";;"},
        {"types": {"a": "nmber"}},
        {"decimal": ",", "thousands": ","},
        {"sample": 1.5},
    ],
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(ValidationError):
        ReadSettings(**wrong)
