"""Series as they come: their periods, seasons, gaps and impossible readings."""

import numpy as np
import pandas as pd
import pytest

from igarape.core.errors import DataError, StudyError
from igarape.data.prepare.weeks import week_of
from igarape.kinds.forecast.problems import history_of
from tests.kinds.forecast.studies import forecast, in_use, run, series, study_of, walks
from tests.paths import CASES


@pytest.mark.parametrize(
    ("frequency", "season", "said"),
    [
        ("30min", 48, "30 minutes, and the forecast covers 6 periods. Seasons: daily (48"),
        ("h", 24, "1 hour, and the forecast covers 6 periods. Seasons: daily (24"),
        ("D", 7, "1 day, and the forecast covers 6 periods. Seasons: weekly (7 periods)."),
        ("B", 5, "1 business day (5 a week), and the forecast covers 6 periods. Seasons: weekly (5 periods)."),
        ("bh", 8, "1 hour (40 a week), and the forecast covers 6 periods. Seasons: daily (8"),
        ("W-SUN", 52, "1 week, and the forecast covers 6 periods. Seasons: yearly (52 periods)."),
        ("ME", 12, "1 month, and the forecast covers 6 periods. Seasons: yearly (12 periods)."),
        ("QS-FEB", 4, "3 months, and the forecast covers 6 periods. Seasons: yearly (4 periods)."),
        ("QE", 4, "3 months"),
        ("YS-JUL", 1, "1 year, and the forecast covers 6 periods. Seasons: none was found."),
    ],
)
def test_the_periods_and_seasons_are_found_stated_and_continued(frequency, season, said):
    whole = series(6 * season + 106, frequency, season, start="1990-01-01", noise=0.5)
    known = whole[:-6].sample(frac=1, random_state=0)
    made = forecast(known)
    assert made["date"].tolist() == whole["date"][-6:].tolist() and set(made["origin"]) == {known["date"].max()}
    assert made["prediction"].to_numpy() == pytest.approx(whole["y"][-6:], abs=2.5)
    assert said in run(known).findings["periods"]


def test_noise_has_no_season():
    for frequency in ("D", "MS", "W"):
        assert in_use(series(300, frequency, 1)).problem.seasons == ()


def test_years_and_epidemiological_weeks_go_on_as_they_are_written():
    assert forecast(series(30).assign(date=range(1990, 2020)), horizon="2 years")["date"].tolist() == [2020, 2021]
    weekly = series(150, "W-SUN", 52, start="2018-02-04")
    year, week = week_of(weekly["date"], "epidemiological")
    coded = weekly.assign(date=year * 100 + week)
    assert coded["date"].iloc[-1] == 202051
    assert forecast(coded, horizon="3 weeks")["date"].tolist() == [202052, 202053, 202101]


def test_business_days_forecast_monday_from_friday():
    prices = pd.read_csv(CASES / "business-days" / "price.csv", parse_dates=["date"])
    made = forecast(prices, target="price", horizon="1 week", models="auto")
    assert made["date"].tolist() == list(pd.bdate_range("2024-07-01", "2024-07-05"))
    assert made["prediction"][0] == pytest.approx(232.75, abs=2) and set(made["note"]) == {""}
    assert "gaps" not in run(prices, target="price").findings


def test_business_days_skip_the_holidays_that_have_had_no_row():
    days = series(820, "B", 5, start="2021-01-04")
    carnivals = pd.to_datetime(["2021-02-15", "2021-02-16", "2022-02-28", "2022-03-01", "2023-02-20", "2023-02-21"])
    days = days[~days["date"].isin(carnivals) & (days["date"] <= "2024-02-09")]
    assert forecast(days, horizon=1, holidays="br")["date"].tolist() == [pd.Timestamp("2024-02-14")]


def test_gaps_are_gaps():
    whole = series(600, "D", 7, noise=0.5)
    holed = whole[:-6].drop(index=[*range(300, 380), *range(5, 590, 11)])
    assert forecast(holed)["prediction"].to_numpy() == pytest.approx(whole["y"][-6:], abs=2)
    assert "has no value in" in run(holed).findings["gaps"]
    counts = holed.assign(y=np.random.default_rng(0).poisson(1, len(holed)) + 1)
    assert "min_coverage: 0" in run(counts).findings["gaps-or-zeros"]


