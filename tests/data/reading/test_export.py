"""What users wrote stays as it was, and stays text, in the files that are written."""

import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

from igarape.core.errors import DataError, StudyError
from igarape.data.export import write_table

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1+1", "\t=1+1", "-A1"]
HARMLESS = ["-2,5", "-1.200,25", "+3", "-1e-5", "-R$ 2,00", "-", "007", "São, João", "a;b", 'a "b"']


def csv_rows(frame, tmp_path):
    write_table(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("kind", ["str", "object", "category"])
def test_csv_defuses_formulas_and_nothing_else(tmp_path, kind):
    frame = pd.DataFrame({"=h": pd.Series([*FORMULAS, *HARMLESS, None], dtype=kind), "n": -2.5})
    rows = csv_rows(frame, tmp_path)
    assert all(row[0].startswith("'") for row in rows[: len(FORMULAS) + 1])
    assert [row[0] for row in rows[len(FORMULAS) + 1 :]] == [*HARMLESS, ""]
    assert {row[1] for row in rows[1:]} == {"-2.5"}


def test_formula_after_a_semicolon_is_defused_for_spreadsheets_that_split_there(tmp_path):
    assert csv_rows(pd.DataFrame({"a": ["x;=1+1"]}), tmp_path)[1] == ["x;'=1+1"]


def test_only_accents_bring_a_byte_order_mark(tmp_path):
    for word, marked in (("São", True), ("Sao", False)):
        write_table(pd.DataFrame({"a": [word]}), tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf") == marked


def test_xlsx_cells_keep_their_types(tmp_path):
    frame = pd.DataFrame(
        {"=h": ["=1+1", "007"], "n": [-2.5, None], "d": pd.to_datetime(["2024-01-31", None]), "b": True}
    )
    write_table(frame, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [[cell.data_type for cell in row] for row in sheet.rows][:2] == [list("ssss"), list("sndb")]
    assert list(sheet.values)[1:] == [("=1+1", -2.5, pd.Timestamp("2024-01-31"), True), ("007", None, None, True)]


def test_xlsx_makes_numbers_of_columns_spelt_as_numbers(tmp_path):
    frame = pd.DataFrame({"a": ["-2,5", "1.200"], "b": ["-3", None], "code": ["012", "12"], "doubt": ["1.234", "2"]})
    write_table(frame, tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows[1:] == [(-2.5, -3, "012", "1.234"), (1200, None, "12", "2")]


@pytest.mark.parametrize("ending", [".csv", ".XLSX", ".parquet"])
def test_reading_back_gives_the_table(read, tmp_path, ending):
    table = read("código;n;dia;ok\n007;-2,5;31/01/2024;true\n012;;;false\n").table
    write_table(table, tmp_path / f"new/out{ending}")
    pd.testing.assert_frame_equal(read(tmp_path / f"new/out{ending}").table, table)


def test_parquet_takes_repeated_names(tmp_path):
    write_table(pd.DataFrame([[1, 2]], columns=["a", "a"]), tmp_path / "out.parquet")
    assert list(pd.read_parquet(tmp_path / "out.parquet")) == ["a (column 1)", "a (column 2)"]


def test_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(DataError, match="too long"):
        write_table(pd.DataFrame({"a": ["x" * 40_000]}), tmp_path / "out.xlsx")
    with pytest.raises(StudyError, match=r"\.csv"):
        write_table(pd.DataFrame(), tmp_path / "out.txt")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.xlsx", "old")]


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((1_048_576, 1), "the limits are 1,048,575 and 16,384"),
        ((1, 16_385), "16,385 columns"),
        ((1_000_000, 51), "51,000,000 cells, and the limit is 50,000,000. Write .csv"),
    ],
)
def test_a_table_too_large_for_a_sheet_is_refused(tmp_path, shape, message):
    with pytest.raises(DataError, match=message):
        write_table(pd.DataFrame(np.broadcast_to(1.0, shape), copy=False), tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_a_sheet_is_refused_without_the_memory_to_write_it(tmp_path, monkeypatch):
    monkeypatch.setattr("igarape.data.reading.capacity.free_memory", lambda: 10_240)
    with pytest.raises(DataError, match=r"1,000 rows by 1 columns take about 48\.8 KiB .* 10\.0 KiB is free"):
        write_table(pd.DataFrame({"a": ["1,5"] * 1000}), tmp_path / "out.xlsx")


def test_negative_numbers_stay_numbers_beside_zeros_and_marks(read, tmp_path):
    write_table(read("k;n\na;-0.0\nb;-1.04\nc;NA\nd;-\ne; \nf;-0.13\n", as_spelt=True).spelt, tmp_path / "out.xlsx")
    cells = [row[1] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.values]
    assert cells == ["n", 0, -1.04, "NA", "-", " ", -0.13]


def test_csv_is_as_pandas_writes_it_however_many_blocks_it_takes(tmp_path, monkeypatch):
    monkeypatch.setattr("igarape.core.arrays.BLOCK_CELLS", 50)
    frame = pd.DataFrame(
        {
            'a "b", c': pd.array(["x,y", 'say "no"', "two\nlines", None, "", "plain"], "str"),
            "number": [1e-5, np.nan, 57, 1e16, np.inf, 0.1 + 0.2],
            "whole": pd.array([1, None, 3, 4, 5, -6]),
            "truth": [True, False] * 3,
            "time": pd.to_datetime(["2020-01-01 00:00"] * 4 + [None, "2020-01-01 10:30"]),
        }
    )
    for each in (frame, frame[["number"]], frame[:0]):
        write_table(each, tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_bytes().decode() == each.to_csv(index=False, lineterminator="\r\n")


def test_codes_with_a_gap_gain_no_decimal_point(tmp_path):
    write_table(pd.DataFrame({"code": [1302603, None], "n": [1, 2]}), file := tmp_path / "a.csv")
    assert file.read_text().split() == ["code,n", "1302603,1", ",2"]
