import pandas as pd
import pytest

from igarape.core.errors import DataError
from igarape.data.prepare.apply import apply_steps
from igarape.data.reading.read import read_files
from igarape.data.reading.settings import ReadSettings
from tests.data.prepare.tables import cells, days, said
from tests.ml.supervised.studies import study_of

STAMP = "- timestamp: {date: d, hour: h}"


@pytest.mark.parametrize(
    ("hours", "expected"),
    [
        (["0000 UTC", "2300 UTC", "05:00"], ["00:00", "23:00", "05:00"]),
        (["18.00.00", "7h30", "9h", "18:30:15"], ["18:00", "07:30", "09:00", "18:30:15"]),
        (["12:15 AM", "12:15 pm", "1 PM"], ["00:15", "12:15", "13:00"]),
        ([0, 9, 23], ["00:00", "09:00", "23:00"]),
        ([0.0, 15.0, 100.0, 2330.0], ["00:00", "00:15", "01:00", "23:30"]),
        (days("1899-12-31 06:45"), ["06:45"]),
    ],
)
def test_hours_are_read_as_publishers_spell_them(prepare, hours, expected):
    table = prepare({"d": pd.Timestamp("2020-01-31"), "h": hours}, STAMP).table
    assert cells(table["time"]) == [pd.Timestamp(f"2020-01-31 {hour}") for hour in expected]


@pytest.mark.parametrize(("trained", "expected"), [([15, 1830], "00:15"), ([15, 18], "15:00")])
def test_a_new_files_hours_are_read_as_trainings_were(prepare, trained, expected):
    facts = prepare({"d": "2020-01-31", "h": trained}, STAMP).facts
    new = prepare({"d": "2020-02-01", "h": [0, 15]}, STAMP, predicting=True, facts=facts)
    assert cells(new.table["time"])[1] == pd.Timestamp(f"2020-02-01 {expected}")
    assert [finding.code for finding in new.findings] == ["packed-hours"] * (expected == "00:15")


def test_hour_24_ends_the_day_and_a_blank_stays_blank(prepare):
    table = prepare({"d": ["2020-01-31", "2020-01-31", None], "h": [24, None, 1]}, STAMP).table
    assert cells(table["time"]) == [pd.Timestamp("2020-02-01"), None, None]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"d": ["2020-01-01"], "h": ["25:00"]}, "'25:00'"),
        ({"d": ["2020-01-01"], "h": [1875]}, "'1875'"),
        ({"d": ["2020-01-01"], "h": [18.3]}, "18:30 or 18:18"),
        ({"d": ["01/02/2020"], "h": [1]}, "'01/02/2020'.* not plainly one date"),
    ],
)
def test_what_cannot_be_read_for_sure_stops(prepare, table, message):
    with pytest.raises(DataError, match=message):
        prepare(table, STAMP)


@pytest.mark.parametrize("zone", ["America/Manaus", "UTC-4", "'-04:00'"])
def test_the_result_is_on_the_local_clock(prepare, zone):
    written = f"- timestamp: {{date: d, hour: h, from_zone: UTC, to_zone: {zone}, into: d}}"
    assert cells(prepare({"d": days("2019-01-01"), "h": ["0100 UTC"]}, written).table["d"]) == [
        pd.Timestamp("2018-12-31 21:00")
    ]


def test_hours_with_an_offset_run_through_the_end_of_summer_time(steps, tmp_path):
    hours = pd.date_range("2018-02-17 20:00", periods=8, freq="h", tz="America/Sao_Paulo")
    (file := tmp_path / "hours.csv").write_text("t,x\n" + "".join(f"{hour.isoformat()},1\n" for hour in hours))
    table = read_files([(file.name, file)], ReadSettings()).table
    assert table["t"].dt.hour.tolist() == [20, 21, 22, 23, 23, 0, 1, 2]
    lagged = apply_steps(table, steps("- lag: {time: t, columns: x, back: 1 hour}"), lookup_tables={}, code={}).table
    assert lagged["x_1_hour_ago"].count() == 7


