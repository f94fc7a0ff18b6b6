"""The reading side of the small cases with known right results."""

import pandas as pd
import pytest

from igarape.core.errors import DataError
from igarape.core.names import require_column
from tests.paths import CASES


def test_na_and_none_are_categories(read):
    treatments = read(CASES / "na-as-category/train.csv").table["tratamento"]
    assert treatments.value_counts().to_dict() == {"None": 10, "NA": 10, "Cloro": 10}
    assert treatments.isna().sum() == 3


def test_leading_zeros_survive_training_and_predict(read, cells):
    training = read(CASES / "leading-zero-codes/train.csv")
    assert set(training.table["unidade"]) == {"0012", "012", "12"}
    new = read(CASES / "leading-zero-codes/predict.csv", inferred_schema=training.inferred_schema, as_spelt=True)
    assert new.table["unidade"].tolist() == ["012", "12", "0012", "0012", "012"]
    assert new.spelt.iloc[0].tolist() == ["012", "01001000"]
    assert cells("unidade\n12\n", inferred_schema=training.inferred_schema) == {"unidade": ["12"]}


@pytest.mark.parametrize("settings", [{}, {"decimal": ",", "thousands": "."}])
def test_brazilian_numbers(read, settings):
    sums = read(CASES / "decimal-comma-thousands/dados.csv", **settings).table.sum(numeric_only=True)
    assert sums.to_dict() == pytest.approx({"populacao": 61731, "area_km2": 11251.05, "saldo": -192.25})


def test_ambiguous_numbers_stop(read):
    file = CASES / "decimal-comma-thousands/ambiguous.csv"
    with pytest.raises(DataError, match=r"ambiguous\.csv: column 'valor'.*line 2.*decimal"):
        read(file)
    assert read(file, thousands=".").table["valor"].sum() == 20610
    assert read(file, decimal=".").table["valor"].sum() == pytest.approx(20.61)


def test_day_first_carries_over(read):
    inferred_schema = read(CASES / "day-month-swap/train.csv").inferred_schema
    assert read(CASES / "day-month-swap/predict.csv", inferred_schema=inferred_schema).table[
        "data"
    ].dt.month.tolist() == [
        2,
        1,
        4,
        11,
        6,
    ]
    for known in (None, inferred_schema):
        with pytest.raises(DataError, match=r"impossible\.csv.*row 3 .*02/13/2024.*row 4 .*31/02/2024"):
            read(CASES / "day-month-swap/impossible.csv", inferred_schema=known)


def test_neither_of_two_columns_keeps_their_shared_name(read):
    reading = read(CASES / "duplicate-headers/same_name_twice.csv")
    assert "Columns 2, 3 share the name 'valor'" in str(reading.findings[0])
    assert reading.table.sum(numeric_only=True).to_dict() == {"valor (column 2)": 15, "valor (column 3)": 1500}
    with pytest.raises(DataError):
        require_column("valor", reading.table.columns, "target")


def test_repeated_header_is_dropped_and_named(read):
    reading = read(CASES / "duplicate-headers/header_repeated.csv")
    assert reading.table["valor"].tolist() == [1, 2, 3, 4, 5, 6]
    assert "line 5" in str(reading.findings[0])


def test_sidra_reply(cells, said):
    file = CASES / "sidra-marks/reply.json"
    table = cells(file)
    assert table["Valor"] == [1200, 0, 0, None, None, None, 1.25, 48.75]
    assert table["Município (Código)"][0] == "1302603"
    assert "'X' in 1 cell, '..' in 1 cell, '...' in 1 cell" in said(file)


def test_inmet_zips_of_two_layouts(read):
    zips = [CASES / "inmet-hourly-to-daily" / name for name in ("2018.zip", "2019.zip")]
    reading = read(*zips, member="*_A101_*")
    day, hour, rain, _ = (cells for _, cells in reading.table.items())
    assert (len(rain), rain.isna().sum(), rain.min()) == (144, 42, 0)
    assert (day.min(), day.max()) == (pd.Timestamp("2018-12-29"), pd.Timestamp("2019-01-03"))
    assert (hour.iloc[0], hour.iloc[-1]) == ("00:00", "2300 UTC")
    assert [rows for _, rows in reading.parts] == [72, 72]


def test_header_alone_is_an_empty_table(read):
    table = read(CASES / "validation-passes-on-nothing/header_only.csv").table
    assert (len(table), list(table)) == (0, ["data", "umidade"])
