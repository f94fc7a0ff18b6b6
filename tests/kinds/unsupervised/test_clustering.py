import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

from igarape.core.errors import DataError, StudyError
from igarape.kinds.clustering import kmeans
from igarape.kinds.clustering.predictor import nearest_centre
from tests.kinds.unsupervised.running import blobs, customers, run

pytestmark = pytest.mark.filterwarnings("error")
CORNERS = [(0, 0), (12, 0), (0, 12)]


def cluster(table, previous=None, **keys):
    return run("clustering", table, previous, **{"max_k": 2, "restarts": 4, **keys})


def numbers_at(outcome, points):
    return outcome.predict(blobs(points, 1, 0))["prediction"].tolist()


@pytest.fixture(scope="module")
def first():
    return cluster(blobs(CORNERS, [60, 40, 20]), k="auto", max_k=7)


def test_clear_groups_are_found_by_every_criterion_and_numbered_by_size(first):
    assert set(first.table("choice_of_k")["clusters"]) == {3}
    assert numbers_at(first, CORNERS) == [1, 2, 3]
    assert first.evaluation.beats_baseline
    assert first.findings == {}


def test_profiles_are_in_the_datas_units(first):
    profiles = first.table("profiles")
    assert profiles["rows"].tolist() == [60, 40, 20]
    np.testing.assert_allclose(profiles[["a", "b"]], CORNERS, atol=0.6)
    assert profiles["traits"][1].startswith("↑ a")


def test_metrics_are_scikit_learns(first):
    x = ((first.test - first.test.mean()) / first.test.std(ddof=0)).to_numpy()
    predicted = first.predict(first.test)
    assert first.metrics["silhouette"] == pytest.approx(silhouette_score(x, predicted["prediction"]))
    assert first.metrics["inertia"] == pytest.approx((predicted["distance"] ** 2).sum())
    assert first.method.score(first.study, first.fit.predictor, first.test).items() <= first.metrics.items()


def test_many_groups_outvote_the_elbow():
    centres = np.random.default_rng(1).uniform(0, 60, (8, 3))
    assert cluster(blobs(centres, 25), k="auto", max_k=10).metrics["k"] == 8


def test_a_category_that_cuts_across_the_groups_does_not_change_their_number():
    table = blobs([(0, 0), (9, 0), (0, 9), (9, 9), (20, 4)], 24).assign(sex=["f", "m"] * 60)
    outcome = cluster(table, max_k=8)
    assert (outcome.metrics["k"], next(iter(outcome.findings))) == (5, "k-by-quantities")


@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_one_cloud_does_not_beat_the_baseline(draw):
    table = pd.DataFrame(getattr(np.random.default_rng(0), draw)(size=(300, 3)), columns=list("abc"))
    outcome = cluster(table, k=3)
    assert not outcome.evaluation.beats_baseline
    assert "slices of one cloud" in str(outcome.evaluation.answer[1])


def test_unrelated_categories_do_not_beat_the_baseline():
    table = pd.DataFrame(np.random.default_rng(0).choice(list("pqrs"), (200, 3)), columns=list("abc"))
    assert not cluster(table, k=4).evaluation.beats_baseline


def test_a_code_or_a_count_of_the_rows_is_no_measurement():
    table = blobs(CORNERS).assign(**{"COD. UF": [11, 13, 35, 53] * 30}, draw=range(120))
    outcome = cluster(table, k=3)
    assert list(outcome.fit.predictor.inputs) == ["a", "b"] and "COD. UF, draw" in outcome.findings["not-a-measure"]


def test_numbers_survive_a_refresh_that_reverses_sizes_and_moves_the_scale(first):
    refreshed = cluster(blobs(CORNERS, [10, 40, 200], seed=1), first, k=3)
    assert numbers_at(refreshed, CORNERS) == [1, 2, 3]


def test_a_number_is_never_given_to_another_group(first):
    moved = [(12, 0), (0, 12), (30, 30)]
    second = cluster(blobs(moved), first, k=3)
    assert numbers_at(second, moved) == [2, 3, 4]
    assert second.findings["clusters-gone"].endswith(": 1.")
    fewer = cluster(blobs(moved[:2]), second, k=2)
    more = cluster(blobs([*moved[:2], (-20, -20)]), fewer, k=3)
    assert numbers_at(more, [*moved[:2], (-20, -20)]) == [2, 3, 5]


def test_numbers_survive_new_columns_in_another_order_and_scale(first):
    points = [(*corner, 5 * at) for at, corner in enumerate(CORNERS)]
    wider = cluster(blobs(points, [20, 40, 60])[["c", "b", "a"]], first, k=3, treatment="minmax")
    assert numbers_at(wider, points) == [1, 2, 3]
    renamed = cluster(blobs(CORNERS).set_axis(["p", "q"], axis=1), first, k=3)
    assert "clusters-renumbered" in renamed.findings


def test_a_bare_study_of_a_mixed_table():
    table = customers()
    outcome = cluster(table, max_k=10)
    assert list(outcome.fit.predictor.inputs) == ["region", "member", "income", "spend"]
    assert outcome.table("profiles")["spend"].round(-2).sort_values().tolist() == [200, 900]
    notes = outcome.predict(table.iloc[[0, 10]].assign(region=["west", "north"]))["note"].tolist()
    assert "not seen" in notes[0]
    assert "income missing" in notes[1]


def test_a_split_is_honoured():
    outcome = cluster(blobs(CORNERS), k=3, split={"method": "random", "test": 0.25})
    assert outcome.table("profiles")["rows"].sum() == 30


def test_a_lone_outlier_is_named():
    assert "clusters-tiny" in cluster(blobs([(0, 0), (500, 500)], [80, 1]), k=2).findings


def test_users_columns_may_share_our_names():
    outcome = cluster(blobs(CORNERS).set_axis(["cluster", "rows"], axis=1), k=3)
    assert all(table.frame.columns.is_unique for table in outcome.evaluation.tables)


@pytest.mark.parametrize(("values", "k"), [([1, 2], "auto"), ([1, 1, 5, 5], 2), ([1, 2, 9], 3), ([1, 2, 9, 10], 1)])
def test_tiny_tables(values, k):
    assert cluster(pd.DataFrame({"a": values}), k=k).metrics["k"] == (1 if k == "auto" else k)


def test_more_clusters_than_distinct_rows_is_refused():
    with pytest.raises(DataError, match="4 clusters cannot be made of 2 distinct rows"):
        cluster(pd.DataFrame({"a": [1, 5] * 10}), k=4)


@pytest.mark.parametrize(("k", "message"), [("silhuette", "Did you mean 'silhouette'"), (0, "from 1"), (2.5, "whole")])
def test_a_mistyped_k_is_explained(k, message):
    with pytest.raises(StudyError, match=message):
        cluster(blobs(CORNERS), k=k)


def test_values_that_would_overflow_are_refused():
    with pytest.raises(DataError, match="'a' holds values too large"):
        cluster(blobs(CORNERS) * [1e150, 1], treatment="none")


def test_a_large_table_is_fitted_on_all_its_rows():
    x = blobs(CORNERS, kmeans.RESTART_ROWS).to_numpy() + 1e9
    centres = kmeans.fit_centres(x, 3, 2, seed=0)
    assert np.bincount(nearest_centre(x, centres)[0]).tolist() == [kmeans.RESTART_ROWS] * 3
