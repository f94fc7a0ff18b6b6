"""The sparse, batched arithmetic against the textbook's loops."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from igarape.core import arrays
from igarape.core.errors import StudyError
from igarape.kinds.recommendation import neighbours
from igarape.kinds.recommendation.averages import damping
from igarape.kinds.recommendation.factors import solve_rows
from igarape.storage.codec import dumps, loads
from tests.kinds.recommendation.studies import ITEMS, camp_items, camps, estimates, fitted, run, study_of
from tests.stages import models_of

PERSONAL = [name for name in models_of("recommendation") if name != "popularity"]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", 5000)


@pytest.mark.parametrize("weighted", [False, True])
def test_batched_solves_equal_one_ridge_regression_per_row(weighted, small_blocks):
    random = np.random.default_rng(0)
    present = random.random((200, 50)) < np.linspace(0, 1, 200)[:, None]
    targets, vectors = sparse.csr_array(present * random.normal(size=present.shape)), random.normal(size=(50, 8))
    weights = random.uniform(1, 5, targets.nnz) if weighted else np.ones(targets.nnz)
    prior = np.diag(np.arange(1.0, 9))
    solved = solve_rows(targets, vectors, prior, weights if weighted else None)
    for row in range(200):
        own = slice(*targets.indptr[row : row + 2])
        x, w = vectors[targets.indices[own]], weights[own]
        assert solved[row] == pytest.approx(np.linalg.solve(x.T * w @ x + prior, x.T * w @ targets.data[own]))


def similarity(x, y, measure):
    if measure == "cosine":
        return x @ y / np.sqrt((x @ x) * (y @ y))
    if measure == "pearson":
        return np.corrcoef(x, y)[0, 1] if len(x) > 1 else 0
    return 1 / (1 + np.sqrt(np.mean((x - y) ** 2)))


@pytest.mark.parametrize("measure", ["cosine", "pearson", "euclidean"])
@pytest.mark.parametrize("model", ["user_knn", "item_knn"])
def test_neighbours_are_the_nearest_among_those_with_a_rating(model, measure, small_blocks):
    table = camps(users=45).assign(rating=lambda rows: np.random.default_rng(1).uniform(1, 5, len(rows)))
    recommender = fitted(table, {model: {"neighbours": 3, "similarity": measure, "centre": False}})
    grid = table.pivot(index="user", columns="item", values="rating").to_numpy()
    grid = grid if model == "user_knn" else grid.T
    for row, column in np.argwhere(np.isnan(grid))[::40]:
        raters = np.flatnonzero(~np.isnan(grid[:, column]))
        shared = ~np.isnan(grid[row] + grid[raters])
        alike = np.array([similarity(grid[row, s], grid[r, s], measure) for r, s in zip(raters, shared, strict=True)])
        nearest = np.argsort(-alike)[:3]
        expected = np.average(grid[raters[nearest], column], weights=alike[nearest].clip(0))
        pair = (row, column) if model == "user_knn" else (column, row)
        assert estimates(recommender, pair) == pytest.approx([expected], abs=1e-5)


@pytest.mark.parametrize("rating", ["rating", None])
@pytest.mark.parametrize("model", [*PERSONAL, {"user_knn": {"neighbours": 4}}, {"item_knn": {"neighbours": 10}}])
def test_whole_rows_of_scores_equal_the_pairs(model, rating, small_blocks):
    scorer = fitted(camps(), model, camp_items(), rating=rating).ranker.scorer
    users, items = np.indices((60, 40)).reshape(2, -1)
    assert scorer.rows(np.arange(60)).ravel() == pytest.approx(scorer.pairs(users, items), abs=1e-4)


@pytest.mark.parametrize("model", PERSONAL)
def test_every_model_finds_tastes_in_ratings_and_survives_storage(model):
    result = run(study_of(models=[model], items=ITEMS), camps(), camp_items())
    assert result.evaluation.metrics["rmse"] < 0.7 < 1.4 < result.evaluation.baselines[0].metrics["rmse"]
    assert result.evaluation.beats_baseline and result.evaluation.intervals["gain"][0] > 0
    stored = loads(dumps(result.fit.predictor))
    pd.testing.assert_frame_equal(stored.predict(result.test).table, result.fit.predictor.predict(result.test).table)


@pytest.mark.parametrize("model", [*PERSONAL, *({"item_knn": {"similarity": s}} for s in ("pearson", "euclidean"))])
def test_every_model_finds_tastes_in_events(model):
    events = camps().query("rating > 3")[["user", "item"]]
    evaluation = run(study_of(rating=None, models=[model], items=ITEMS), events, camp_items()).evaluation
    assert evaluation.headline == "ndcg_at_k" and "rmse" not in evaluation.metrics
    assert evaluation.metrics["recall_at_k"] > 1.5 * evaluation.baselines[0].metrics["recall_at_k"]


@pytest.mark.parametrize("scale", [0.01, 20])
def test_the_tuned_penalty_follows_the_rating_scale(scale):
    table, study = camps(), study_of(models="als")
    scaled = run(study, table.assign(rating=table["rating"] * scale)).evaluation.metrics["rmse"]
    assert scaled / scale == pytest.approx(run(study, table).evaluation.metrics["rmse"], rel=0.02)


def test_content_scores_an_item_that_nobody_has_rated():
    recommender = fitted(camps(), "content", camp_items(42))
    liked, disliked = estimates(recommender, (0, 40), (0, 41))
    assert liked > 4 > 2 > disliked


def test_content_uses_numbers_too():
    items = pd.DataFrame({"item": range(40), "year": np.where(np.arange(40) % 2, 1950, 2020)})
    assert run(study_of(models="content", items=ITEMS), camps(), items).evaluation.metrics["rmse"] < 0.7


def test_content_needs_something_that_links_items():
    with pytest.raises(StudyError, match=r"items\.features"):
        fitted(camps(), "content", pd.DataFrame({"item": range(40), "code": [f"x{n}" for n in range(40)]}))


def test_neighbours_refuse_too_many_rows(monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_ROWS", 50)
    with pytest.raises(StudyError, match="at most 50; there are 60"):
        fitted(camps(), "user_knn")


def test_damping_is_the_noise_over_the_variance_between_owners():
    random = np.random.default_rng(0)
    owners = random.integers(5000, size=30_000)
    ratings = random.normal(3, 0.5, 5000)[owners] + random.normal(0, 1, len(owners))
    assert damping(owners, ratings) == pytest.approx(1 / 0.5**2, rel=0.1)
