import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from igarape.core.errors import DataError, StudyError
from tests.kinds.unsupervised.running import customers, run

pytestmark = pytest.mark.filterwarnings("error")


def related(rows=200, seed=0):
    random = np.random.default_rng(seed)
    hidden = random.normal(size=(rows, 2))
    mix = np.array([[1, -1, 1, 0, 0], [0, 0, 0, 2, -2]])
    return pd.DataFrame(hidden @ mix + random.normal(0, 0.2, (rows, 5)), columns=list("abcde"))


def test_results_are_scikit_learns():
    table = related()
    outcome = run("pca", table, components=2)
    z = ((table - table.mean()) / table.std(ddof=0)).to_numpy()
    reference = PCA(2).fit(z)
    predicted = outcome.predict(table)
    assert list(predicted) == ["prediction", "component_1", "component_2", "reconstruction_error", "note"]
    np.testing.assert_allclose(predicted[["component_1", "component_2"]].abs(), abs(reference.transform(z)), atol=1e-9)
    rebuilt = reference.inverse_transform(reference.transform(z))
    np.testing.assert_allclose(predicted["reconstruction_error"], ((z - rebuilt) ** 2).mean(axis=1))
    assert outcome.metrics["explained_variance"] == pytest.approx(reference.explained_variance_ratio_.sum())
    eigenvalues = np.linalg.eigvalsh(outcome.table("covariance").drop(columns="column"))[::-1]
    np.testing.assert_allclose(outcome.table("eigenvalues")["eigenvalue"], eigenvalues)
    assert outcome.findings == {}


@pytest.mark.parametrize(("asked", "kept"), [(1, 1), (1.0, 5), ("all", 5), (0.9, 2), ("90%", 2)])
def test_components_by_count_or_share(asked, kept):
    outcome = run("pca", related(), components=asked)
    assert outcome.metrics["components"] == kept
    again = type(outcome.study).model_validate_json(outcome.study.model_dump_json())
    assert repr(again.components) == repr(outcome.study.components)


def test_signs_follow_the_previous_model():
    first = run("pca", related(), components=2)
    probe = related(20, seed=99)
    flipped_alone = 0
    for seed in range(1, 6):
        table = related(seed=seed)[list("edcba")]
        for previous in (None, first):
            refreshed = run("pca", table, previous, components=2)
            same = all(
                refreshed.predict(probe)[name] @ first.predict(probe)[name] > 0
                for name in ("component_1", "component_2")
            )
            assert same or previous is None
            flipped_alone += not same
    assert flipped_alone


def test_components_that_swap_are_named():
    first = run("pca", related(), components=2, treatment="none")
    refreshed = run("pca", related() * [5, 5, 5, 1, 1], first, components=2, treatment="none")
    assert refreshed.findings["components-changed"].endswith("1, 2.")


def test_unrelated_columns_are_named():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 4)), columns=list("abcd"))
    table["kind"] = np.random.default_rng(1).choice(list("xyz"), 1000)
    assert "columns-unrelated" in run("pca", table).findings


def test_large_unscaled_values_keep_their_precision():
    near, far = (run("pca", related() + shift, treatment="none").table("eigenvalues") for shift in (0, 1e9))
    np.testing.assert_allclose(near["eigenvalue"], far["eigenvalue"], rtol=1e-5)


def test_held_out_rows_are_scored_against_the_training_mean():
    outcome = run("pca", related(), components=2, split={"method": "random"})
    assert len(outcome.table("projection")) == 40
    assert 0.9 < outcome.metrics["explained_variance"] < 1


@pytest.mark.parametrize("table", [customers(), related(3), related()[["a"]], related().assign(f=lambda t: t.a + t.b)])
def test_awkward_tables(table):
    assert run("pca", table).metrics["explained_variance"] >= 0.95


def test_too_many_components_are_refused():
    with pytest.raises(DataError, match="at most 5 components, not 95"):
        run("pca", related(), components=95)
    with pytest.raises(StudyError, match="a count such as 3"):
        run("pca", related(), components=2.5)
