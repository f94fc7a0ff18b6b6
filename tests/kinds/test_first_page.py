"""The first page of a forecast, a clustering, a PCA, an anomaly study, a recommender and an agent."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from igarape.kinds.forecast.models.baselines import Naive
from igarape.ml.plain_words import how_it_works, model_name
from igarape.ml.registry import REGISTRY
from tests.kinds.forecast import studies as forecasts
from tests.kinds.recommendation import studies as ratings
from tests.kinds.unsupervised.running import blobs
from tests.stages import models_of, run_study, study_of

KINDS = ["forecast", "clustering", "pca", "anomaly", "recommendation", "reinforcement"]
LEVEL = {"labels": {"y": "Level (m)"}, "thresholds": [100.25], "models": ["ets", "theta"], "backtest": {"windows": 6}}


@cache
def done(kind):
    if kind == "forecast":
        return forecasts.run(forecasts.series(), **LEVEL)
    if kind == "recommendation":
        study = ratings.study_of(models=[ratings.UNTUNED_ALS], shortlist="all", labels={"rating": "Mark (stars)"})
        return ratings.run(study, ratings.camps())
    if kind == "reinforcement":
        return run_study(study_of(kind, environment="prisoners_dilemma", models="value_iteration", test_episodes=10))
    return run_study(study_of(kind, **({"max_k": 4} if kind == "clustering" else {})), blobs([[0, 0, 0], [0, 9, 0]]))


def said(kind, sentences, language="en"):
    return [sentence.say(language, done(kind).study.glossary(language)) for sentence in sentences]


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_is_short_plain_and_repeats_nothing(kind):
    evaluation = done(kind).evaluation
    assert 2 <= len(evaluation.brief.about) <= 4 and 1 <= sum(chart.leading for chart in evaluation.charts) <= 2
    assert all(sentence in evaluation.answer for sentence in evaluation.statistics)
    assert any(sentence not in evaluation.statistics for sentence in evaluation.answer)
    sentences = [*evaluation.answer, *evaluation.brief.about, *(chart.caption for chart in evaluation.charts)]
    assert len({*said(kind, sentences), *said(kind, sentences, "pt-BR")}) == 2 * len(sentences)


@pytest.mark.parametrize(("kind", "unit"), [("forecast", "m"), ("recommendation", "stars")])
def test_the_big_number_is_the_mean_error_in_the_targets_unit(kind, unit):
    number, shown_unit = said(kind, [done(kind).evaluation.brief.figure])[0].split("\xa0")
    assert (float(number), shown_unit) == (pytest.approx(done(kind).metrics["mae"], rel=0.05), unit)


def test_the_big_number_counts_groups_components_or_flagged_rows():
    for kind, metric in {"clustering": "k", "pca": "components", "anomaly": "anomalies"}.items():
        assert done(kind).evaluation.brief.figure.say() == str(int(done(kind).metrics[metric]))


def test_the_column_that_separates_the_clusters_is_named():
    assert "The clusters differ most in b." in said("clustering", done("clustering").evaluation.brief.about)


def test_a_forecast_names_only_what_its_models_heed():
    assert "It follows the seasonal pattern of the past (yearly)." in said(
        "forecast", done("forecast").evaluation.brief.about
    )
    table = forecasts.series(60).assign(price=np.arange(60.0) % 7, heat=np.arange(60.0) % 5)
    keys = {"known": "price", "past": "heat", "backtest": {"windows": 1}}
    about = {model: forecasts.run(table, models=model, **keys).evaluation.brief.about for model in ("ets", "naive")}
    assert about["ets"][-1].say() == "Besides the series' own history, it takes into account price."
    assert [sentence.say() for sentence in about["naive"]] == ["The model repeats the last value."]


def test_a_forecast_is_shown_rounded_with_its_unit_and_written_whole():
    outlook = done("forecast").fit.predictor.outlook()
    written, shown, sentences = outlook.files["forecast"], outlook.tables[0].frame, said("forecast", outlook.answer)
    assert f"of Level (m) is {shown['prediction'].iloc[-1].say()}\xa0m" in sentences[0]
    assert sentences[0].count("\xa0m") == 4
    assert "above 100.25\xa0m" in sentences[-1]
    lost = (written["prediction"] - shown["prediction"].map(str).astype(float)).abs()
    assert (lost > 0).all() and (lost < (written["upper"] - written["lower"]) / 10).all()


def test_stored_notes_follow_the_study_and_predicted_ones_the_user(monkeypatch):
    monkeypatch.setenv("IGARAPE_LANGUAGE", "pt-BR")
    short = forecasts.run(forecasts.series(7), models="naive", horizon=1, language="en")
    assert short.table("backtest")["note"][0] == "its series has fewer than 8 values"
    assert short.fit.predictor.outlook("en").files["forecast"]["note"][0] == "its series has fewer than 8 values"
    assert short.fit.predictor.forecast().table["note"][0] == "a série tem menos de 8 valores"
    stranger = done("recommendation").predict(pd.DataFrame({"user": ["nobody"], "item": [1]}))
    assert stranger["note"][0].startswith("usuário desconhecido")


@pytest.mark.parametrize("kind", KINDS)
def test_each_built_in_model_has_its_own_words(kind):
    assert [name for name, model in models_of(kind).items() if not {"called", "works"} <= vars(model).keys()] == []


def test_an_added_model_does_not_take_its_parents_words(monkeypatch):
    class Mine(Naive):
        name = "mine"

    monkeypatch.setitem(REGISTRY["forecast"], "mine", Mine)
    assert model_name("forecast", "mine").say() == "model 'mine'"
    assert "'mine'" in how_it_works("forecast", "mine").say()
