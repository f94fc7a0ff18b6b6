"""The bundled forecasts, from the publishers' files to the prepared table."""

import pandas as pd
import pytest

from igarape.data.prepare.apply import apply_steps
from igarape.data.reading.read import read_files
from igarape.data.reading.settings import ReadSettings
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study
from tests import stages
from tests.data.prepare.tables import cells, said
from tests.paths import CASES, PUBLIC_DATA, ROOT, needs_public_data


def prepared_from(name, *patterns, **options):
    study = load_study(ROOT / "studies" / f"{name}.yaml", Workspace(ROOT)).study
    files = [(file.name, file) for pattern in patterns for file in sorted(PUBLIC_DATA.glob(pattern))]
    table = read_files(files, study.source).table
    return table, apply_steps(table, study.prepare, lookup_tables={}, code={}, **options)


def test_inmet_hours_become_local_days(prepare):
    zips = [(file.name, file) for file in sorted((CASES / "inmet-hourly-to-daily").glob("*.zip"))]
    hours = read_files(zips, ReadSettings(member="*_A101_*")).table
    written = """
        - rename:
            DATA (YYYY-MM-DD): date
            Data: date
            HORA (UTC): hour
            Hora UTC: hour
            PRECIPITAÇÃO TOTAL, HORÁRIO (mm): rain
        - timestamp: {date: date, hour: hour, from_zone: UTC, to_zone: America/Manaus}
        - resample: {time: time, every: day, columns: {rain: sum}, min_coverage: 22}
        - derive: {wet: rain >= 1}
        - future: {time: time, column: wet, ahead: 1 day, into: tomorrow}
    """
    daily = prepare(hours, written).table
    assert (len(hours), hours["PRECIPITAÇÃO TOTAL, HORÁRIO (mm)"].isna().sum()) == (144, 42)
    assert cells(daily["time"].dt.day) == [28, 29, 30, 31, 1, 2, 3]
    assert cells(daily["rain"]) == [None, 6.0, None, 12.4, 0.0, None, None]
    assert cells(daily["tomorrow"]) == [1, None, 1, 0, None, None, None]


@needs_public_data
def test_manaus_rain_has_the_known_days():
    hours, prepared = prepared_from("manaus-rain", "inmet/*_A101_*-201?_*", "inmet/*_A101_*-2020_*")
    days = prepared.table
    assert len(hours) == 66_456
    assert hours["PRECIPITAÇÃO TOTAL, HORÁRIO (mm)"].sum() == pytest.approx(16_303.6)
    assert (len(days), days["rain"].count(), (days["today"] == "wet").sum()) == (2770, 2727, 1111)
    assert days["today"].count() == 2727


@needs_public_data
def test_a_fresh_inmet_file_ends_with_the_day_after_its_last_full_day():
    _, prepared = prepared_from("manaus-rain", "inmet/*_A101_*-2026_*", predicting=True, needed=["rain_mean_30_days"])
    assert prepared.table["forecast_for"].iloc[-1] == pd.Timestamp("2026-05-31")
    assert (prepared.unusable.iloc[-1], prepared.notes.iloc[-1]) == (False, "")


@needs_public_data
def test_grid_load_looks_within_each_subsystem():
    table = prepared_from("grid-load", "ons-load/CARGA_ENERGIA_2018.csv")[1].table
    north = table[table["subsystem"] == "N"]
    assert cells(north["load_tomorrow"]) == [*cells(north["load"])[1:], None]
    assert cells(north["load_6_days_ago"])[7:] == cells(north["load_tomorrow"])[:-7]


@needs_public_data
def test_deforestation_drops_2007_and_says_why():
    rows, prepared = prepared_from("amazon-deforestation", "prodes/by-municipality/*.csv")
    assert (len(rows), len(prepared.table), prepared.table["year"].min()) == (13_141, 12_368, 2008)
    assert "773 rows of 13,141: `year > 2007` does not hold. Reason: The rows of 2007" in said(prepared)
    assert set(prepared.table.loc[prepared.table["cleared_next_year"].isna(), "year"]) == {2023}


@pytest.mark.parametrize(("own", "weeks"), [({}, "epidemiological"), ({"weeks": "iso"}, "iso")])
def test_resample_counts_weeks_as_the_timestamp_did(own, weeks):
    steps = [
        {"timestamp": {"week": "code", "weeks": "epidemiological"}},
        {"resample": {"every": "week", "columns": {"y": "mean"}, **own}},
    ]
    assert stages.study_of("regression", target="y", time="day", prepare=steps).prepare[1].action.weeks == weeks
