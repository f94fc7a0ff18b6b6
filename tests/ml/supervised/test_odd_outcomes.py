"""Outcomes that are rare, seasonal or late, and what the first page says of them."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

from igarape.core.contract import Training
from tests.ml.supervised.studies import train


def first_page(trained):
    return " ".join(map(str, list(vars(trained.evaluation.brief).values())[-1]))


def dry_seasons(random):
    days = pd.date_range("2021-01-01", "2023-11-30").repeat(15)
    drought = 2 * np.cos(2 * np.pi * (days.day_of_year - 250) / 365) + random.normal(0, 0.5, len(days))
    return pd.DataFrame({"day": days, "town": np.tile(np.arange(15), len(days) // 15).astype(str), "drought": drought})


def test_a_quiet_last_season_does_not_choose_and_calibrate_alone():
    table = dry_seasons(random := np.random.default_rng(1))
    table["y"] = (random.random(len(table)) < expit(2 * table["drought"] - 6)).astype(int)
    trained = train(table, "classification", time="day", group="town")
    assert table["y"][trained.fit.details["validated"]].sum() >= 30
    assert trained.predict(trained.test)["probability_1"].sum() == approx(trained.test["y"].sum(), rel=0.2)


def test_a_class_that_begins_late_leaves_the_others_sure():
    x = np.random.default_rng(0).uniform(0, 3, 4000)
    x[:2700] %= 2
    table = pd.DataFrame({"day": pd.date_range("2010", periods=4000), "x": x, "y": np.array([*"abz"])[x.astype(int)]})
    assert train(table, "classification", time="day").metrics["log_loss"] < 0.05


def test_noise_is_seldom_named_as_a_driver():
    named = 0
    for random in map(np.random.default_rng, range(6)):
        table = pd.DataFrame(random.normal(size=(400, 9)), columns=["income", *(f"noise{n}" for n in range(8))])
        table["y"] = (random.random(400) < expit(2 * table["income"])).astype(int)
        said = first_page(train(table, "classification", models="logistic"))
        named += "noise" in said
        assert "income is higher" in said
    assert named <= 1


@pytest.mark.parametrize("peak", ["rare", None])
def test_the_category_that_raises_the_prediction_is_named_though_it_is_rare_or_blank(peak):
    labels = pd.Series([*np.repeat([*"abcdefghijklmn"], 40), *[peak] * 30], dtype="str")
    table = pd.DataFrame({"c": labels, "y": 20.0 * (labels.index >= 560) + np.sin(labels.index)})
    assert f"“{peak or '(missing)'}”" in first_page(train(table, "regression", models="linear"))


@pytest.mark.parametrize("values", [[1.0], [2019.0], [3.0, 5.0, 7.0]])
def test_blanks_that_go_with_other_outcomes_are_not_taken_for_the_median(values):
    random = np.random.default_rng(0)
    days = np.where(random.random(400) < 0.6, np.nan, random.choice(values, 400))
    table = pd.DataFrame({"days": days, "z": random.normal(size=400), "y": 10 * np.isfinite(days) + random.random(400)})
    new = pd.DataFrame({"days": [np.median(values), np.nan], "z": 0.0})
    assert train(table, "regression", models="linear").predict(new)["prediction"].tolist() == approx(
        [10.5, 0.5], abs=0.2
    )


def test_by_absolute_error_the_median_is_the_baseline_to_beat():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=400), "y": 30.0 * (random.random(400) < 0.15)})
    evaluation = train(table, "regression", models="linear", metric="mae").evaluation
    assert not evaluation.beats_baseline and str(evaluation.baselines[0].name) == "always answering the median"


def test_mostly_exact_zeros_leave_the_other_rows_an_interval():
    random = np.random.default_rng(0)
    on = (random.random(3000) < 0.06).astype(float)
    trained = train(pd.DataFrame({"on": on, "y": on * random.gamma(5, 30, 3000)}), "regression", models="forest")
    made = trained.predict(pd.DataFrame({"on": [1.0]}))
    assert (made["upper"] - made["lower"])[0] > 50


def test_a_stray_class_in_the_test_rows_does_not_stop_a_refit_with_a_threshold():
    x = np.random.default_rng(0).normal(size=600)
    table = pd.DataFrame({"day": pd.date_range("2020", periods=600), "x": x, "y": np.where(x > 0.5, "yes", "no")})
    table.loc[590, "y"] = "unknown"
    trained = train(table, "classification", time="day", threshold=0.2, models="logistic")
    refitted = trained.method.refit(
        trained.study, trained.fit, Training(table, transformer=trained.training.transformer)
    )
    assert len(refitted.target.labels) == 2


def blanks_in_one_class(random):
    y = random.integers(2, size=2000)
    lab = np.where((y == 1) & (random.random(2000) < 0.6), np.nan, random.normal(size=2000))
    return pd.DataFrame({"a": random.normal(3 * y), "lab": lab, "twin": 2 * lab + random.normal(size=2000), "y": y})


def test_blanks_are_marked_once_and_named_as_the_driver_and_spare_normal_curves():
    table = blanks_in_one_class(np.random.default_rng(0))
    trained = train(table.assign(a=np.sin(table.index)), "classification", models="logistic")
    assert trained.fit.predictor.encoder.get_feature_names_out().tolist() == ["a", "lab", "lab (missing)", "twin"]
    assert "when lab is missing" in first_page(trained)
    assert not any(
        "missing" in name
        for name in train(table, "classification", models="gaussian_nb")
        .fit.predictor.blend.members[0]
        .encoder.get_feature_names_out()
    )


def test_the_years_before_a_column_began_are_no_meaning_of_its_blanks():
    days = np.arange(1500)
    table = pd.DataFrame({"day": pd.date_range("2015", periods=1500), "x": np.where(days < 400, np.nan, np.sin(days))})
    trained = train(table.assign(y=20.0 * (days >= 400) + np.cos(days)), "regression", time="day", models="linear")
    assert trained.fit.predictor.encoder.get_feature_names_out().tolist() == ["x"]


def test_a_plain_effect_of_few_rows_is_named():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"promo": (np.arange(300) % 30 == 0).astype(int), "z": random.normal(size=300)})
    trained = train(table.assign(y=200 * table["promo"] + random.normal(size=300)), "regression", models="linear")
    assert trained.test["promo"].any() and "when promo is higher" in first_page(trained)


@pytest.mark.parametrize("change", ["years", "ceiling", "identifier", "ticks"])
def test_telling_blanks_are_found_whatever_else_the_table_holds(change):
    random = np.random.default_rng(0)
    blank = random.random(600) < 0.2
    x = np.where(blank, np.nan, 1 if change == "ticks" else random.normal(size=600))
    noise = random.normal(size=600) * (blank if change == "ceiling" else 1)
    table = pd.DataFrame({"x": x, "a": random.normal(size=600), "y": 100 - 10 * blank + noise})
    if change == "identifier":
        table.insert(0, "admission_id", np.where(blank, np.nan, np.cumsum(~blank)))
    keys = {"time": "year"} if change == "years" else {}
    table = table.assign(year=np.repeat([2023, 2024], [450, 150])) if keys else table
    trained = train(table, "regression", models="linear", **keys)
    assert trained.metrics["r2"] > 0.9 and "when x is not missing" in first_page(trained)
