"""The fast path sees whatever lies deep in a file, and agrees with the row-by-row reader."""

import pandas as pd
import pytest

from igarape.core.errors import DataError
from igarape.data.reading import bulk, delimited

ROWS, DEEP = 6000, 3000


@pytest.fixture(autouse=True)
def small_slabs(monkeypatch):
    monkeypatch.setattr(delimited, "BULK_FROM", 0)
    monkeypatch.setattr(bulk, "SLAB", 20_000)
    monkeypatch.setattr(bulk, "_TAIL", 10_000)


def long_file(deep=None, closing=""):
    lines = [f"r{row % 7};{row};{row % 90},25" for row in range(ROWS)]
    lines[DEEP] = lines[DEEP] if deep is None else deep
    return "\r\n".join(["Title", "name;code;value", *lines, closing])


@pytest.mark.parametrize(
    ("deep", "row"),
    [
        ("São;1;2", ["São", 1, 2]),
        ("x;007;2", ["x", "007", 2]),
        ("x;1,5;2", ["x", 1.5, 2]),
        ("x;1;1.234,5", ["x", 1, 1234.5]),
        ("x;1;1.234", ["x", 1, 1234]),
        ("NA;NA;NA", ["NA", None, None]),
        ("x;;-", ["x", None, None]),
        ("x;1;-9999", ["x", 1, None]),
        ("x;1;inf", ["x", 1, None]),
        ('"a;\nb";1;2', ["a;\nb", 1, 2]),
        ('"open;1;2', ['"open', 1, 2]),
        ("\r\n;;\r\nx;1;2", ["x", 1, 2]),
        ("name;code;value\r\nx;1;2", ["x", 1, 2]),
    ],
)
def test_surprise_deep_in_the_file(cells, deep, row):
    table = cells(long_file(deep).encode("cp1252"))
    assert [column[DEEP] for column in table.values()] == row
    assert len(table["name"]) == ROWS


@pytest.mark.parametrize("deep", ["x;1", "x;1;2;3", "x;1;abc", "x;1;2.5"])
def test_fault_deep_in_the_file_is_given_its_line(read, deep):
    with pytest.raises(DataError, match=f"line {DEEP + 3}"):
        read(long_file(deep))


@pytest.mark.parametrize("settings", [{}, {"sample": 100}, {"sample": 0.1}, {"columns": ["VALUE", "code"]}])
def test_both_paths_agree(read, monkeypatch, settings):
    content = long_file(closing="Total;;9\r\n\r\nFonte: IBGE\r\n")
    with monkeypatch.context() as patch:
        patch.delattr(delimited, "read_body")
        fast = read(content, **settings)
    monkeypatch.setattr(delimited, "BULK_FROM", 10**9)
    slow = read(content, **settings)
    pd.testing.assert_frame_equal(fast.table, slow.table)
    assert (fast.findings, fast.inferred_schema) == (slow.findings, slow.inferred_schema)


def test_sample_is_spread_over_every_file_and_fits_where_the_whole_does_not(read):
    limits = {"memory": "100 KB"}
    with pytest.raises(DataError, match="sample"):
        read(long_file(), limits=limits)
    reading = read(long_file(), long_file(), sample=400, limits=limits)
    assert len(reading.table) == 400
    assert all(150 < rows < 250 for _, rows in reading.parts)
    assert reading.table["code"].mean() == pytest.approx(ROWS / 2, rel=0.1)
    assert "sample of 400 rows" in str(reading.findings[-1])


def test_many_moments_are_read_by_day_and_by_time(read):
    timestamps = pd.Series(pd.date_range("2024-01-01", periods=ROWS, freq="97min", unit="us")).mask(
        lambda series: series.index == 5
    )
    lines = ["n;when", *(f"1;{when}" for when in timestamps.dt.strftime("%d/%m/%Y %H:%M").fillna(""))]
    pd.testing.assert_series_equal(read("\n".join(lines)).table["when"], timestamps.rename("when"))
    with pytest.raises(DataError, match="25:00"):
        read("\n".join([*lines, "1;01/01/2024 25:00"]))
