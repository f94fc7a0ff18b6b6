import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.metrics import f1_score, roc_auc_score

from igarape.core.errors import DataError, StudyError
from igarape.kinds.anomaly import fitting, scoring
from igarape.ml.intervals import confidence_interval, resampled
from igarape.ml.metrics import metrics_of
from igarape.ml.thresholds import best_threshold
from tests.kinds.unsupervised.running import blobs, customers, run
from tests.stages import models_of

pytestmark = pytest.mark.filterwarnings("error")
MODELS = list(models_of("anomaly"))


def correlated(rows=400, seed=0):
    covariance = [[1, 9.5, 0], [9.5, 100, 0], [0, 0, 0.01]]
    values = np.random.default_rng(seed).multivariate_normal([5, 50, 1], covariance, rows)
    return pd.DataFrame(values, columns=list("abc"))


def labelled(marks=("ok", "fault")):
    """The faults have ordinary values, in a combination that normal rows never show."""
    table = correlated(600)
    odd = table.index % 12 == 0
    table.loc[odd, "b"] += np.where(table.loc[odd, "a"] > 5, -16, 16)
    return table.assign(status=pd.Series(marks).take(odd.astype(int)).to_numpy())


def flagged(outcome):
    return outcome.table("anomalies").index.tolist()


def test_scores_are_densities_in_the_datas_units():
    table = correlated()
    alone = run("anomaly", table, epsilon=0.001, treatment="zscore")
    density = norm.logpdf(table, table.mean(), table.std(ddof=0)).sum(axis=1)
    np.testing.assert_allclose(alone.predict(table)["anomaly_score"], -density)
    assert set(flagged(alone)) == set(np.flatnonzero(density < np.log(0.001)))
    joint = run("anomaly", table, models="multivariate_gaussian")
    density = multivariate_normal(table.mean(), table.cov(ddof=0)).logpdf(table)
    np.testing.assert_allclose(joint.predict(table)["anomaly_score"], -density)
    assert flagged(joint) == np.argsort(density)[:4].tolist()


def test_hundreds_of_columns_do_not_underflow():
    table = pd.DataFrame(np.random.default_rng(0).normal(0, 1e6, (60, 150))).add_prefix("c")
    table.iloc[7] *= 3
    assert flagged(run("anomaly", table, models="gaussian")) == [7]
    assert flagged(run("anomaly", table)) == [7]


@pytest.mark.parametrize("model", ["multivariate_gaussian", "robust_gaussian"])
def test_a_singular_covariance_is_safe_and_a_broken_total_is_caught(model):
    table = correlated().assign(total=lambda rows: rows.a + rows.b)
    outcome = run("anomaly", table, models=model)
    new = table.iloc[[1, 1]].reset_index(drop=True)
    new.loc[1, "total"] += 1
    assert outcome.predict(new)["prediction"].tolist() == ["normal", "anomaly"]
    assert "singular-covariance" in run("anomaly", table, models=model, epsilon=0.01).findings


def test_a_gross_error_does_not_hide_a_smaller_one():
    table = correlated()
    table.loc[[3, 4], "c"] = 1e6, 2
    outcome = run("anomaly", table, quantile=0.995)
    assert outcome.table("anomalies")["odd_columns"].to_dict() == {3: "c", 4: "c"}


def test_a_bare_study_of_a_mixed_table_flags_errors_but_not_blanks_or_rare_categories():
    table = customers()
    table.loc[0, "spend"], table.loc[1, "income"], table.loc[2, "spend"] = 200, 20_000, 1100
    outcome = run("anomaly", table)
    assert sorted(flagged(outcome)) == [0, 1, 2]
    assert outcome.table("anomalies")["odd_columns"][0] in ("income; spend", "spend; income")
    predicted = outcome.predict(table.iloc[[10, 11]].assign(region=["north", "west"]))
    assert predicted["note"].tolist() == ["income missing, not judged", "region 'west' not seen in training"]
    assert predicted["prediction"][10] == "normal"


def test_blanks_do_not_bend_the_fit():
    whole = correlated(4000).to_numpy()
    holed = np.where(np.random.default_rng(1).random(whole.shape) < 0.3, np.nan, whole)
    expected, found = (fitting.multivariate(values).squared_distance(whole) for values in (whole, holed))
    assert found.mean() == pytest.approx(expected.mean(), rel=0.05)


def test_a_table_of_mostly_blanks_is_judged_column_by_column():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(100, 60))).add_prefix("c").mask(random.random((100, 60)) < 0.6)
    table.loc[5, "c0"] = 50
    outcome = run("anomaly", table)
    assert flagged(outcome) == [5]
    assert "too-many-blanks" in outcome.findings