@pytest.mark.parametrize(("zone", "utc"), [("UTC", True), ("America/Manaus", False)])
def test_a_step_that_converts_from_utc_is_given_utc(zone, utc):
    step = {"timestamp": {"date": "t", "from_zone": zone, "to_zone": "America/Belem"}}
    assert study_of("regression", prepare=[step]).sources()["source"].utc is utc


def test_an_hour_that_the_clocks_skipped_is_unknown(prepare):
    written = "- timestamp: {date: d, from_zone: America/Sao_Paulo, to_zone: UTC}"
    prepared = prepare({"d": days("2018-11-04 00:30", "2018-11-04 01:00")}, written)
    assert cells(prepared.table["time"]) == [None, pd.Timestamp("2018-11-04 03:00")]
    assert "unknown in 1 row" in said(prepared)


def test_the_hour_that_the_clocks_repeat_is_no_duplicate(prepare):
    hours = pd.DataFrame({"t": pd.date_range("2018-02-17 02:00", periods=49, freq="h"), "rain": 1})
    written = """
        - timestamp: {date: t, from_zone: UTC, to_zone: America/Sao_Paulo}
        - resample: {time: time, every: day, columns: {rain: sum}, min_coverage: 22}
    """
    assert cells(prepare(hours, written).table["rain"]) == [25, 24]


def test_months_may_be_named_in_english_or_portuguese(prepare):
    months = ["JAN", "fev.", "Março", "april", "MAI", "6", "ago", "Sept", "out", "Dezembro", None]
    table = prepare({"y": 1950.0, "m": months}, "- timestamp: {year: y, month: m}").table
    assert cells(table["time"].dt.month) == [1, 2, 3, 4, 5, 6, 8, 9, 10, 12, None]


def test_an_impossible_day_stops(prepare):
    with pytest.raises(DataError, match="no date 2023-02-29"):
        prepare({"y": [2024, 2023], "m": 2, "d": 29}, "- timestamp: {year: y, month: m, day: d}")


def test_calendar_parts(prepare):
    written = "- calendar: {time: t, parts: [year, quarter, month, week, day, day_of_year, weekday, weekend, hour]}"
    table = prepare({"t": days("2024-03-03 18:00", None)}, written).table.drop(columns="t")
    assert table.iloc[0].tolist() == [2024, 1, 3, 9, 3, 63, 7, 1, 18]
    assert table.iloc[1].isna().all()


def test_the_season_and_the_clock_are_circles(prepare):
    moments = days("2023-12-31 18:00", "2024-01-01 00:00", "2024-07-02 12:00")
    table = prepare({"t": moments}, "- calendar: {time: t, parts: [season, clock]}").table
    assert cells(table["t_season_cos"]) == pytest.approx([1, 1, -1], abs=1e-3)
    assert cells(table["t_clock_sin"]) == pytest.approx([-1, 0, 0])


def test_october_is_not_january_and_seconds_keep_their_place(prepare):
    made = prepare({"d": [2020.01, 2020.10], "h": [1500, 153000]}, "- timestamp: {date: d, hour: h}").table["time"]
    assert made.astype(str).tolist() == ["2020-01-01 00:15:00", "2020-10-01 15:30:00"]


def test_weeks_keep_their_system_under_a_new_name(prepare):
    written = (
        "[{timestamp: {week: w, weeks: epidemiological}}, {rename: {time: t}}, {calendar: {time: t, parts: week}}]"
    )
    assert prepare({"w": [202101]}, written).table["t_week"].tolist() == [1]


def test_a_fraction_of_a_year_is_no_month_and_hours_in_text_are_not_padded(prepare):
    with pytest.raises(DataError, match=r"2020\.083"):
        prepare({"d": [2020.083, 2020.042]}, "- timestamp: {date: d}")
    made = prepare({"d": ["2020-01-01"] * 2, "h": ["0915", "183000"]}, "- timestamp: {date: d, hour: h}").table["time"]
    assert made.dt.strftime("%H:%M").tolist() == ["09:15", "18:30"]
