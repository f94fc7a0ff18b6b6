"""Choosing happens on the training rows alone, and gives the same winner wherever it runs."""

import pickle

import numpy as np
import pandas as pd
import pytest

from igarape.core.errors import StudyError
from igarape.ml.supervised.choosing import blend_weights
from tests.ml.supervised.studies import simulated, table_of, train


def noise(rows=300, columns=60):
    random = np.random.default_rng(1)
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x").assign(y=random.integers(2, size=rows))


def as_on_a_cluster(work, jobs):
    work, jobs = pickle.loads(pickle.dumps((work, jobs)))
    return [pickle.loads(pickle.dumps(work(job))) for job in reversed(jobs)][::-1]


def test_noise_scores_at_chance_despite_selection_and_search():
    trained = train(
        noise(),
        "classification",
        models="logistic",
        select={"keep": 5},
        search={"trials": 4},
        validation=3,
        split={"method": "random", "test": 0.5},
    )
    assert trained.score()["roc_auc"] == pytest.approx(0.5, abs=0.1)
    assert trained.fit.candidates[0].scores["roc_auc"] == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("regression", {"models": ["ridge", "tree"], "pca": 2, "treatment": {"clip": 0.05}}),
        ("classification", {"models": "logistic", "select": 2, "threshold": "f1", "class_weight": "balanced"}),
    ],
)
def test_the_test_rows_targets_change_nothing_that_is_fitted(kind, keys):
    table, keys = simulated(kind), {**keys, "split": "random", "search": {"trials": 2}, "validation": 2}
    first = train(table, kind, **keys)
    table.loc[first.test.index, "y"] = first.test["y"].to_numpy()[::-1]
    second = train(table, kind, **keys)
    assert second.fit.candidates == first.fit.candidates and second.score() != first.score()
    pd.testing.assert_frame_equal(second.predict(table), first.predict(table), check_exact=True)


@pytest.mark.parametrize("keys", [{}, {"models": "knn", "search": {"method": "bayes", "trials": 6}}])
def test_a_cluster_gives_the_same_model(keys):
    table = simulated("regression", 80)
    here, there = (
        train(table, "regression", parallel_map=way, validation=2, **keys) for way in (None, as_on_a_cluster)
    )
    assert here.fit.candidates == there.fit.candidates and len(here.fit.candidates) >= 6
    pd.testing.assert_frame_equal(here.predict(table), there.predict(table), check_exact=True)


def test_listed_values_are_all_tried_and_ranked():
    trained = train(simulated("regression"), "regression", models=[{"ridge": {"alpha": [1e4, 1]}}, "tree"])
    assert table_of(trained.evaluation, "leaderboard")["model"].tolist() == [
        "ridge (alpha=1.0)",
        "tree",
        "ridge (alpha=10000.0)",
    ]
    assert (trained.fit.name, trained.fit.params) == ("ridge", {"degree": 1, "alpha": 1.0})


def test_a_search_keeps_given_values_and_obeys_its_budgets():
    table, models = simulated("regression", 60), {"tree": {"min_samples_leaf": 1}}
    fit = train(table, "regression", models=models, search={"trials": 3}, validation=2).fit
    assert [candidate.params["min_samples_leaf"] for candidate in fit.candidates] == [1, 1, 1]
    hurried = train(table, "regression", models="ridge", search={"seconds": 1e-9}, validation=2)
    assert len(hurried.fit.candidates) == 4 and hurried.finding("search-time")
    with pytest.raises(StudyError, match="1,000 combinations"):
        train(table, "regression", models={"ridge": {"alpha": list(range(1, 1001))}})


@pytest.mark.parametrize("method", ["filter", "wrapper", "embedded"])
@pytest.mark.parametrize(("kind", "model"), [("regression", "linear"), ("classification", "knn")])
def test_selection_finds_the_features_that_matter(method, kind, model):
    table = noise(200, 8)
    table["y"] = table["x2"] - table["x5"] if kind == "regression" else table["x2"] > table["x5"]
    trained = train(table, kind, models=model, select={"method": method, "keep": 2}, validation=2)
    assert str(trained.finding("selected")) == "The model uses 2 of 8 encoded features: x2, x5."


def test_a_blend_mixes_models_that_err_differently_and_drops_a_useless_one():
    errors = np.random.default_rng(0).normal(size=(3, 5000)) * [[1], [1], [20]]
    assert blend_weights(errors).tolist() == [0.5, 0.5, 0]


def test_the_default_finds_an_exact_line():
    table = pd.DataFrame({"x": np.arange(25.0), "y": 3 + 2 * np.arange(25.0)})
    assert train(table, "regression", validation=2).predict(pd.DataFrame({"x": [100]}))["prediction"][
        0
    ] == pytest.approx(203)


@pytest.mark.parametrize(
    "keys",
    [
        {"models": "logistic", "class_weight": "balanced"},
        {"models": {"knn": {"k": 30}}, "class_weight": {"1": 10}},
        {"models": "logistic", "threshold": "balanced"},
        {"models": "logistic", "threshold": 0.1},
    ],
)
def test_weights_and_thresholds_find_more_of_a_rare_class(keys):
    table = noise(1000, 2)
    table["y"] = (table["x0"] + table.pop("x1") > 1.9).astype(int)
    plain = train(table, "classification", models=keys["models"])
    assert train(table, "classification", **keys).score()["recall"] > plain.score()["recall"] + 0.3
