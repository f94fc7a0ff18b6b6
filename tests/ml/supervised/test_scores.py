"""Metrics, intervals and statistics, against scikit-learn, statsmodels and simulation."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from igarape.ml.intervals import confidence_interval, resampled
from igarape.ml.metrics import metrics_of
from igarape.ml.supervised.explaining import coefficients
from igarape.ml.supervised.target import Target
from tests.ml.supervised.studies import simulated, table_of, train

NUMBER = Target("y")


def test_regression_metrics():
    scores = Target.scores(NUMBER, np.array([12.0, 10, 25, 18, 30, 28]), np.array([14.0, 9, 20, 16, 31, 27]))
    assert scores == pytest.approx({"mse": 6, "rmse": 6**0.5, "mae": 2, "r2": 0.898734}, abs=1e-6)
    assert "r2" not in Target.scores(NUMBER, np.full(3, 0.1), np.arange(3.0))


@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (4, None)])
def test_classification_metrics_equal_scikit_learns(classes, positive):
    random = np.random.default_rng(0)
    actual, chances = random.integers(classes, size=300), random.integers(1, 6, (300, classes)).astype(float)
    chances /= chances.sum(axis=1, keepdims=True)
    said = chances.argmax(axis=1)
    how = {"average": "macro"} if positive is None else {"pos_label": positive}
    expected = {
        "accuracy": metrics.accuracy_score(actual, said),
        "precision": metrics.precision_score(actual, said, **how),
        "recall": metrics.recall_score(actual, said, **how),
        "f1": metrics.f1_score(actual, said, **how),
        "specificity": np.mean(
            [np.mean(said[actual != code] != code) for code in range(classes) if positive in (None, code)]
        ),
        "roc_auc": metrics.roc_auc_score(actual, chances if classes > 2 else chances[:, 1], multi_class="ovr"),
        "log_loss": metrics.log_loss(actual, chances),
        "brier": metrics.brier_score_loss(actual, chances),
    }
    assert Target.scores(Target("y", list(range(classes)), positive), actual, chances) == pytest.approx(expected)


def interval(target, actual, estimate, metric, dependence=None):
    known = metrics_of("classification" if target.labels else "regression")
    return confidence_interval(resampled(target.outcomes(actual, estimate, dependence), 0), known[metric])


def test_an_interval_is_that_of_all_the_rows_and_widens_when_they_are_dependent():
    errors = np.random.default_rng(0).normal(size=40_000)
    assert np.ptp(interval(NUMBER, errors, 0 * errors, "mse")) == pytest.approx(3.92 * (2 / 40_000) ** 0.5, rel=0.12)
    groups = np.arange(40_000) // 100
    assert np.ptp(interval(NUMBER, errors[groups], 0 * errors, "mse", groups)) == pytest.approx(
        3.92 * (2 / 400) ** 0.5, rel=0.2
    )


def test_an_interval_from_few_groups_is_as_wide_as_students():
    errors = np.array([1.0, 2, 3, 4, 5, 6]) + 10
    assert interval(NUMBER, errors, 0 * errors, "mae") == pytest.approx((13.5 - 1.963, 13.5 + 1.963), abs=0.2)


def test_the_auc_interval_agrees_with_resampling_the_rows():
    random = np.random.default_rng(0)
    actual = (random.random(400) < 0.3).astype(int)
    chance = 1 / (1 + np.exp(-actual - random.normal(size=400)))
    target, chances = Target("y", [0, 1], 1), np.column_stack([1 - chance, chance])
    plain = [
        Target.scores(target, actual[rows], chances[rows])["roc_auc"] for rows in random.integers(400, size=(400, 400))
    ]
    assert interval(target, actual, chances, "roc_auc") == pytest.approx(np.quantile(plain, [0.025, 0.975]), abs=0.01)


@pytest.mark.parametrize("model", ["linear", "tree"])
def test_prediction_intervals_cover_what_they_promise(model):
    trained = train(simulated("regression", 1000), "regression", models=model, split="none")
    new = simulated("regression", 10_000, seed=1)
    predicted = trained.predict(new)
    assert 0.87 <= new["y"].between(predicted["lower"], predicted["upper"]).mean() <= 0.93


def design(rows):
    return pd.get_dummies(rows[["a", "b", "c"]], drop_first=True, dtype=float).assign(one=1.0).iloc[:, [4, 0, 1, 2, 3]]


def test_the_coefficient_table_and_its_checks_are_statsmodels_in_the_datas_units():
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats.diagnostic import het_breuschpagan

    trained = train(simulated("regression"), "regression", models="linear")
    evaluation, expected = trained.evaluation, OLS(trained.train["y"], design(trained.train)).fit()
    table = table_of(evaluation, "coefficients").set_index("term")
    assert table.loc["c=p", "coefficient"] == 0
    theirs = np.column_stack([expected.params, expected.bse, expected.conf_int(), expected.pvalues])
    assert table.drop("c=p").to_numpy() == pytest.approx(theirs)
    checks = table_of(evaluation, "assumptions").set_index("check")
    assert checks.loc["even", "p_value"] == pytest.approx(het_breuschpagan(expected.resid, expected.model.exog)[1])
    assert set(checks["verdict"]) == {"holds"} and not evaluation.findings


def test_standard_errors_from_a_sample_are_those_of_all_the_rows(monkeypatch):
    trained = train(simulated("regression", 3000), "regression", models="linear")
    whole = table_of(trained.evaluation, "coefficients")
    monkeypatch.setattr(coefficients, "MOST_ROWS", 800)
    pd.testing.assert_frame_equal(table_of(trained.evaluation, "coefficients").iloc[:, :3], whole.iloc[:, :3], rtol=0.1)


def test_logistic_coefficients_speak_of_the_positive_class():
    from statsmodels.discrete.discrete_model import Logit

    trained = train(simulated("classification"), "classification", models="logistic", positive="no")
    table = table_of(trained.evaluation, "coefficients").set_index("term").drop("c=p")
    expected = Logit(trained.train["y"] == "no", design(trained.train)).fit(disp=False)
    assert table[["unpenalised", "std_error"]].to_numpy() == pytest.approx(
        np.column_stack([expected.params, expected.bse])
    )
    assert expected.params["a"] < table.loc["a", "coefficient"] < 0


def test_a_curve_and_repeated_features_are_named():
    table = simulated("regression")
    curved = train(table.assign(y=table["y"] + table["a"] ** 2), "regression", models="linear").evaluation
    assert "because the relation looks curved" in str(curved.findings[-1])
    twice = train(table.assign(metres=table["a"] / 100), "regression", models="linear").evaluation
    assert str(twice.findings[-1]).endswith("one by one: metres.")


def test_importance_and_correlations_credit_the_right_column():
    trained = train(simulated("regression").assign(z=np.arange(200) % 7), "regression", models="linear")
    evaluation = trained.evaluation
    assert table_of(evaluation, "importance")["feature"].iloc[-1] == "z"
    expected = [trained.train["a"].corr(trained.train["y"], how) for how in ("pearson", "spearman", "kendall")]
    assert table_of(evaluation, "correlations").set_index("feature").loc["a"].tolist() == pytest.approx(expected)


def test_a_flawless_score_on_few_rows_is_not_certain():
    actual = np.arange(20) % 2
    assert interval(Target("y", [0, 1], 1), actual, np.eye(2)[actual], "accuracy") == pytest.approx(
        (0.8316, 1), abs=1e-4
    )


def rare(rows, share):
    random = np.random.default_rng(0)
    return pd.DataFrame({"x": random.normal(size=rows), "y": random.random(rows) < share})


def test_the_answer_opens_with_what_was_predicted():
    answer = train(simulated("regression"), "regression", models="linear").evaluation.answer
    assert str(answer[0]) == "The model predicts y from a, b and c."


@pytest.mark.parametrize("metric", ["f1", "recall", "precision", "accuracy"])
def test_a_low_threshold_does_not_let_noise_beat_the_baseline(metric):
    evaluation = train(rare(600, 0.2), "classification", models="tree", metric=metric, threshold=0.1).evaluation
    assert evaluation.headline == metric and str(evaluation.baselines[0].name) == "always answering false"
    assert evaluation.findings[0].code in ("no-better-than-baseline", "gain-uncertain")
    assert evaluation.answer[0] == evaluation.findings[0].text


def test_two_rare_test_rows_prove_nothing():
    table = rare(200, 0).assign(day=range(200))
    table.loc[[5, 50, 100, 180, 190], ["x", "y"]] = 1.0, True
    evaluation = train(table, "classification", models="logistic", time="day").evaluation
    assert evaluation.metrics["roc_auc"] > 0.7 and "roc_auc" not in evaluation.intervals
    assert evaluation.findings[0].code == "gain-uncertain"


def test_a_model_that_knows_one_more_class_is_judged_on_the_same_scale():
    table = simulated("classification")
    wider = pd.concat([table, table[:1].assign(a=99.0, y="maybe")], ignore_index=True)
    two, three = (train(rows, "classification", models="tree", split="none") for rows in (table, wider))
    new = simulated("classification", seed=1)
    losses = [each.method.losses(each.study, each.fit.predictor, new).baseline.mean() for each in (two, three)]
    assert losses == pytest.approx([0.25, 0.25], abs=0.001)


def test_the_errors_of_a_large_target_are_not_taken_for_rounding():
    table = simulated("regression")
    small, large = (train(table.assign(y=table["y"] + more), "regression", models="linear") for more in (0, 1e11))
    assert str(large.evaluation.answer[1]) == str(small.evaluation.answer[1])
