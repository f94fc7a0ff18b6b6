"""The backtest sees nothing after its origins, and its scores are what its table says."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import mean_pinball_loss

from tests.kinds.forecast.studies import DECILES, run, series, walks

KEYS = {
    "group": ["town", "sex"],
    "known": "price",
    "past": "rain",
    "holidays": "BR",
    "thresholds": 500,
    "models": "auto",
}


@pytest.fixture(scope="module")
def table():
    random, rows = np.random.default_rng(0), walks(4)
    rows["y"] += 4 * np.sin(rows["date"].dt.month / 2)
    number = rows["town"].str[-1].astype(int)
    return rows.assign(
        town=number // 2, sex=np.take(["F", "M"], number % 2), price=random.random(400), rain=random.random(400)
    )


@pytest.fixture(scope="module")
def made(table):
    return run(table, backtest={"windows": 5, "step": 7}, **KEYS)


@pytest.mark.parametrize("window", [0, 1, 3])
def test_changing_every_value_after_an_origin_changes_nothing_forecast_from_it(table, made, window):
    before = made.table("backtest")
    origin, random = before["origin"].unique()[window], np.random.default_rng(window)
    later = table["date"] > origin
    changed = table.assign(
        y=table["y"].mask(later, random.integers(-5000, 5000, len(table))),
        rain=table["rain"].mask(later, 1e6),
        price=table["price"].mask(table["date"] > origin + pd.DateOffset(months=6), -40),
    )
    after = run(changed, backtest={"windows": 5, "step": 7}, **KEYS).table("backtest")
    first, second = (rows[rows["origin"] <= origin].drop(columns="actual") for rows in (before, after))
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    assert not before["prediction"].equals(after["prediction"])


def test_the_windows_are_those_asked_for_and_end_with_the_data(table, made):
    rows = made.table("backtest")
    assert list(rows) == [
        *("town", "sex", "date", "origin", "horizon", "prediction", "lower", "upper", *DECILES),
        *("probability_above_500", "probability_above_500_by_then", "note", "actual"),
    ]
    assert rows["origin"].unique().tolist() == table["date"].unique()[-7 - 28 :: 7][:5].tolist()
    assert (
        len(rows) == 4 * 5 * 6
        and rows["date"].max() == table["date"].max()
        and made.train["date"].max() == rows["origin"].min()
    )
    assert rows.merge(table)["y"].tolist() == rows["actual"].tolist()


def test_the_metrics_are_those_of_the_table(made):
    rows, keys = made.table("backtest"), ["town", "sex"]
    scales = made.train.groupby(keys)["y"].agg(lambda y: y.diff(12).abs().mean()).rename("scale")
    scale, errors = rows.join(scales, on=keys)["scale"], rows["prediction"] - rows["actual"]
    losses = [
        mean_pinball_loss(rows["actual"] / scale, rows[name] / scale, alpha=int(name[1:]) / 100) for name in DECILES
    ]
    assert made.metrics == approx(
        {
            "mae": errors.abs().mean(),
            "rmse": (errors**2).mean() ** 0.5,
            "mase": (errors.abs() / scale).mean(),
            "sql": 2 * np.mean(losses),
            "coverage": rows["actual"].between(rows["q10"], rows["q90"]).mean(),
        }
    )
    for name, count in {"horizon": 6, "series": 4, "year": 4}.items():
        scores = made.table(f"scores-by-{name}")
        assert len(scores) == count and np.average(scores["sql"], weights=scores["forecasts"]) == approx(
            made.metrics["sql"]
        )
        assert np.average(scores["baseline_mae"], weights=scores["forecasts"]) == approx(
            made.evaluation.baselines[0].metrics["mae"]
        )
    assert made.score() == approx(made.metrics)


def test_a_baseline_speaks_of_no_season_where_there_is_none():
    made = run(series(240, season=1, noise=10), models="ets")
    assert str(made.evaluation.baselines[0].name) == "the mean of the past"


def test_a_naive_rule_does_not_beat_itself():
    made = run(series(240), models="seasonal_mean")
    assert str(made.evaluation.baselines[0].name) == "the usual value for the season"
    assert not made.evaluation.beats_baseline and "no-better-than-baseline" in made.findings


def test_the_bands_answer_to_a_series_that_turns_wilder():
    table = series(400, "D", 7)
    table["y"] += np.random.default_rng(1).normal(0, 8, 400) * (table.index >= 370)
    made = run(table, horizon=5, backtest={"windows": 8, "step": 5}, models="seasonal_mean")
    assert made.evaluation.caveats > 1.5 and "band-too-narrow" in made.findings
    wider = made.method.with_caveats(made.fit.predictor, made.evaluation.caveats).forecast().table
    plain = made.fit.predictor.forecast().table
    assert wider["prediction"].equals(plain["prediction"]) and (wider["upper"] > plain["upper"]).all()
