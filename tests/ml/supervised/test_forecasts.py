"""The baselines of a forecast, and the refit that lets it know the latest rows."""

import numpy as np
import pandas as pd
import pytest

from igarape.core.contract import Training
from igarape.core.errors import DataError
from igarape.data.prepare.apply import apply_steps
from tests.ml.supervised.studies import case_study, run_study, simulated, study_of, table_of, train


def forecast(kind="regression", **keys):
    """Six years of a monthly level at two stations, to be told a month ahead."""
    months = pd.date_range("2015-01-01", periods=72, freq="MS")
    table = pd.DataFrame({"date": months.repeat(2), "station": ["a", "b"] * 72})
    level = table["date"].dt.month + 3 * (table["station"] == "b") + np.random.default_rng(0).normal(0, 0.3, 144)
    table = table.assign(level=level if kind == "regression" else level > 8, other=level + 1)
    steps = [{"future": {"column": "level", "ahead": "1 month", "into": "y"}}]
    model = "linear" if kind == "regression" else "logistic"
    study = study_of(kind, time="date", group="station", prepare=steps, models=model, features=["level"], **keys)
    return run_study(study, apply_steps(table, study.prepare, lookup_tables={}, code={}).table)


def test_baselines_are_learnt_from_training_rows_and_the_strongest_comes_first():
    trained = forecast(baselines={"official": "other"})
    evaluation, test = trained.evaluation, trained.test
    errors = {str(baseline.name): baseline.metrics["mse"] for baseline in evaluation.baselines}
    means = trained.train.groupby([trained.train["date"].dt.month, "station"])["y"].mean()
    seasonal = means[list(zip(test["date"].dt.month, test["station"], strict=True))].to_numpy()
    outcomes = pd.concat([trained.train, test]).set_index(["forecast_for", "station"])["y"]
    levels = outcomes.combine_first(test.set_index(["date", "station"])["level"].rename_axis(outcomes.index.names))
    last_year = levels[list(zip(test["forecast_for"] - pd.DateOffset(years=1), test["station"], strict=True))]
    guesses = {
        "the month's mean in each station": seasonal,
        "same as now": test["level"],
        "the same period of the year before": last_year.to_numpy(),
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
    same = next(each for each in trained.evaluation.baselines if str(each.name) == "same as now")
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
    evaluation = train(table, "regression", time="year", group="place", models="linear").evaluation
    assert evaluation.charts[0].layers[0].x.tolist() == list(range(1990, 2000))
    assert "the mean of each place" in [str(baseline.name) for baseline in evaluation.baselines]


def errors_of(trained, metric="mae"):
    return {str(baseline.name): baseline.metrics[metric] for baseline in trained.evaluation.baselines}


def prepared(table, steps, **keys):
    study = study_of("regression", time="date", prepare=steps, models="linear", **keys)
    return run_study(study, apply_steps(table, study.prepare, lookup_tables={}, code={}).table)


def walk(dates, towns="ab"):
    """Return a long table of wandering series, and the same as a series by town and date."""
    levels = 100 + np.random.default_rng(0).normal(size=(len(dates), len(towns))).cumsum(axis=0)
    series = pd.DataFrame(levels, pd.Index(dates, name="date"), pd.Index(list(towns), name="town")).stack()
    return series.rename("level").reset_index(), series


def off_by(test, series, dates):
    return np.abs(test["y"].to_numpy() - series[list(zip(dates, test["town"], strict=True))].to_numpy()).mean()


def test_yesterdays_value_is_the_baseline_of_a_target_with_its_own_lag():
    evaluation = case_study("lags-past-the-data", "sales.csv").evaluation
    strongest = evaluation.baselines[0]
    assert (str(strongest.name), strongest.metrics["mae"]) == ("the last known value", pytest.approx(3.142, abs=5e-4))
    said = [str(sentence) for sentence in evaluation.answer if "baseline" in str(sentence)]
    assert len(said) == 2 and all("the last known value" in sentence for sentence in said)
    assert len(evaluation.charts[0].layers[0].x) == 100


@pytest.mark.parametrize(
    ("step", "count", "rule", "back"),
    [
        ("MS", 96, "the same period of the year before", pd.DateOffset(years=1)),
        ("ME", 96, "the same period of the year before", pd.offsets.MonthEnd(12)),
        ("7D", 300, "the same period of the year before", pd.DateOffset(weeks=52)),
        ("D", 900, "the same period of the year before", pd.DateOffset(years=1)),
        ("D", 100, "the same day of the week before", pd.DateOffset(weeks=1)),
        ("h", 300, "the same time of the day before", pd.DateOffset(days=1)),
    ],
)
def test_the_last_value_and_the_last_season_are_looked_up_in_each_series(step, count, rule, back):
    table, series = walk(pd.date_range("2015-01-01", periods=count, freq=step))
    table = table.rename(columns={"level": "y"}).assign(x=np.arange(len(table)) % 5).sample(frac=1, random_state=0)
    trained = prepared(table, [], group="town")
    errors, test = errors_of(trained), trained.test
    assert errors[rule] == pytest.approx(off_by(test, series, test["date"] - back))
    last = test["date"] - pd.tseries.frequencies.to_offset(step)
    assert errors["the last known value"] == pytest.approx(off_by(test, series, last))


def test_melted_horizons_are_held_against_what_was_known_at_their_origin():
    table, series = walk(pd.date_range("2020-01-01", periods=200))
    steps = [{"column": "level", "ahead": f"{n} days", "into": f"in_{n}", "moment": f"day_{n}"} for n in (2, 10)]
    futures = [{"future": step} for step in steps]
    melt = {"melt": {"columns": ["in_2", "in_10"], "names": "horizon", "values": "y"}}
    trained = prepared(table, [*futures, melt], group="town")
    errors, test = errors_of(trained), trained.test
    assert trained.fit.predictor.encoder.columns == ["level", "horizon"]
    assert errors["same as now"] == pytest.approx((test["y"] - test["level"]).abs().mean())
    same_weekday = test["date"] - pd.to_timedelta(test["horizon"].map({"in_2": 5, "in_10": 4}), "D")
    assert errors["the same day of the week before"] == pytest.approx(off_by(test, series, same_weekday))


def test_a_target_derived_from_the_future_repeats_only_outcomes_that_had_arrived():
    table, series = walk(pd.date_range("2020-01-01", periods=200))
    steps = [{"future": {"column": "level", "ahead": "3 days", "into": "later"}}, {"derive": {"y": "later + 0"}}]
    trained = prepared(table, steps, group="town")
    assert errors_of(trained)["the last known value"] == pytest.approx(
        off_by(trained.test, series, trained.test["date"])
    )
    week_before = off_by(trained.test, series, trained.test["date"] - pd.Timedelta(days=4))
    assert errors_of(trained)["the same day of the week before"] == pytest.approx(week_before)


def test_series_that_only_a_melt_tells_apart_are_not_mixed():
    _, series = walk(pd.date_range("2020-01-01", periods=200))
    wide = series.unstack().reset_index().rename_axis(columns=None)
    trained = prepared(wide, [{"melt": {"keep": "date", "names": "town", "values": "y"}}])
    yesterday = trained.test["date"] - pd.Timedelta(days=1)
    assert errors_of(trained)["the last known value"] == pytest.approx(off_by(trained.test, series, yesterday))


def test_groups_are_counted_where_the_model_loses_and_listed_largest_and_worst_first():
    table, _ = walk(pd.date_range("2020-01-01", periods=200), towns=[f"t{n:02}" for n in range(30)])
    table["y"] = table.pop("level") + 50 * (table["town"] == "t29") - 30 * (table["town"] == "t17")
    table["x"] = table["y"] + 30 * (table["town"] == "t17")
    evaluation = prepared(table, [], group="town").evaluation
    towns = table_of(evaluation, "by-group")
    assert (towns["group"][0], towns["group"][10]) == ("t29", "t17")
    lost = (towns["rmse"] > towns["baseline_rmse"]).sum()
    assert any(str(sentence).endswith(f" in {lost} of 30.") for sentence in evaluation.answer)


def test_the_chart_of_a_long_test_period_covers_all_of_it():
    table, _ = walk(pd.date_range("2020-01-01", periods=20_000, freq="h"), towns="a")
    trained = prepared(table, [{"future": {"column": "level", "ahead": "1 hour"}}])
    drawn = trained.evaluation.charts[0].layers[0].x
    assert (drawn[0], drawn[-1]) == tuple(trained.test["forecast_for"].agg(["min", "max"]))


def test_weekly_series_on_different_weekdays_each_have_their_last_year():
    table, _ = walk(pd.date_range("2015-01-04", periods=300, freq="7D"), towns="abcde")
    table = table.rename(columns={"level": "y"}).assign(x=np.arange(len(table)) % 7)
    table["date"] += pd.to_timedelta(np.arange(len(table)) % 5, "D")
    trained = prepared(table, [], group="town")
    expected = table.groupby("town")["y"].diff(52)[trained.test.index].abs().mean()
    assert errors_of(trained)["the same period of the year before"] == pytest.approx(expected)
