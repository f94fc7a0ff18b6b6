"""Codes that look like numbers, times with an offset, years of two digits, and formulas that failed."""

from datetime import datetime, timedelta, timezone

import openpyxl
import pandas as pd
import pytest

from igarape.core.errors import DataError
from igarape.data.export import write_table
from igarape.data.reading.offsets import on_shared_clock, share_a_clock
from igarape.data.reading.read import conform
from igarape.study.yaml_text import parse_yaml
from tests.paths import CASES


def column(name, written):
    return "\n".join([f"{name};n", *(f"{cell};1" for cell in written)]) + "\n"


def test_dotted_codes_case(cells):
    assert set(cells(CASES / "dotted-codes" / "codes.csv")["cnae"]) == {"01.1", "01.10", "01.11", "47.10"}
    kinds = cells(CASES / "dotted-codes" / "kinds-of-code.csv")
    assert [kinds[name][1] for name in kinds] == [
        *("01.12", "2E05", "1.10", "+5592991234568", "2023.10"),
        *("2024-01-31 23:30:00", 2.5),
    ]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("v", ["01.10", "47.11"]),
        ("v", ["1", "1.1", "1.2", "1.10"]),
        ("v", ["1234", "12E3", "5678"]),
        ("v", [f"{year}.{month}" for year in range(1960, 2024) for month in range(1, 13)]),
        ("cnae", ["47.10", "47.11"]),
        ("diag_1", ["250.0", "250.00", "250.01"]),
    ],
)
def test_codes_keep_their_spelling(cells, said, name, written):
    assert cells(column(name, written))[name] == written
    assert "read as codes" in said(column(name, written))
    assert cells(column(name, written), types={name: "number"})[name] == [float(cell) for cell in written]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("v", ["1.10", "2.25"]),
        ("v", ["2.5", "2.50", "3.75"]),
        ("v", ["1.1", "1.10", "0.75"]),
        ("v", ["1.1", "1.10", "-2.3"]),
        ("v", ["3", "3.0", "10", "10.0"]),
        ("v", ["1E10", "2.5E10"]),
        ("v", ["1e3", "1e4"]),
        ("v", ["1E+10", "2E-05"]),
        ("v", ["+5", "+12"]),
        ("v", [f"{tenths / 10:04.1f}" for tenths in range(50, 300)]),
        ("preco", ["1.1", "1.10"]),
        ("temp", ["09.5", "10.2"]),
        ("codigo", ["12.0", "13.0"]),
    ],
)
def test_plain_quantities_stay_numbers(cells, name, written):
    assert cells(column(name, written))[name] == [float(cell) for cell in written]


def test_codes_stay_codes_in_other_files(read, cells, tmp_path):
    stacked = read(column("v", ["2023.1"]), column("v", ["2023.10"]))
    assert cells(column("v", ["2024.10"]), inferred_schema=stacked.inferred_schema)["v"] == ["2024.10"]
    with pytest.raises(DataError, match="stored as numbers"):
        conform(pd.DataFrame({"v": [2023.1]}), stacked.inferred_schema)
    write_table(stacked.table, tmp_path / "codes.xlsx")
    assert cells(tmp_path / "codes.xlsx")["v"] == ["2023.1", "2023.10"]
    assert parse_yaml("[01.10, 0.10]", "study") == ["01.10", 0.1]


def test_failed_formulas_are_missing_and_named(cells, said, tmp_path):
    book = openpyxl.Workbook()
    for row in (["town", "rate"], ["Tefé", 1.5], ["#N/A", "#DIV/0!"], ["Coari", "#DIV/0!"], ["Borba", 2.5]):
        book.active.append([*row, "n" if row[0] == "town" else 1])
    book.save(file := tmp_path / "rates.xlsx")
    assert cells(file) == {"town": ["Tefé", None, "Coari", "Borba"], "rate": [1.5, None, None, 2.5], "n": [1] * 4}
    assert "'#DIV/0!' in 2 cells, in 'town', 'rate'. The first is in sheet row 3" in said(file)


LOCAL, SUMMER = ["2024-03-01T19:00:00-03:00"], ["2018-01-10 19:00-02:00", "2018-06-10 19:00-03:00"]


