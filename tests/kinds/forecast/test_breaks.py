"""Steps, shocks, rare causes and compound growth."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from igarape.kinds.forecast.scales import BENDS, Scale
from tests.kinds.forecast.studies import forecast, in_use, series

TIME = np.arange(132)
WAVE = np.sin(2 * np.pi * TIME / 12)


def noise(size, seed=0):
    return 1 + size * np.random.default_rng(seed).normal(size=len(TIME))


def monthly(y):
    return pd.DataFrame({"date": pd.date_range("2010", periods=len(y), freq="MS"), "y": y})


def shops(factor, months):
    """Ten seasonal series of 120 months, the last of which are on another level."""
    level = np.where(120 - months > TIME, 1000, 1000 * factor) * (1 + 0.2 * WAVE)
    return pd.concat(monthly((level * noise(0.03, shop))[:120]).assign(shop=shop) for shop in range(10))


@pytest.mark.parametrize("effect", [1500, -400])
def test_a_leap_that_a_known_column_explains_is_learnt_and_a_sentinel_is_not(effect):
    event = np.isin(np.arange(400), [50, 170, 260, 333, 396])
    rows = series(400, "D", 1, level=500, noise=15).assign(event=event * 1.0)
    rows["y"] = (rows["y"] + effect * event).mask(rows.index == 260, -9999).mask(rows.index >= 394)
    made = in_use(rows, known="event").forecast()
    assert made.table["prediction"].to_numpy() == approx(500 + effect * event[-6:], rel=0.1)
    assert "impossible, 1 reading" in str(made.findings[0])


@pytest.mark.parametrize(("last", "coming"), [([705, 708], 705), ([705, 706, 708], 705), ([600, 100], 1000)])
def test_a_fall_that_lasts_is_followed_and_late_reports_that_sink_are_not(last, coming):
    rows = monthly([*(1000 * noise(0.01))[:117], *last])
    assert forecast(rows)["prediction"][0] == approx(coming, rel=0.03)


@pytest.mark.parametrize(("factor", "months"), [(0.1, 2), (0.3, 4), (3, 4)])
def test_every_model_goes_on_from_a_new_level_with_a_band_of_its_size(factor, months):
    made = forecast(shops(factor, months), group="shop", models="auto", horizon=12)
    assert made.query("horizon == 1")["prediction"].mean() == approx(1000 * factor, abs=60 * max(factor, 1))
    assert made["upper"].max() < 10 * 1200 * max(factor, 1)


def test_zeros_before_a_series_began_hide_no_season_and_explode_no_band():
    y = np.where(TIME < 94, 0, 1000 * (1 + 0.2 * WAVE) * noise(0.03))
    made = forecast(monthly(y[:120]), models="auto", horizon=12)
    assert made["prediction"].mean() == approx(1000, rel=0.1) and np.corrcoef(made["prediction"], y[120:])[0, 1] > 0.8
    assert made["upper"].max() < 12 * y.max()


def test_a_step_hides_no_season():
    y = np.where(TIME < 128, 1000, 500) * (1 + 0.05 * WAVE) * noise(0.005)
    assert in_use(monthly(y)).problem.seasons == (12,)


@pytest.mark.parametrize(
    ("y", "within"),
    [
        (100 * np.cumprod(1.005 * noise(0.001)), 0.01),
        ((100 * 1.08**TIME * noise(0.01))[:60], 0.05),
        (1e4 * 0.96**TIME * (1 + 0.2 * WAVE) * noise(0.02), 0.2),
    ],
    ids=["prices", "adoption", "decline"],
)
def test_compound_growth_goes_on_at_its_rate(y, within):
    assert forecast(monthly(y[:-12]), models="auto", horizon=12)["prediction"].to_numpy() == approx(y[-12:], rel=within)


def test_seasonal_bursts_are_not_taken_for_compound_growth():
    values = np.array([np.exp(5 + 3 * WAVE) * noise(0.2), 1.08**TIME * noise(0.01)])
    bursts, growth = Scale.of(values, whole=False).bend * values.mean(axis=1)
    assert bursts == approx(BENDS[-1]) and growth > 10 * BENDS[-1]


def test_the_last_business_days_of_months_go_on_as_month_ends():
    assert forecast(series(60, "BME"))["date"].dt.is_month_end.all()
