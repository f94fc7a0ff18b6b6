"""Scores that come from a formula of two columns, from recognising groups, or from rows that were trained on."""

import numpy as np
import pandas as pd
import pytest

from igarape.data.prepare.apply import apply_steps
from tests.ml.supervised.studies import case_study, run_study, simulated, study_of, train


def test_a_product_is_an_alert_that_names_both():
    leak = case_study("product-leak", "ratio.csv", models="linear").finding("leak")
    assert leak.level == "alert" and "product of area and rent_per_m2" in str(leak)


@pytest.mark.parametrize(
    ("kind", "formula"),
    [
        ("regression", lambda rows: (1e5 * rows["cases"] / rows["people"]).round(1)),
        ("regression", lambda rows: rows["people"] / (rows["cases"] + 0.0).where(rows["cases"] > 0)),
        ("regression", lambda rows: np.log1p(rows["cases"] * rows["people"])),
        ("classification", lambda rows: rows["cases"] / rows["people"] > 0.002),
    ],
)
def test_ratios_and_products_are_found_among_many_columns(kind, formula):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.lognormal(size=(600, 30))).add_prefix("x")
    table = table.assign(cases=random.negative_binomial(2, 0.05, 600), people=random.lognormal(10, 1, 600).round())
    model = "linear" if kind == "regression" else "logistic"
    assert "of cases and people" in str(train(table.assign(y=formula(table)), kind, models=model).finding("leak"))


def test_an_interaction_with_noise_is_no_leak():
    table = simulated("regression", 1000)
    table["y"] = table["a"] * table["b"] * np.random.default_rng(0).lognormal(0, 0.2, 1000)
    assert train(table, "regression", models="linear").finding("leak") is None


def test_a_feature_that_only_names_its_town():
    found = str(case_study("hidden-groups", "towns.csv", models="linear").finding("hidden-group"))
    assert "by lat" in found and "'group: municipio'" in found
    assert case_study("hidden-groups", "towns.csv", models="linear", group="municipio").finding("hidden-group") is None


def test_a_measure_whose_values_repeat_names_no_group():
    table = simulated("regression", 2000).round({"a": 1}).eval("y = y + 20 * sin(a)")
    assert train(table, "regression", models="linear").finding("hidden-group") is None


@pytest.mark.parametrize("kind", ["regression", "classification"])
@pytest.mark.parametrize(("keys", "given"), [({}, "abcy"), ({}, "abc"), ({"key": "k"}, "kabc")])
def test_rows_that_were_trained_on_are_noted(kind, keys, given):
    table = simulated(kind).assign(**{"k": np.arange(200)} if keys else {})
    trained = train(table, kind, models="tree", **keys)
    noted = trained.predict(table[list(given)])["note"].str.contains("trained on this row")
    assert noted.tolist() == table.index.isin(trained.train.index).tolist()


def test_a_new_row_with_common_values_is_not_taken_for_a_training_row():
    table = simulated("regression").round({"a": 0})[["a", "y"]]
    trained = train(table, "regression", models="linear")
    assert not trained.predict(table[["a"]])["note"].any()
    assert not trained.predict(table.assign(y=table["y"] + 1))["note"].any()


def test_new_rows_that_share_few_values_with_training_rows_are_not_taken_for_them():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(2, size=(2000, 10))).add_prefix("flag").assign(y=random.poisson(2, 2000))
    for rows in (table, table.assign(age=random.normal(50, 9, 2000))):
        trained = train(rows[:1500], "regression", models="linear")
        assert not trained.predict(rows[1500:])["note"].str.contains("trained on").any()
    assert trained.predict(trained.train)["note"].str.contains("trained on").all()


def test_parts_of_a_total_are_found_despite_blanks():
    table = simulated("regression", 900).eval("y = a + b")
    table.loc[::30, "a"] = None
    assert "a, b together" in str(train(table, "regression", models="linear").finding("leak"))


@pytest.mark.parametrize(
    ("history", "summary", "leaks"),
    [
        ({"rolling": {"columns": "a", "over": "7 days"}}, "last(a_mean_7_days)", True),
        ({"lag": {"columns": "a", "back": "1 day"}}, "mean(a_1_day_ago)", True),
        ({"rolling": {"columns": "a", "over": "7 days"}}, "first(a_mean_7_days)", False),
        ({"lag": {"columns": "a", "back": "7 days"}}, "mean(a_7_days_ago)", False),
    ],
)
def test_history_that_a_resample_brings_into_the_targets_own_period(history, summary, leaks):
    table = simulated("regression", 700)[["a"]].assign(day=pd.date_range("2024-01-01", periods=700))
    weekly = {"resample": {"every": "week", "columns": {"y": "mean(a)", "w": summary}}}
    study = study_of("regression", time="day", prepare=[history, weekly], models="linear")
    trained = run_study(study, apply_steps(table, study.prepare, lookup_tables={}, code={}).table)
    assert ("very period of y" in str(trained.finding("leak"))) == leaks
