"""The report's first page, and the figures of how the prediction moves with each column."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from igarape.core.chart import Bars
from igarape.ml.selection import Candidate
from igarape.ml.supervised.model import SupervisedModel
from igarape.ml.supervised.models.boosting import Boosting
from igarape.ml.supervised.models.linear import Ridge
from igarape.ml.supervised.names import model_in_words
from tests.ml.supervised.studies import chart_of, simulated, train
from tests.stages import models_of

NBSP = "\N{NO-BREAK SPACE}"


def said(trained, sentences, language="en"):
    return [each.say(language, trained.study.glossary(language)) for each in sentences]


def test_a_line_leads_with_its_error_and_slope_in_the_datas_units():
    random = np.random.default_rng(0)
    x = random.uniform(0, 100, 400)
    table = pd.DataFrame({"x": x, "y": 500 - 2.5 * x + random.normal(0, 20, 400)})
    trained = train(table, "regression", models="linear", labels={"x": "Distance (km)", "y": "Load (MW)"})
    brief, slope = trained.evaluation.brief, -np.polyfit(trained.train["x"], trained.train["y"], 1)[0]
    assert said(trained, [brief.figure]) == [f"{trained.metrics['mae']:.1f}{NBSP}MW"]
    assert said(trained, brief.about)[1] == (
        f"When Distance (km) goes up by 1{NBSP}km, the prediction goes down by {slope:.2f}{NBSP}MW."
    )
    assert said(trained, [brief.model], "pt-BR") == ["regressão linear"]
    shown = trained.table("coefficients-rounded")["coefficient"]
    assert shown[1] == round(-slope, 2) and trained.table("coefficients")["coefficient"][1] == pytest.approx(-slope)


@pytest.mark.parametrize(("kind", "model"), [("regression", "linear"), ("classification", "logistic")])
def test_the_first_page_is_short_plain_and_says_nothing_twice(kind, model):
    trained = train(simulated(kind, 600), kind, models=model)
    evaluation = trained.evaluation
    page = said(trained, [each for each in evaluation.answer if each not in evaluation.statistics])
    about = said(trained, evaluation.brief.about)
    assert len(set(page + about)) == len(page + about) and 2 <= len(about) <= 4
    assert not any(word in " ".join(page + about) for word in ("R²", "ROC", "interval"))
    assert all(part in about[1] for part in ("when a is higher", "when b is lower", "when c is “q”"))
    assert [chart.name for chart in evaluation.charts if chart.leading][1:] == ["dependence-1"]


def test_a_rare_class_cannot_flatter_the_big_number():
    table = simulated("regression", rows=600)
    table["y"] = (np.random.default_rng(1).random(600) < 0.04).astype(int)
    trained = train(table, "classification", models="logistic")
    assert trained.metrics["accuracy"] > 0.9 and trained.evaluation.brief.figure.say() == "50%"


def test_many_classes_count_alike_and_stand_under_their_names():
    labels = {"y": {"values": {"low": "small", "middle": "medium", "high": "large"}}}
    trained = train(simulated("classification", classes=3), "classification", models="logistic", labels=labels)
    evaluation = trained.evaluation
    balanced = balanced_accuracy_score(trained.test["y"], trained.predict(trained.test)["prediction"])
    assert evaluation.brief.figure.say() == f"{balanced:.0%}" and "33%" in evaluation.brief.meaning.say()
    lines = chart_of(evaluation, "dependence-1").layers
    assert sum(line.y for line in lines) == pytest.approx(1)
    for names in (chart_of(evaluation, "confusion").layers[0].rows, [line.label for line in lines]):
        assert said(trained, names) == ["large", "small", "medium"]


def test_a_linear_models_dependence_is_its_coefficients():
    trained = train(simulated("regression"), "regression", models="linear")
    coefficients = trained.table("coefficients").set_index("term")["coefficient"]
    charts = [chart for chart in trained.evaluation.charts if chart.name.startswith("dependence")]
    assert len(charts) == 3
    for chart in charts:
        if isinstance(layer := chart.layers[0], Bars):
            means = dict(zip(said(trained, layer.names), layer.values, strict=True))
            assert means["q"] - means["p"] == pytest.approx(coefficients["c=q"])
        else:
            assert np.diff(layer.y) / np.diff(layer.x) == pytest.approx(coefficients[chart.x_label])
            assert layer.x[[0, -1]] == pytest.approx(trained.train[chart.x_label].quantile([0.05, 0.95]))


def test_dependence_is_the_mean_probability_with_the_column_set():
    table = simulated("classification", rows=100).assign(c=lambda rows: rows["c"] == "q")
    trained = train(table, "classification", models={"forest": {"n_estimators": 10}})
    chart = chart_of(trained.evaluation, "dependence-1")
    for value, mean in zip(chart.layers[0].x[::9], chart.layers[0].y[::9], strict=True):
        changed = trained.train.assign(**{chart.x_label: value})
        assert trained.predict(changed)["probability_yes"].mean() == pytest.approx(mean)


def test_no_direction_is_given_where_the_data_go_the_other_way():
    a, noise = np.random.default_rng(0).normal(size=(2, 300))
    table = pd.DataFrame({"a": a, "b": a + 0.3 * noise}).assign(y=lambda rows: 3 * rows["a"] - 2 * rows["b"])
    evaluation = train(table, "regression", models="linear").evaluation
    assert [each.say() for each in evaluation.brief.about[1:3]] == [
        "It relies most on a and b.",
        "Other things being equal, it predicts more when a is higher.",
    ]
    assert "the other way" in chart_of(evaluation, "dependence-2").caption.say()


def test_a_blend_names_its_members_and_an_added_model_its_name():
    class Added(SupervisedModel):
        name = "added"

    name, account = model_in_words([Candidate.of(each) for each in (Ridge(), Boosting(), Boosting())], [0.4, 0.3, 0.3])
    assert name.say() == "a blend of 3 models"
    assert account.say().endswith("boosted trees (60%) and ridge regression (40%).")
    assert all("'added'" in each.say("pt-BR") for each in model_in_words([Candidate.of(Added())], [1.0]))


def test_every_model_that_is_fitted_has_its_own_words():
    models = models_of("regression") | models_of("classification")
    words = [model.works.say() for name, model in models.items() if name not in ("auto", "naive_bayes")]
    assert len(set(words)) == len(words)


def test_row_notes_follow_the_users_language(monkeypatch):
    trained = train(simulated("regression"), "regression", models="linear")
    rows = pd.DataFrame({"a": [50.0], "b": [1.0], "c": ["new"]})
    monkeypatch.setenv("IGARAPE_LANGUAGE", "pt-BR")
    note = trained.predict(rows)["note"][0]
    assert "a fora da faixa do treino (0,0" in note and "c: valor 'new' não visto no treino" in note
    assert trained.fit.predictor.effects(rows)["note"][0].startswith("maiores efeitos: a +4")