def test_series_may_start_late_lag_or_stop():
    table = walks(5)
    age = table["date"].rank(method="dense", ascending=False)
    gone = {"t001": age > 2, "t002": age <= 2, "t003": age <= 30, "t004": age > 1}
    table = table[~np.any([(table["town"] == town) & rows for town, rows in gone.items()], axis=0)]
    made = in_use(table, group="town").forecast()
    first = made.table[made.table["horizon"] == 1].set_index("town")
    assert list(first.index) == ["t000", "t001", "t002", "t004"] and first["date"].nunique() == 1
    assert "t003" in str(made.findings[0]) and "fewer than 8 values" in first["note"]["t001"]
    assert first["note"]["t002"] == "no usable value since 2013-02-01"
    width = first["upper"] - first["lower"]
    assert width["t002"] > 1.3 * width["t000"] and width["t004"] > width["t000"]
    assert first["prediction"].to_numpy() == pytest.approx(table.groupby("town")["y"].last()[first.index], rel=0.1)


@pytest.mark.parametrize("periods", [4, 5, 9, 14, 25])
@pytest.mark.parametrize("y", [None, 0, 7.5])
def test_short_and_constant_series_are_forecast(periods, y):
    table = series(periods) if y is None else series(periods).assign(y=y)
    made = forecast(table, models="auto")
    assert len(made) == 6 and np.isfinite(made.select_dtypes("number")).all(axis=None)
    assert y is None or made["prediction"].to_numpy() == pytest.approx(y, abs=1e-3)
    assert run(table, models="auto").metrics["mae"] >= 0


@pytest.mark.parametrize("where", [[200], [398, 399], [399], [100, 101, 102, 395]])
def test_impossible_readings_are_named_and_bend_nothing(where):
    clean = series(400, "D", 365, level=25, noise=0.02)
    spoilt = clean.assign(y=clean["y"].mask(clean.index.isin(where), 0.0))
    made = in_use(spoilt).forecast()
    assert f"0 on {clean['date'][where[-1]]:%Y-%m-%d}" in str(made.findings[0])
    assert made.table["prediction"].to_numpy() == pytest.approx(forecast(clean)["prediction"], abs=0.5)
    assert run(spoilt).metrics["mae"] < 1.5 * run(clean).metrics["mae"]


def test_storms_outbreaks_and_new_levels_are_not_impossible():
    random, days = np.random.default_rng(1), series(1500, "D", 1)
    outbreak = random.poisson(1 + 800 * np.exp(-(((days.index - 1490) / 6) ** 2)))
    for y in (random.gamma(0.2, 25, 1500).round(1), outbreak, days["y"] + 500 * (days.index > 1490)):
        assert "impossible-readings" not in run(days.assign(y=y), models="ets").findings


def test_a_reading_that_a_check_rules_out_is_left_out():
    table = series().assign(y=lambda rows: rows["y"].mask(rows.index == 50, 125))
    assert (
        "125 on 2009-03"
        in run(table, checks=[{"column": "y", "max": 120, "on_fail": "warn"}]).findings["impossible-readings"]
    )


@pytest.mark.parametrize(
    ("table", "keys", "words"),
    [
        (walks(2), {}, "name what tells them apart under `group`"),
        (
            series(frequency="7D").replace({"date": {pd.Timestamp("2005-01-15"): pd.Timestamp("2005-01-10")}}),
            {},
            "misdated",
        ),
        (series(3), {}, "needs at least 4"),
        (series().assign(date=range(120)), {}, "must hold dates, years or epidemiological weeks"),
        (series().assign(y="none"), {}, "must hold numbers, but holds 'none'"),
        (series(), {"backtest": {"windows": 30, "step": 6}}, "need 183 periods, and the series cover 120"),
        (series(), {"horizon": "1 week"}, "shorter than a period of the series, which is 1 month"),
        (series(frequency="h"), {"horizon": "1 year"}, "the limit is 1,000"),
        (
            series().assign(date=pd.Timestamp("2020") + pd.to_timedelta(np.tile([10, 10, 11], 40).cumsum(), "D")),
            {},
            "not evenly spaced",
        ),
        (
            series(frequency="min").replace({"date": {pd.Timestamp("2005-01-01"): pd.Timestamp("1005-01-01")}}),
            {},
            "mistyped time",
        ),
    ],
)
def test_what_cannot_be_forecast_is_refused_with_its_cause(table, keys, words):
    with pytest.raises((DataError, StudyError), match=words):
        run(table, **keys)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"split": "random"}, "under `backtest`"),
        ({"holidays": "Brasil"}, "such as BR"),
        ({"holidays": "BR-XX"}, "no state 'XX'"),
        ({"horizon": 0}, "from 1 up"),
        ({"known": "Y"}, "only one of"),
        ({"group": "origin"}, "rename"),
        ({"known": "twice", "prepare": [{"derive": {"twice": "2 * y"}}]}, "not known ahead"),
        (
            {"past": "x_tomorrow", "prepare": [{"future": {"column": "x", "ahead": "1 day", "into": "x_tomorrow"}}]},
            "later rows",
        ),
    ],
)
def test_a_study_that_cannot_work_is_refused(keys, words):
    with pytest.raises(StudyError, match=words):
        study_of(**keys)


