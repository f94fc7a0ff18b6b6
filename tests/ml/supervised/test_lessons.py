"""The numbers behind the textbook's figures and tables."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from igarape.storage.codec import dumps, loads
from tests.ml.supervised.studies import chart_of, simulated, train

ACAI = pd.DataFrame({"x": [120, 80, 150, 90, 110], "y": [55, 32, 63, 40, 52]})
WHOLE = {"split": {"method": "none"}}


def curved(start=0.0):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 120)
    return pd.DataFrame({"x": start + x, "y": 20 + 4 * x - 3 * x**2 + 0.3 * x**3 + random.normal(size=120)})


def test_polynomial_terms_are_numpys_and_the_folds_choose_the_degree():
    trained = train(curved(), "regression", models={"linear": {"degree": [1, 2, 3]}}, **WHOLE)
    expected = np.polyfit(trained.train["x"], trained.train["y"], 3)
    table = trained.table("coefficients")
    assert table["term"].tolist() == ["(intercept)", "x", "x^2", "x^3"]
    assert table["coefficient"].tolist() == pytest.approx(expected[::-1])
    curve = chart_of(trained.evaluation, "fit").layers[1]
    assert curve.y == pytest.approx(np.polyval(expected, curve.x))
    for degree, line in enumerate(chart_of(trained.evaluation, "lines").layers[1:], 1):
        assert line.y == pytest.approx(np.polyval(np.polyfit(trained.train["x"], trained.train["y"], degree), line.x))
    assert trained.evaluation.brief.model.say() == "linear regression of degree 3"


def test_powers_of_years_are_exact_and_stored_and_a_blank_is_filled_first():
    table = curved(2000).assign(flag=np.arange(120) % 2)
    trained = train(table, "regression", models={"linear": {"degree": 4}}, **WHOLE)
    design = np.column_stack([np.vander(table["x"] - 2000, 5), table["flag"]])
    stored = loads(dumps(trained.fit.predictor))
    assert stored.blend.estimate(table) == pytest.approx(design @ np.linalg.lstsq(design, table["y"])[0])
    assert trained.table("coefficients")["term"].tolist()[-2:] == ["(x-2005)^4", "flag"]
    blank, median = stored.blend.estimate(pd.DataFrame({"x": [np.nan, table["x"].median()], "flag": 0}))
    assert blank == pytest.approx(median)


@pytest.fixture(scope="module")
def descents():
    models = {"gradient_descent": {"learning_rate": [0.5, 0.01, 2.1], "epochs": 100}}
    return train(ACAI, "regression", models=models, **WHOLE)


def test_a_diverging_rate_stays_in_the_cost_figure(descents):
    good, _, diverging = chart_of(descents.evaluation, "cost").layers
    assert [good.label.say(), diverging.label.say()] == ["rate 0.5", "rate 2.1 (diverges)"]
    least, start = good.y[-1], np.mean(ACAI["y"] ** 2) / 2
    assert diverging.y == pytest.approx(least + (start - least) * 1.1 ** (2 * diverging.x))


def test_each_descent_moves_along_the_cost_of_the_slope(descents):
    bowl, good, slow, diverging = chart_of(descents.evaluation, "cost-by-slope").layers
    best = np.polyfit(ACAI["x"], ACAI["y"], 1)[0]
    for line in (bowl, good, slow, diverging):
        assert line.y == pytest.approx([np.var(ACAI["y"] - slope * ACAI["x"]) / 2 for slope in line.x])
    assert [good.x[-1], slow.x[-1]] == pytest.approx([best, best * (1 - 0.99**100)])
    assert diverging.x[:3] == pytest.approx(best * (1 - (-1.1) ** np.arange(1, 4)))


def test_each_rate_that_does_not_diverge_has_its_line(descents):
    _, good, slow = chart_of(descents.evaluation, "lines").layers
    exact = np.polyval(np.polyfit(ACAI["x"], ACAI["y"], 1), good.x)
    assert good.y == pytest.approx(exact) and slow.y == pytest.approx(exact * (1 - 0.99**100))


def test_rows_are_shown_before_and_after_encoding():
    table = pd.DataFrame({"size": [10, 20, 50], "soil": ["clay", "sand", "clay"], "y": [1.0, 2.0, 4.0]})
    trained = train(table, "regression", models="ridge", features={"size": "minmax", "soil": "onehot"}, **WHOLE)
    assert [[name, way, *sorted(examples)] for name, way, *examples in trained.table("encoding").to_numpy()] == [
        ["size", "minmax", "10 → 0", "20 → 0.25", "50 → 1"],
        ["soil=clay", "onehot", "clay → 1", "clay → 1", "sand → 0"],
        ["soil=sand", "onehot", "clay → 0", "clay → 0", "sand → 1"],
    ]


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_the_sigmoid_gives_each_rows_probability_and_the_boundary_has_every_row(positive):
    table = simulated("classification").drop(columns="c")
    trained = train(table, "classification", models="logistic", positive=positive)
    chances = trained.predict(trained.test)[f"probability_{positive}"]
    for points, name in zip(chart_of(trained.evaluation, "sigmoid").layers, ["no", "yes"], strict=False):
        assert expit(points.x) == pytest.approx(chances[trained.test["y"] == name].to_numpy())
        assert (points.y == (name == positive)).all()
    assert sorted(chart_of(trained.evaluation, "boundary").layers[1].x) == sorted(table["a"])


@pytest.mark.parametrize("classes", [2, 3])
def test_each_candidates_roc_has_its_validation_score_for_an_area(classes):
    models = ["logistic", {"tree": {"max_depth": 1}}]
    trained = train(simulated("classification", classes=classes), "classification", models=models)
    lines = chart_of(trained.evaluation, "roc-candidates").layers[1:]
    assert [line.label.say().partition(":")[0] for line in lines] == ["logistic regression", "decision tree"]
    areas = [np.trapezoid(line.y, line.x) for line in lines]
    assert areas == pytest.approx([each.scores["roc_auc"] for each in trained.fit.candidates], abs=0.003)


def test_naive_bayes_shows_its_priors_and_smoothed_word_probabilities():
    table = pd.DataFrame({"text": ["win cash", "win now", "see you", "see you now", "call you"], "y": list("sshhh")})
    trained = train(table, "classification", models="multinomial_nb", features={"text": "counts"}, **WHOLE)
    assert trained.table("priors")["prior"].tolist() == pytest.approx([0.6, 0.4])
    chances = trained.table("word-probabilities").set_index("word")
    assert chances.loc["win"].tolist() == pytest.approx([(0 + 1) / (7 + 6), (2 + 1) / (4 + 6)])
    assert trained.evaluation.brief.about[1].say() == "The words that point most to “s” are “win”, “cash” and “now”."


def test_a_lesson_is_shown_only_where_it_applies():
    evaluation = train(simulated("classification").drop(columns="c"), "classification", models="tree").evaluation
    names = {part.name for part in [*evaluation.charts, *evaluation.tables]}
    assert not names & {"sigmoid", "roc-candidates", "cost", "cost-by-slope", "lines", "priors", "encoding"}
