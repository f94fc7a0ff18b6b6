"""Amounts that come in bursts, such as rain or a part's sales."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.kinds.forecast.studies import forecast, in_use, run, series, walks


def showers(count, chance, seed=0):
    """When it rains, the amount is exponential with a mean of 30."""
    random = np.random.default_rng(seed)
    return (random.random(count) < chance) * random.exponential(30, count)


@pytest.mark.parametrize(("frequency", "chance", "digits"), [("h", 0.07, 1), ("D", 0.15, 0)])
def test_a_dry_spell_keeps_the_chance_of_a_shower(frequency, chance, digits):
    y = np.append(showers(1000, chance), np.zeros(5)).round(digits)
    made = forecast(series(len(y), frequency).assign(y=y), horizon=24, thresholds=[10], interval=0.98)
    each = chance * np.exp(-10 / 30)
    assert made["probability_above_10"].mean() == approx(each, rel=0.3)
    assert made["probability_above_10_by_then"].iloc[-1] == approx(1 - (1 - each) ** 24, abs=0.12)
    assert made["upper"].median() == approx(30 * np.log(chance / 0.01), rel=0.35)


@pytest.mark.parametrize("noise", [0, 0.5])
def test_bursts_above_a_low_base_have_their_chances_too(noise):
    y = 10 + showers(1000, 0.07) + np.random.default_rng(1).normal(0, noise, 1000)
    made = forecast(series(1000, "D").assign(y=y.round(1)), horizon=14, thresholds=[30])
    assert made["probability_above_30"].mean() == approx(0.07 * np.exp(-20 / 30), rel=0.35)


def test_a_trace_in_the_forecast_is_not_taken_for_rain():
    y = np.append(showers(1000, 0.1), 0).round(1)
    made = forecast(series(len(y), "D").assign(y=y), horizon=14, thresholds=[0], models="auto")
    assert made["probability_above_0"].mean() == approx(0.1, abs=0.04)


def test_past_chances_of_a_rainy_day_match_how_often_it_rained():
    y = (showers(1200, 0.55) ** 1.5 / 20).round(1)
    keys = {"horizon": 7, "thresholds": [0, 1], "models": "auto", "backtest": {"windows": 30, "step": 7}}
    past = run(series(1200, "D").assign(y=y), **keys).table("backtest")
    for mark in (0, 1):
        assert past[f"probability_above_{mark}"].mean() == approx((y > mark).mean(), abs=0.06)


def test_a_series_that_has_left_zero_for_good_is_sure_to_be_above_it():
    y = np.append(np.zeros(300), np.random.default_rng(0).normal(50, 5, 150))
    made = forecast(series(450, "D").assign(y=y), thresholds=[0, 20])
    assert made[["probability_above_0", "probability_above_20"]].min(axis=None) > 0.95


@pytest.mark.parametrize("counts", [False, True])
def test_a_day_known_to_be_closed_gets_no_chance_from_the_open_ones(counts):
    random = np.random.default_rng(0)
    is_open = np.append(random.random(600) < 0.6, [1, 0] * 3)
    y = is_open * (random.poisson(1.2, 606) if counts else random.normal(50, 5, 606))
    rows = series(606, "D").assign(open=is_open, y=np.append(y[:600], [np.nan] * 6))
    chances = forecast(rows, known=["open"], thresholds=[0])["probability_above_0"]
    assert chances[1::2].max() < 0.2 and chances[::2].mean() == approx(0.7 if counts else 1, abs=0.15)


@pytest.mark.parametrize(("frequency", "season", "busy"), [("D", 7, 5), ("MS", 12, 5)])
def test_rare_counts_of_the_busy_season_lend_the_quiet_one_no_chance(frequency, season, busy):
    y = np.random.default_rng(0).poisson(1.8 * (np.arange(30 * season) % season < busy))
    made = forecast(series(len(y), frequency).assign(y=y), horizon=season, thresholds=[0])
    assert made["probability_above_0"][busy:].max() < 0.2 and made["probability_above_0"][:busy].mean() > 0.7


def test_a_decline_gets_no_tail_from_its_past():
    made = forecast(series(120).assign(y=1e4 * 0.95 ** np.arange(120)), models="auto", thresholds=[30])
    assert made["upper"].max() < 25 and made["probability_above_30_by_then"].max() < 0.01


def test_the_wet_season_lends_the_dry_one_no_showers():
    days = series(8 * 365 + 200, "D", start="2010-01-01")
    days["y"] = showers(len(days), np.where(days["date"].dt.month.between(6, 10), 0, 0.6)).round(1)
    dry, wet = (forecast(rows, horizon=14, thresholds=[30], seasons=[365]).iloc[-1] for rows in (days, days[:-160]))
    assert dry["probability_above_30_by_then"] < 0.1 and wet["probability_above_30_by_then"] > 0.85


def test_later_showers_change_nothing_forecast_before_them():
    rows = series(400, "D").assign(y=showers(400, 0.1).round(1))
    keys = {"thresholds": [10], "backtest": {"windows": 3, "step": 20}}
    first, second = (
        run(table, **keys).table("backtest").drop(columns="actual")
        for table in (rows, rows.assign(y=rows["y"].mask(rows.index >= 394, 50.5)))
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)


@pytest.mark.parametrize("chance", [0.15, 0.6, 1])
def test_the_total_of_uneven_amounts_is_not_the_sum_of_their_medians(chance):
    outlook = in_use(walks(30, 120).assign(y=showers(3600, chance).round(1)), group="town").outlook()
    assert outlook.files["forecast-total"]["prediction"].mean() == approx(30 * 30 * chance, rel=0.2)
    assert [each.code for each in outlook.findings] == ["total-apart"]


@pytest.mark.parametrize("later", [500.5, -500.5])
def test_later_values_do_not_choose_how_an_earlier_total_is_forecast(later):
    rows = walks(30, 120).assign(y=showers(3600, 0.15).round(1))
    origin = rows["date"].unique()[-27]
    changed = rows.assign(y=rows["y"].mask(rows["date"] > origin, later + showers(3600, 1, seed=1)))
    first, second = (
        run(table, group="town", horizon=6, backtest={"windows": 3, "step": 10}).table("backtest-total")
        for table in (rows, changed)
    )
    first, second = (each[each["origin"] == origin].drop(columns="actual") for each in (first, second))
    assert first["prediction"].mean() == approx(30 * 30 * 0.15, rel=0.3)
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def test_a_past_total_is_scored_on_the_series_that_have_an_outcome():
    rows = walks(30, 120).assign(y=showers(3600, 0.6).round(1))
    rows = rows[(rows["date"] < rows["date"].unique()[-4]) | (rows["town"] < "t010")]
    total = run(rows, group="town", backtest={"windows": 1}).table("backtest-total")
    assert total["prediction"].tolist() == approx([30 * 18] * 2 + [10 * 18] * 4, rel=0.2)
