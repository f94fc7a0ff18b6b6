"""The bundled studies give the values that scikit-learn gives when used directly."""

import pytest

from igarape.data.sources.fetch import fetch
from igarape.data.sources.load import load_source
from igarape.storage.raw import RawStore
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study
from tests.kinds.unsupervised.running import run_study
from tests.paths import PUBLIC_DATA, ROOT, needs_public_data


@pytest.fixture
def bundled(tmp_path):
    def run(name, *overrides):
        study = load_study(ROOT / "studies" / f"{name}.yaml", Workspace(tmp_path), overrides).study
        raw = RawStore(tmp_path / "raw")
        fetched = fetch(study.source, tmp_path, raw, mirror=PUBLIC_DATA if study.source.downloads else None)
        return run_study(study, load_source(study.source, fetched.files, raw).table)

    return run


@needs_public_data
def test_mall_customers(bundled):
    outcome = bundled("mall-customers")
    assert outcome.metrics["k"] == 5
    assert outcome.table("criteria")["inertia"][:5].tolist() == pytest.approx(
        [400, 269.02, 157.70, 108.92, 65.57], rel=0.01
    )
    unscaled = bundled("mall-customers", "treatment=none", "k=5", "max_k=2")
    assert unscaled.metrics["inertia"] == pytest.approx(44448.46, abs=0.01)


def test_book_clusters(bundled):
    outcome = bundled("book-clusters")
    assert outcome.metrics["k"] == 4
    assert outcome.metrics["inertia"] == pytest.approx(354.8152, abs=1e-4)
    assert outcome.metrics["silhouette"] == pytest.approx(0.621886, abs=1e-6)
    drawn = {chart.name: chart for chart in outcome.evaluation.charts if chart.name.startswith("clusters_k")}
    assert list(drawn) == ["clusters_k2", "clusters_k3", "clusters_k5", "clusters_k6"]
    for k, inertia in outcome.table("criteria").set_index("k")["inertia"][[2, 3, 5, 6]].items():
        rows, centres = drawn[f"clusters_k{k}"].layers
        own = [group.values["n"] - 1 for group in rows.groups]
        assert ((rows.x - centres.x[own]) ** 2 + (rows.y - centres.y[own]) ** 2).sum() == pytest.approx(inertia)
        assert drawn[f"clusters_k{k}"].caption.values["inertia"] == pytest.approx(inertia)


def test_wine_pca(bundled):
    outcome = bundled("wine-pca")
    assert (len(outcome.fit.predictor.inputs), outcome.metrics["components"]) == (13, 10)


def test_book_energy(bundled):
    outcome = bundled("book-energy")
    assert outcome.metrics["anomalies"] == 16
    assert set(outcome.table("anomalies").index) > set(range(1000, 1015))


@needs_public_data
def test_mammography(bundled):
    outcome = bundled("mammography")
    assert (outcome.fit.name, round(outcome.metrics["roc_auc"], 3)) == ("multivariate_gaussian", 0.895)
    forest = bundled("mammography", "models=isolation_forest", "quantile=0.02")
    assert round(forest.metrics["roc_auc"], 3) == 0.897
