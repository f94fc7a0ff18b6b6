"""The baselines of a forecast, and the refit that lets it know the latest rows."""

import numpy as np
import pandas as pd
import pytest

from igarape.errors import DataError
from igarape.kinds.contract import Training
from igarape.prepare.apply import apply_steps
from tests.supervised.studies import simulated, study_of, table_of, train, train_study


def forecast(kind="regression", **keys):
    """Six years of a monthly level at two stations, to be told a month ahead."""
    months = pd.date_range("2015-01-01", periods=72, freq="MS")
    table = pd.DataFrame({"date": months.repeat(2), "station": ["a", "b"] * 72})
    level = table["date"].dt.month + 3 * (table["station"] == "b") + np.random.default_rng(0).normal(0, 0.3, 144)
    table = table.assign(level=level if kind == "regression" else level > 8, other=level + 1)
    steps = [{"future": {"column": "level", "ahead": "1 month", "into": "y"}}]
    model = "linear" if kind == "regression" else "logistic"
    study = study_of(kind, time="date", group="station", prepare=steps, models=model, features=["level"], **keys)
    return train_study(study, apply_steps(table, study.prepare, sides={}, code={}).table)


def test_baselines_are_learnt_from_training_rows_and_the_strongest_comes_first():
    trained = forecast(baselines={"official": "other"})
    evaluation, test = trained.evaluate(), trained.test
    errors = {str(baseline.name): baseline.metrics["mse"] for baseline in evaluation.baselines}
    means = trained.train.groupby([trained.train["date"].dt.month, "station"])["y"].mean()
    seasonal = means[list(zip(test["date"].dt.month, test["station"], strict=True))].to_numpy()
    guesses = {
        "the month's mean in each station": seasonal,
        "same as now": test["level"],
        "official": test["other"],
        "always answering the mean": trained.train["y"].mean(),
    }
    assert errors == pytest.approx({name: np.mean((test["y"] - guess) ** 2) for name, guess in guesses.items()})
    assert list(errors.values()) == sorted(errors.values()) and not evaluation.beats_baseline
    losses = trained.method.losses(trained.study, trained.fit.predictor, test)
    assert [losses.model.mean(), losses.baseline.mean()] == pytest.approx(
        [evaluation.metrics["mse"], min(errors.values())]
    )
    by_station = table_of(evaluation, "by-group")
    assert np.average(by_station["mae"], weights=by_station["rows"]) == pytest.approx(evaluation.metrics["mae"])
    assert len(table_of(evaluation, "by-month")) == 12


def test_same_as_now_for_classes():
    trained = forecast("classification")
    same = next(each for each in trained.evaluate().baselines if str(each.name) == "same as now")
    assert same.metrics["brier"] == pytest.approx((trained.test["level"] != trained.test["y"]).mean())


def test_a_baseline_must_hold_predictions():
    with pytest.raises(DataError, match="must hold predictions"):
        forecast(baselines={"wrong": "station"})


def test_a_time_split_refits_on_all_labelled_rows_and_leaves_the_scored_model_alone():
    trained = forecast()
    rows, before = pd.concat([trained.train, trained.test]), trained.score()
    refitted = trained.method.refit(trained.study, trained.fit, Training(rows))
    expected = np.polyval(np.polyfit(rows["level"], rows["y"], 1), rows["level"])
    assert refitted.predict(rows).table["prediction"].to_numpy() == pytest.approx(expected)
    assert trained.score() == before
    assert trained.method.refit(trained.study.model_copy(update={"refit": False}), trained.fit, Training(rows)) is None


def test_time_may_be_a_number():
    table = simulated("regression").assign(year=1950 + np.arange(200) // 4, place=list("abcd") * 50)
    evaluation = train(table, "regression", time="year", group="place", models="linear").evaluate()
    assert evaluation.charts[0].layers[0].x.tolist() == list(range(1990, 2000))
    assert "the mean of each place" in [str(baseline.name) for baseline in evaluation.baselines]
