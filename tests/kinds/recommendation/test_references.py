"""The bundled studies and the cold-start case give their known values."""

import pandas as pd
import pytest

from igarape.data.reading.read import read_files
from igarape.data.reading.settings import ReadSettings
from igarape.study.load import load_study
from tests.kinds.recommendation.studies import run, study_of
from tests.paths import CASES, PUBLIC_DATA, ROOT, needs_public_data


def bundled(name, *overrides):
    return load_study(ROOT / "studies" / f"{name}.yaml", None, overrides).study


def typed_rows(study):
    header, *rows = study.source.rows
    return pd.DataFrame(rows, columns=header)


def test_book_music():
    study = bundled("book-music")
    recommender = run(study, typed_rows(study)).fit.predictor
    listed = recommender.predict(pd.DataFrame({"listener": [7]})).table
    assert listed["music"].tolist() == ["new song"]
    assert listed["prediction"].item() == pytest.approx(4.148005, abs=1e-6)


@pytest.mark.parametrize("seed", [42, 1, 2])
def test_book_als(seed):
    study = bundled("book-als", f"seed={seed}")
    table = typed_rows(study)
    predicted = run(study, table).fit.predictor.predict(table).table["prediction"]
    assert predicted.tolist() == pytest.approx(table["rating"].tolist(), abs=0.01)


@pytest.mark.parametrize("models", ["auto", "als", "user_knn", "item_knn", "popularity"])
def test_cold_start(models):
    training = read_files([("ratings.csv", CASES / "cold-start" / "ratings.csv")], ReadSettings())
    pairs = read_files(
        [("predict.csv", CASES / "cold-start" / "predict.csv")],
        ReadSettings(),
        inferred_schema=training.inferred_schema,
    )
    study = study_of(user="usuario", rating="nota", split={"method": "none"}, models=models)
    predictions = run(study, training.table).fit.predictor.predict(pairs.table)
    estimates, notes = predictions.table["prediction"], predictions.table["note"]
    marks = [note.partition(":")[0] for note in notes]
    assert marks == ["", "", "unknown user", "unknown item", "unknown user and unknown item"]
    assert estimates[4] == 3.125 and "overall mean (3.125)" in notes[4]
    assert estimates.between(1, 5).all() and estimates[:3].tolist() == pytest.approx([2, 4, 5], abs=0.2)
    assert [finding.code for finding in predictions.findings] == ["unknown-users", "unknown-items"]


@needs_public_data
@pytest.mark.parametrize("overrides", [(), ("models=als",)])
def test_movielens(overrides):
    ratings, movies = (pd.read_csv(PUBLIC_DATA / "movielens" / name) for name in ("ratings.csv", "movies.csv"))
    evaluation = run(bundled("movielens", *overrides), ratings, movies).evaluation
    assert evaluation.metrics["rmse"] <= 0.86
    assert evaluation.metrics["ndcg_at_k"] > evaluation.baselines[0].metrics["ndcg_at_k"]
