"""One contract for every model in the catalogue, and what is particular to some."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import Pipeline

from igarape.core.errors import StudyError
from igarape.ml.supervised.estimators.gradient_descent import LinearDescent, LogisticDescent
from igarape.ml.supervised.estimators.least_squares import LeastSquares
from igarape.storage.codec import dumps, loads
from igarape.study.load import parse_study
from tests.ml.supervised.studies import simulated, study_of, table_of, through_mlflow, train
from tests.stages import models_of

CATALOGUE = models_of("regression") | models_of("classification")
EVERY = [(kind, name) for name, model in CATALOGUE.items() for kind in model.kinds]
QUICK = {"n_estimators": 10, "max_iter": 40, "epochs": 200}


def quick(name):
    params = {key: value for key, value in QUICK.items() if key in CATALOGUE[name].model_fields}
    return [{name: params | ({"learning_rate": 0.02} if name == "mlp" else {})}]


@pytest.fixture(scope="module", params=EVERY, ids="-".join)
def trained(request):
    kind, name = request.param
    table = simulated(kind, 150, classes=3)
    table["a"] = (table["a"] - 5).clip(lower=0)  # zeros give a model of presence and absence something to learn
    return train(table, kind, models=quick(name), validation={"folds": 2})


def test_it_learns(trained):
    losses = trained.method.losses(trained.study, trained.fit.predictor, trained.test)
    assert losses.model.mean() < losses.baseline.mean() or trained.fit.name == "tree"
    assert trained.score().get("r2", 1) > 0.3 and trained.score().get("accuracy", 1) > 0.4


def test_mlflow_loads_it_and_predicts_the_same(trained, tmp_path):
    rows = trained.test.drop(columns="y")
    assert through_mlflow(trained, rows, tmp_path).tolist() == trained.predict(rows)["prediction"].tolist()


def test_a_row_is_predicted_alike_in_any_company(trained):
    rows = trained.test.assign(a=trained.test["a"].mask(lambda a: a > 4), c=trained.test["c"].replace("p", "new"))
    whole = trained.predict(rows)
    assert whole.notna().all().all() and whole.columns[[0, -1]].tolist() == ["prediction", "note"]
    pd.testing.assert_frame_equal(trained.predict(rows.iloc[:4:-1, ::-1]), whole.iloc[:4:-1])
    if "probability_low" in whole:
        chances = whole.filter(like="probability_")
        assert np.allclose(chances.sum(axis=1), 1)
        assert (chances.idxmax(axis=1) == "probability_" + whole["prediction"]).all()


def test_its_study_can_be_replayed(trained):
    assert parse_study(trained.study.model_dump(mode="json")).model_dump(mode="json") == trained.study.model_dump(
        mode="json"
    )
    assert parse_study(trained.study.model_dump(mode="json")).models == trained.study.models


@pytest.mark.parametrize(("kind", "name"), EVERY)
def test_it_takes_text_and_five_rows(kind, name):
    table = simulated(kind, 60)
    table["words"] = [f"a note on {'sun' if a > 5 else 'rain'} number w{row}" for row, a in enumerate(table["a"])]
    for rows, features in ((table, ["a", "words"]), (table.sort_values("y").iloc[::12], ["a", "b"])):
        trained = train(rows, kind, models=quick(name), features=features, split="none", validation={"folds": 2})
        assert loads(dumps(trained.fit.predictor)).predict(rows).table["prediction"].notna().all()


@pytest.mark.parametrize("model", CATALOGUE.values(), ids=CATALOGUE)
def test_its_usual_values_are_valid(model):
    assert model(**model.usual).grid() == model().grid(searching=True)


def test_least_squares_equals_scikit_learn_with_collinear_and_constant_columns():
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(1e4, [1, 300], (500, 2)), np.eye(4)[random.integers(4, size=500)]])
    X = np.column_stack([X, np.full(500, 0.1)])
    y = X @ random.normal(size=7) + random.normal(size=500)
    ours = LeastSquares().fit_blocks((X[start : start + 130], y[start : start + 130]) for start in range(0, 500, 130))
    assert ours.coef_ == pytest.approx(LinearRegression().fit(X, y).coef_, abs=1e-8)
    assert ours.predict(X) == pytest.approx(LinearRegression().fit(X, y).predict(X), abs=1e-7)


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_descent_reaches_scikit_learns_l2_solution(classes):
    X = np.random.default_rng(0).normal(size=(120, 3))
    y = np.digitize(X[:, 0] + X[:, 1] ** 2, [0.5, 1.5][: classes - 1])
    ours = LogisticDescent(1.0, 1500, l2=2.0).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(
        LogisticRegression(C=0.5, tol=1e-9).fit(X, y).predict_proba(X), abs=1e-4
    )


def test_a_diverging_rate_stops_alone_and_is_left_out_among_others():
    with pytest.raises(StudyError, match="diverged at learning_rate 5"):
        LinearDescent(5.0).fit(np.array([[-1.0], [1.0]]), np.array([0.0, 1.0]))
    table = simulated("regression")
    with pytest.raises(StudyError, match="Lower the rate"):
        train(table, "regression", models={"gradient_descent": {"learning_rate": 5}})
    trained = train(table, "regression", models={"gradient_descent": {"learning_rate": [5, 0.1], "epochs": 50}})
    assert "diverged" in str(trained.finding("candidate-failed"))
    assert list(trained.fit.curves) == ["cost learning_rate 5.0", "cost learning_rate 0.1"]


def test_a_fit_cut_short_is_named():
    assert train(simulated("classification"), "classification", models={"logistic": {"max_iter": 1}}).finding(
        "not-converged"
    )


def test_many_categories_stay_sparse_or_become_one_code():
    random = np.random.default_rng(0)
    codes = random.integers(400, size=2000)
    table = pd.DataFrame({"town": [f"t{code}" for code in codes], "x": random.normal(size=2000)})
    table["y"] = codes % 7 + table["x"]
    linear = train(table, "regression", models="linear", validation=2)
    assert linear.fit.predictor.blend.members[0].encoder.is_sparse() and linear.score()["r2"] > 0.8
    assert len(table_of(linear.evaluation, "coefficients")) > 300
    boosted = train(table, "regression", models={"boosting": {"max_iter": 5}}, validation=2)
    assert boosted.fit.predictor.blend.members[0].matrix(table).shape == (2000, 2)


@pytest.mark.parametrize(
    ("models", "message"),
    [
        (["logistc"], "Did you mean 'logistic'"),
        (["linear"], "'linear' is for regression"),
        ([{"logistic": {"C": -1}}], "C"),
        ([{"tree": {"max_dept": 3}}], "max_depth"),
        ([{"logistic": None, "C": 1}], "indented under"),
        ([{"logistic": {"C": {"from": 5, "to": 1}}}], "lower number"),
    ],
)
def test_a_mistyped_model_is_explained(models, message):
    with pytest.raises(StudyError, match=message):
        study_of("classification", models=models)


def test_models_can_be_written_in_several_ways():
    spellings = ["knn", ["knn"], [{"knn": None}], {"KNN": {}}, "neighbours"]
    assert {str(study_of("regression", models=written).model_dump(mode="json")["models"]) for written in spellings} == {
        "[{'knn': {}}]"
    }
    ranged = study_of("regression", models={"knn": {"k": {"from": 1, "to": 5, "steps": 3}}})
    assert ranged.models[0].n_neighbors == [1, 3, 5]


@pytest.mark.parametrize("keys", [{"models": "linear"}, {"models": "forest", "select": 2, "pca": 2}])
def test_a_model_can_be_taken_out_as_a_pipeline(keys):
    trained = train(simulated("regression"), "regression", **keys)
    ((weight, pipeline),) = trained.fit.predictor.pipelines()
    assert type(pipeline) is Pipeline and weight == 1
    assert pipeline.predict(trained.test) == pytest.approx(trained.predict(trained.test)["prediction"].to_numpy())
