"""The bundled studies and the cold-start case give their known values."""

import pandas as pd
import pytest

from igarape.data.reading.read import read_files
from igarape.data.reading.settings import ReadSettings
from igarape.study.load import load_study
from tests.kinds.recommendation.studies import camps, run, study_of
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


def test_book_music_shows_the_three_neighbours_behind_its_answer():
    study = bundled("book-music")
    done = run(study, typed_rows(study))
    near = done.table("neighbours")
    assert (near["neighbour"].tolist(), near["rating"].tolist()) == (["1", "2", "6"], [5, 4, 2])
    assert near["similarity"].tolist() == pytest.approx([5 / 26**0.5, 4 / 21**0.5, 2 / 37**0.5])
    assert near["similarity"] @ near["rating"] / near["similarity"].sum() == pytest.approx(4.148005, abs=1e-6)
    (bars,) = next(chart for chart in done.evaluation.charts if chart.name == "neighbours").layers
    assert bars.values.tolist() == near["similarity"].tolist() and bars.names[2].say() == "User 6: rating 2"
    example = done.evaluation.brief.about[-1].say("pt-BR", study.glossary("pt-BR"))
    assert "“música nova” ao usuário 7, com nota estimada de 4,15" in example


@pytest.mark.parametrize("model", ["user_knn", "item_knn"])
@pytest.mark.parametrize("rating", ["rating", None])
def test_the_neighbours_shown_add_up_to_the_estimate(model, rating):
    table = camps().assign(rating=lambda rows: rows["rating"] - 1)  # A rating of zero is a rating.
    done = run(study_of(models=[{model: {"neighbours": 5}}], rating=rating, shortlist="all"), table)
    near, first = done.table("neighbours"), done.table("example_lists").iloc[0]
    if rating is None:
        assert near["similarity"].sum() == pytest.approx(first["score"])
        return
    fitted, knn = done.fit.predictor, done.fit.predictor.ranker.scorer
    usual = knn.user_offsets[fitted.users == first["user"]] + knn.item_offsets[fitted.items == first["item"]]
    rebuilt = usual.item() + near["similarity"] @ near["departure"] / (near["similarity"].sum() + 0.1)
    assert len(near) == 5 and min(max(rebuilt, 0), 4) == pytest.approx(first["score"], abs=1e-5)
    given, others = done.train.set_index(["user", "item"])["rating"], near["neighbour"].astype(int)
    pairs = [(each, int(first["item"])) if model == "user_knn" else (int(first["user"]), each) for each in others]
    assert near["rating"].tolist() == given[pairs].tolist()


def test_book_als_tells_the_known_ratings_from_the_filled_ones():
    study = bundled("book-als")
    done = run(study, typed_rows(study))
    (grid,) = next(chart for chart in done.evaluation.charts if chart.name == "completed_ratings").layers
    assert grid.values.tolist() == [[0, 0, 1], [0, 1, 1], [0, 0, 1], [1, 0, 0]]
    assert [each.say() for each in grid.cells[3][1:]] == ["2.00 (2)", "5.00 (5)"]
    filled = done.predict(pd.DataFrame({"user": [4], "item": ["A"]}))["prediction"].item()
    assert grid.cells[3][0].say() == f"{filled:.2f} (?)"
    assert done.table("completed_ratings")["rating"].dropna().tolist() == [5, 3, 4, 1, 1, 2, 5]
