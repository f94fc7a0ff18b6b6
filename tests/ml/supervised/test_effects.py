"""Each feature's effect on a row's prediction."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from igarape.lifecycle.model import open_stored
from igarape.storage.codec import dumps
from tests.stages import run_study, study_of


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"a": random.gamma(2, size=400), "b": random.normal(size=400), "idle": random.random(400)})
    rows["soil"] = random.choice(["clay", "sand", "loam"], 400, p=[0.6, 0.3, 0.1])
    return rows.assign(y=50 + 3 * rows["a"] - 2 * rows["b"] + 5 * (rows["soil"] == "sand"))


def effects_of(run, rows):
    return open_stored(dumps(run.fit.predictor)).effects(rows)


def test_a_linear_models_effects_are_its_terms_less_their_training_means(table):
    run = run_study(study_of("regression", target="y", models="linear"), table)
    found, test, train = effects_of(run, run.test), run.test, run.train
    assert found["effect_a"].to_numpy() == approx(3 * (test["a"] - train["a"].mean()))
    assert found["effect_soil"].to_numpy() == approx(5 * ((test["soil"] == "sand") - (train["soil"] == "sand").mean()))
    assert found["effect_base"].to_numpy() == approx(train["y"].mean()) and found["effect_idle"].abs().max() < 1e-9
    far = effects_of(run, test[:1].assign(a=30.0, b=-9.0, soil="sand"))
    assert far["note"].iloc[0].startswith("largest effects: a +8") and ", b +1" in far["note"].iloc[0]


def test_sampling_finds_the_shares_of_an_interaction(table):
    rows = table.assign(y=10 * (table["a"] > 1.7) * (table["b"] > 0) - 1.0)
    run = run_study(study_of("regression", target="y", models={"tree": {"max_depth": 3}}), rows)
    found = effects_of(run, rows[:1].assign(a=5.0, b=2.0)).iloc[0]
    assert found[["effect_a", "effect_b", "effect_idle"]].tolist() == approx([3.75, 3.75, 0], abs=0.7)


@pytest.mark.parametrize(
    ("kind", "models", "classes"),
    [("regression", each, 0) for each in ("linear", "poisson", "knn", "auto")]
    + [("classification", each, count) for each in ("logistic", "boosting") for count in (2, 3)],
)
def test_effects_add_up_for_any_model_and_column(table, kind, models, classes):
    random = np.random.default_rng(1)
    rows = table.assign(
        b=table["b"].mask(table.index % 9 == 0),
        soil=table["soil"].mask(table.index % 11 == 0),
        wet=random.random(400) > 0.5,
        day=pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 900, 400), "D"),
        said=[" ".join(random.choice(["rio", "mata", "sol", "chuva", "vento", "barco"], 6)) for _ in range(400)],
        y=pd.qcut(table["y"] + random.normal(0, 3, 400), classes, labels=False) if classes else table["y"],
    )
    run = run_study(study_of(kind, target="y", models=models), rows)
    asked = pd.concat([run.test[:12], run.test[:1].assign(a=-90.0, soil="unseen").set_axis([-1])])
    found, made = effects_of(run, asked), run.predict(asked)
    chances = made.filter(like="probability_")
    expected = made["prediction"] if not classes else chances.max(axis=1) if classes > 2 else chances["probability_1"]
    assert found.drop(columns="note").sum(axis=1).to_numpy() == approx(expected, abs=1e-6)
    assert list(found)[:-2] == [f"effect_{name}" for name in run.fit.predictor.encoder.columns]
    pd.testing.assert_frame_equal(found, effects_of(run, asked))