def test_equal_rows_share_a_fate_and_a_repeated_error_is_flagged():
    table = correlated()[["a"]]
    table.loc[:11, "a"] = -9999
    assert flagged(run("anomaly", table)) == list(range(12))


@pytest.mark.parametrize("model", MODELS)
def test_every_model_takes_categories_alone_and_tiny_tables(model):
    table = pd.DataFrame({"colour": ["red", "blue"] * 30 + ["mauve"]})
    assert flagged(run("anomaly", table, models=model)) == [60]
    assert flagged(run("anomaly", pd.DataFrame({"a": [1.0, 1.1, 0.9, 1.05, 9]}), models=model)) == [4]


def test_labels_choose_the_model_and_threshold_without_the_test_rows():
    table = labelled()
    keys = {"target": "status", "models": ["gaussian", "multivariate_gaussian"], "split": {"method": "random"}}
    outcome = run("anomaly", table, **keys)
    predicted, odd = outcome.predict(outcome.test), outcome.test["status"] == "fault"
    assert outcome.fit.name == "multivariate_gaussian"
    assert outcome.metrics["roc_auc"] == pytest.approx(roc_auc_score(odd, predicted["anomaly_score"]))
    assert outcome.metrics["f1"] == pytest.approx(f1_score(odd, predicted["prediction"] == "anomaly"))
    assert outcome.metrics["f1"] > 0.8
    assert outcome.evaluation.beats_baseline
    assert "fault, the rarer value" in outcome.findings["positive-assumed"]
    losses = outcome.method.losses(outcome.study, outcome.fit.predictor, outcome.test)
    assert losses.model.mean() == pytest.approx(1 - outcome.metrics["roc_auc"])
    table.loc[outcome.test.index, "status"] = np.where(odd, "ok", "fault")
    scrambled = run("anomaly", table, **keys)
    assert scrambled.fit.params == outcome.fit.params
    assert not scrambled.evaluation.beats_baseline


@pytest.mark.parametrize(
    ("marks", "positive"), [((False, True), True), ((False, True), []), ((0.0, 1.0), 1), (("'-1'", "'1'"), "1")]
)
def test_labels_of_any_type(marks, positive):
    outcome = run("anomaly", labelled(marks), target="status", positive=positive, models="multivariate_gaussian")
    assert outcome.metrics["roc_auc"] > 0.95


def test_too_few_anomalies_fall_back_on_a_quantile():
    table = blobs([(0, 0), (9, 9)], [100, 1]).assign(label=[0] * 100 + [1])
    outcome = run("anomaly", table, target="label")
    assert {"few-anomalies", "one-sided-test"} <= outcome.findings.keys()
    assert outcome.method.losses(outcome.study, outcome.fit.predictor, outcome.test) is None


def test_a_time_split_validates_forwards():
    table = labelled().assign(day=pd.date_range("2020", periods=600))
    outcome = run("anomaly", table, target="status", time="day", models="multivariate_gaussian")
    assert outcome.test.index.min() == 480
    assert outcome.fit.params["threshold_by"] == "f1"


def test_the_tuned_threshold_has_the_best_f1():
    random = np.random.default_rng(0)
    odd = random.random(200) < 0.2
    scores = (random.normal(size=200) + odd).round(1)
    cut, f1 = best_threshold(odd, scores, "f1", floor=scores.min() - 1)
    assert f1 == pytest.approx(f1_score(odd, scores > cut))
    assert f1 == pytest.approx(max(f1_score(odd, scores > other) for other in np.unique(scores)))


def test_the_auc_interval_covers_the_truth():
    random, odd, truth = np.random.default_rng(0), np.arange(500) < 60, norm.cdf(1 / np.sqrt(2))
    rankings = [scoring.labelled(random.normal(size=500) + odd, odd, odd) for _ in range(200)]
    intervals = [confidence_interval(resampled(each, 0), metrics_of("anomaly")["roc_auc"]) for each in rankings]
    assert 0.92 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.98


@pytest.mark.parametrize(
    ("keys", "error", "message"),
    [
        ({"epsilon": 0.1, "quantile": 0.1}, StudyError, "Keep one"),
        ({"epsilon": 0.1, "models": "isolation_forest"}, StudyError, "is a density"),
        ({"models": MODELS}, StudyError, "only labels can choose"),
        ({"positive": 1}, StudyError, "Name that column"),
        ({"target": "status", "positive": "falt"}, DataError, "Did you mean 'fault'"),
        ({"target": "status", "positive": ["ok", "fault"]}, DataError, "none shows what is normal"),
        ({"target": "a"}, DataError, "not plain which rows"),
    ],
)
def test_mistakes_are_explained(keys, error, message):
    with pytest.raises(error, match=message):
        run("anomaly", labelled(), **keys)
