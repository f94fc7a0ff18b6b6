import pandas as pd
import pytest
from pydantic import ValidationError

from igarape.core.errors import DataError, StudyError
from igarape.data.treatments import Treatment
from igarape.ml.preprocessing.fit import fit_features
from tests.tables import BareStudy, study_of

ROWS = pd.DataFrame({"x": [10.0, 20, 30, 40, 50], "c": ["low", "high", "mid", "low", None], "y": range(5)})


def encoded(rows=ROWS, **keys):
    return fit_features(study_of(**keys), rows, rows).transformer.table(rows)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("x", {"x": {}}),
        (["x", 2015], {"x": {}, "2015": {}}),
        (["x", {"c": "label"}], {"x": {}, "c": {"encode": "ordinal"}}),
        ({"x": ["mean", "minmax"], "c": None}, {"x": {"fill": "mean", "scale": "minmax"}, "c": {}}),
        ({"x": {"clip": 0.25, "fill": 0}}, {"x": {"clip": (0.25, 0.75), "fill": 0.0}}),
        ({"c": {"order": [1, 2.0, True], "fill": "2"}}, {"c": {"order": ["1", "2", "true"], "fill": "2"}}),
    ],
)
def test_shorthands_are_spelt_out_and_survive_a_round_trip(given, meant):
    study = study_of(features=given, treatment="none")
    assert study.features == {name: Treatment(**keys) for name, keys in meant.items()}
    assert BareStudy.model_validate(study.model_dump(mode="json")) == study


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"x": "zscor"}, "Did you mean 'zscore'"),
        ([], "No column is listed"),
        (["x", "x"], "more than once"),
        ({"x": {"clip": [1, 99]}}, "quantiles between 0 and 1"),
        ({"c": {"order": ["a", "a"]}}, "more than once"),
        ({"c": {"order": ["a", "b"], "encode": "tfidf"}}, "ranks categories"),
    ],
)
def test_mistakes_in_the_study_are_explained(given, message):
    with pytest.raises(ValidationError, match=message):
        study_of(features=given)


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"x": {"fill": "medain"}}, StudyError, "Did you mean 'median'"),
        ({"c": "median"}, StudyError, "have no median"),
        ({"c": "zscore"}, StudyError, "'scale' cannot apply"),
        ({"c": "number"}, DataError, "must hold numbers, but holds 'low'"),
        ({"c": {"order": ["low", "hihg", "mid"]}}, DataError, "does not list 'high'"),
        (["x", "y"], StudyError, "cannot be a feature"),
    ],
)
def test_a_treatment_that_does_not_suit_its_column_is_explained(given, error, message):
    with pytest.raises(error, match=message):
        encoded(features=given)


@pytest.mark.parametrize(
    ("scale", "ends"),
    [("minmax", [0, 1]), ("mean_norm", [-0.5, 0.5]), ("zscore", [-1.414214, 1.414214]), ("none", [10, 50])],
)
def test_scaling(scale, ends):
    assert encoded(features={"x": scale})["x"].iloc[[0, -1]].tolist() == pytest.approx(ends)


@pytest.mark.parametrize(("fill", "value"), [("median", 2), ("mean", 3), ("most_frequent", 1), (-7, -7)])
def test_filling(fill, value):
    rows = pd.DataFrame({"x": [1, 1, 2, 3, 8, None]})
    assert encoded(rows, features={"x": {"fill": fill, "scale": "none"}})["x"].iloc[-1] == value


def test_ordinal_codes_follow_the_given_order():
    assert encoded(features={"c": {"order": ["low", "mid", "high"]}})["c"].tolist() == [0, 2, 1, 0, 0]


def test_numbers_as_categories_sort_as_numbers():
    rows = pd.DataFrame({"n": [10.0, 2.0, 33.0]})
    assert list(encoded(rows, features={"n": "onehot"})) == ["n=2", "n=10", "n=33"]


def test_a_blank_category_is_its_own_unless_filled():
    assert encoded(features=["c"])["c=(missing)"].tolist() == [0, 0, 0, 0, 1]
    assert encoded(features={"c": "most_frequent"})["c=low"].tolist() == [1, 0, 0, 1, 1]


def test_the_study_wide_treatment_reaches_the_columns_that_it_suits():
    table = encoded(treatment={"scale": "none", "encode": "label", "fill": "mean"})
    assert table["x"].tolist() == ROWS["x"].tolist()
    assert table["c"].tolist() == [1, 0, 2, 1, 3]
    assert encoded(features={"x": "minmax"}, treatment="none")["x"].max() == 1


def test_clipping_is_learnt_from_the_training_rows():
    study = study_of(features={"x": {"clip": 0.25, "scale": "none"}})
    features = fit_features(study, ROWS, pd.DataFrame({"x": [-5.0, 999]}, [8, 9]))
    assert features.transformer.table(pd.DataFrame({"x": [-5.0, 999]}))["x"].tolist() == [20, 40]
