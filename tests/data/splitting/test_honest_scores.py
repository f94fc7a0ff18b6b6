"""The small cases, through the default split and the default features, to a plain scikit-learn model."""

import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from igarape.data.splitting.split import split_rows
from igarape.ml.preprocessing.fit import fit_features
from tests.tables import case, study_of


def fitted(model, rows, target, **keys):
    study = study_of(target, **keys)
    split = split_rows(rows, study, classes=rows[target] if isinstance(model, DecisionTreeClassifier) else None)
    train, test = rows.take(split.train), rows.take(split.test)
    return make_pipeline(fit_features(study, train, test).transformer, model).fit(train, train[target]), test


@pytest.mark.parametrize(("folder", "target"), [("id-as-feature", "resultado"), ("duplicates-across-split", "y")])
def test_a_tree_cannot_score_by_memory(folder, target):
    model, test = fitted(DecisionTreeClassifier(random_state=0), case(folder), target)
    assert model.score(test, test[target]) < 0.75


def test_a_tree_cannot_see_the_future():
    rows = case("time-order-shuffled", sep=";", parse_dates=["data"], date_format="%d/%m/%Y")
    model, test = fitted(DecisionTreeRegressor(), rows, "nivel", time="data")
    assert mean_absolute_error(test["nivel"], model.predict(test)) == 21
    assert model.score(test, test["nivel"]) == pytest.approx(-3.32, abs=0.01)


@pytest.mark.parametrize(
    ("folder", "file", "target", "features", "expected"),
    [
        ("leading-zero-codes", "train.csv", "visitas", ["unidade"], [20, 30, 10, 10, 20]),
        ("int-float-signature", "train.csv", "y", None, [8, 9.5, 14, 29, 13]),
        ("empty-constant-columns", "train.csv", "y", None, [41, 41, 41, 5, 81]),
        ("stale-cache", "v2/dados.csv", "y", None, [30, 45, 60, 75, 150]),
    ],
)
def test_exact_laws_are_learnt(folder, file, target, features, expected):
    model, _ = fitted(LinearRegression(), case(folder, file, dtype={"unidade": str}), target, features=features)
    assert model.predict(case(folder, "predict.csv", dtype={"unidade": str})) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("target", "expected"), [("risco", ["alto", "baixo", "médio", "baixo", "alto"]), ("codigo", [33, 2, 10, 2, 33])]
)
def test_every_class_is_learnt(target, expected):
    model, _ = fitted(DecisionTreeClassifier(), case("label-decoding"), target, features=["indice"])
    assert model.predict(case("label-decoding", "predict.csv")).tolist() == expected