@pytest.mark.parametrize(
    ("trained", "settings", "new", "hours"),
    [
        (LOCAL, {}, "2024-04-15 19:00", (19, 19)),
        (LOCAL, {}, "2024-04-15T19:00-03:00", (19, 19)),
        (LOCAL, {}, "2024-04-15T22:00Z", (19, 19)),
        (LOCAL, {}, "15/04/2024 18:00-0400", (19, 19)),
        (LOCAL, {"utc": True}, "2024-04-15 19:00", (22, 22)),
        (LOCAL, {"types": {"t": "%Y-%m-%dT%H:%M:%S%z"}}, "2024-04-15T22:00:00Z", (19, 19)),
        (["2024-03-01 19:00"], {}, "2024-04-15T19:00-03:00", (19, 19)),
        (["2024-03-01T22:00Z"], {}, "2024-04-15T19:00-03:00", (22, 22)),
        (SUMMER, {}, "2019-01-10 19:00-02:00", (19, 19)),
    ],
)
def test_times_keep_the_clock_of_training(read, trained, settings, new, hours):
    training = read(column("t", trained), **settings)
    later = read(column("t", [new]), inferred_schema=training.inferred_schema, **settings)
    assert (*set(training.table["t"].dt.hour), *later.table["t"].dt.hour) == hours


@pytest.mark.parametrize(
    "given",
    [
        pd.to_datetime(["2024-04-15 19:00"]),
        pd.to_datetime(["2024-04-15 19:00"]).tz_localize("America/Sao_Paulo"),
        pd.to_datetime(["2024-04-15 22:00"], utc=True),
        pd.Series([datetime(2024, 4, 16, tzinfo=timezone(timedelta(hours=2)))], dtype=object),
    ],
)
def test_frames_keep_the_clock_of_training(read, given):
    inferred_schema = read(column("t", LOCAL)).inferred_schema
    assert conform(pd.DataFrame({"t": given}), inferred_schema)["t"].tolist() == [pd.Timestamp("2024-04-15 19:00")]


def test_a_model_that_was_trained_in_utc_still_gets_utc(cells):
    inferred_schema = {"columns": {"t": {"type": "date"}}}
    assert cells(column("t", LOCAL), inferred_schema=inferred_schema)["t"] == ["2024-03-01 22:00:00"]


def test_sources_share_a_clock(read, cells):
    in_utc, local = read(column("t", ["2024-03-01T22:00Z"])), read(column("t", LOCAL))
    (shifts, none), _ = share_a_clock([in_utc.inferred_schema, local.inferred_schema])
    assert not none and on_shared_clock(in_utc.table, shifts)["t"][0] == local.table["t"][0] == pd.Timestamp(
        "2024-03-01 19:00"
    )
    assert cells(column("t", ["2024-03-02 22:00"]), inferred_schema=in_utc.inferred_schema)["t"] == [
        "2024-03-02 19:00:00"
    ]


@pytest.mark.parametrize(
    "years",
    [range(1950, 2021), range(2020, 1949, -1), range(1890, 2021), [*range(1960, 1975)] * 2, [1985, 1945, 2004, 1962]],
    ids=["rising", "falling", "over a century", "two series", "unsorted"],
)
@pytest.mark.parametrize("types", [{}, {"d": "%d/%m/%y"}])
def test_a_series_does_not_jump_a_century(read, years, types):
    reading = read(column("d", [f"15/03/{year % 100:02}" for year in years]), types=types)
    assert reading.table["d"].tolist() == [pd.Timestamp(year, 3, 15) for year in years]
    assert f"read as {min(years)} to {max(years)}" in str(reading.findings[0])


def test_the_century_carries_over_to_new_files(read, cells):
    inferred_schema = read(column("d", [f"15/03/{year % 100:02}" for year in range(1950, 2021)])).inferred_schema
    assert cells(column("d", ["15/03/55", "15/03/25"]), inferred_schema=inferred_schema)["d"] == [
        "1955-03-15",
        "2025-03-15",
    ]
    assert cells(column("d", ["15/03/24", "15/03/55"]))["d"] == ["2024-03-15", "2055-03-15"]