def test_peaks_that_come_back_each_year_or_month_are_kept_and_forecast():
    weeks = series(303, "W", 52, start="2015", noise=0).assign(y=np.random.default_rng(0).normal(100, 3, 303))
    weeks.loc[(weeks["date"].dt.month == 11) & (weeks["date"].dt.day > 23), "y"] += 120
    made = in_use(weeks, horizon=8).forecast()
    assert not made.findings and made.table["upper"].max() > 150
    days = series(730, "D", 365, noise=1)
    days.loc[days["date"].dt.day == 20, "y"] += 150
    days.loc[days["date"] == "2006-05-20", "y"] = 9999
    assert "1 reading of y: 9,999 on 2006-05-20" in str(in_use(days).forecast().findings[0])


def test_frequent_dropouts_do_not_pass_for_a_season():
    days = series(1100, "D", 365, level=25, noise=0.02)
    days.loc[np.random.default_rng(0).choice(1090, 15, replace=False), "y"] = 0
    assert in_use(days).history.impossible.sum() == 15


def test_a_holiday_excuses_a_closed_shop_but_no_sentinel():
    days = series(359, "D", 365, start="2015", level=25, noise=0.02)
    days.loc[358, "y"] = -9999
    assert forecast(days, holidays="BR")["prediction"].between(20, 30).all()
    days.loc[358, "y"] = 0
    assert [in_use(days, holidays=place).history.impossible.sum() for place in (None, "BR")] == [1, 0]


def test_a_dip_at_the_same_hours_of_each_weekday_is_forecast():
    hours = series(24 * 7 * 8, "h", 24, start="2024-01-01", level=800, noise=5)
    hours.loc[hours["date"].dt.hour.between(18, 20) & (hours["date"].dt.day_of_week < 5), "y"] = 40
    assert forecast(hours, horizon=24, backtest=2, models="ets")["prediction"][19] < 150


@pytest.mark.parametrize("usual", [0.01, 20, 400])
def test_an_outbreak_in_the_last_weeks_is_not_impossible(usual):
    weeks = series(3000, "W").assign(y=np.random.default_rng(0).poisson(usual, 3000))
    weeks.loc[2998:, "y"] = np.ceil(np.multiply([3, 6], max(3 * usual, 5) if usual < 100 else usual))
    assert not history_of(study_of(), weeks).impossible.any()


def test_a_holiday_is_not_one_of_the_incomplete_business_days():
    days = series(256, "B", 5, start="2023-01-03").drop(254)
    assert forecast(days, incomplete=2, models="naive")["origin"][0] == pd.Timestamp("2023-12-21")


def test_a_mistyped_year_does_not_become_the_origin():
    table = walks(3, 60)
    table.loc[len(table) - 1, "date"] = pd.Timestamp("2019-12-01")
    with pytest.raises(DataError, match="jumps from 2009-12 to 2019-12"):
        run(table, group="town")
    resumed = series().drop(range(90, 116))
    assert forecast(resumed)["origin"].iloc[0] == resumed["date"].iloc[-1]


def test_censuses_off_their_decade_are_not_moved_onto_it():
    years = [1940, 1950, 1960, 1970, 1980, 1991, 2000, 2010, 2022]
    with pytest.raises(DataError, match="not evenly spaced"):
        run(pd.DataFrame({"date": years, "y": range(9)}), horizon=1)


def test_a_ceiling_that_was_only_guessed_is_said():
    rising = series(60).assign(**{"debt %": np.linspace(60, 99.5, 60)})
    made = in_use(rising, target="debt %").forecast()
    assert [(each.code, each.level) for each in made.findings] == [("capped", "warning")]
    assert "greatest possible value, 100" in made.table["note"].iloc[-1]
    lifted = forecast(rising, target="debt %", checks=[{"column": "debt %", "max": 300}])
    assert lifted["prediction"].iloc[-1] > 101


def test_a_known_category_that_the_history_lacks_is_noted():
    table = series(66).assign(flag=["green", "red"] * 31 + ["scarcity", "red", "green", "green"])
    table.loc[60:, "y"] = np.nan
    made = in_use(table, known="flag").forecast()
    assert (made.table["note"] != "").tolist() == [False, False, True, False, False, False]
    assert [each.code for each in made.findings] == ["known-unseen"]


def test_a_first_period_that_sums_up_the_past_is_named():
    years = series(16, "YS")
    years.loc[0, "y"] *= 50
    assert "first-period-apart" in [each.code for each in in_use(years, horizon=2).outlook().findings]
