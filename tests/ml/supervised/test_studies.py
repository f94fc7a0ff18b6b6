"""The bundled studies give their reference values."""

import pandas as pd
import pytest

from igarape.data.prepare.apply import apply_steps
from igarape.data.sources.fetch import fetch
from igarape.data.sources.load import load_source
from igarape.storage.raw import RawStore
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study
from tests.ml.supervised.studies import chart_of, run_study, table_of
from tests.paths import PUBLIC_DATA, ROOT, needs_public_data


@pytest.fixture
def bundled(tmp_path):
    def run(name, *overrides):
        study, raw = (
            load_study(ROOT / "studies" / f"{name}.yaml", Workspace(tmp_path), overrides).study,
            RawStore(tmp_path),
        )
        table = load_source(study.source, fetch(study.source, ROOT, raw, mirror=PUBLIC_DATA).files, raw).table
        return run_study(study, apply_steps(table, study.prepare, lookup_tables={}, code={}).table)

    return run


@needs_public_data
def test_rent(bundled):
    trained = bundled("rent")
    evaluation = trained.evaluation
    assert evaluation.metrics["r2"] == pytest.approx(0.3528410684969181, abs=1e-12)
    assert table_of(evaluation, "coefficients")["coefficient"].tolist() == pytest.approx([136.9831, 4.767838])
    large = trained.predict(pd.DataFrame({"area_m2": [500]})).iloc[0]
    assert large["prediction"] == pytest.approx(2520.90, abs=0.005)
    assert "outside the training range (20 to 160)" in large["note"]
    assert bundled("rent", "split.method=none").score()["r2"] == pytest.approx(0.342082, abs=1e-6)


def test_book_acai(bundled):
    trained = bundled("book-acai")
    evaluation = trained.evaluation
    assert table_of(evaluation, "coefficients")["coefficient"].tolist() == pytest.approx([0.366667, 0.436667], abs=1e-6)
    assert trained.predict(pd.DataFrame({"rain": [130]}))["prediction"][0] == pytest.approx(57.1333, abs=1e-4)
    assert [costs[-1] for costs in trained.fit.curves.values()][:3] == pytest.approx(
        [3.716668, 168.308464, 1207.873196]
    )
    assert [len(chart_of(evaluation, name).layers) for name in ("cost", "cost-by-slope", "lines")] == [4, 5, 5]
    assert "training scores" in str(evaluation.answer[-1])


def test_book_deforestation(bundled):
    evaluation = bundled("book-deforestation").evaluation
    assert table_of(evaluation, "confusion")["rows"].tolist() == [105, 2, 6, 37]
    assert evaluation.metrics["roc_auc"] == pytest.approx(0.990002, abs=1e-6)
    assert {"confusion", "roc", "boundary", "sigmoid", "roc-candidates"} <= {chart.name for chart in evaluation.charts}


def test_book_deforestation_l2(bundled):
    evaluation = bundled("book-deforestation-l2").evaluation
    scores = [evaluation.metrics[name] for name in ("accuracy", "precision", "recall", "f1")]
    assert scores == pytest.approx([0.923077, 1, 0.888889, 0.941176], abs=1e-6)
    weights = table_of(evaluation, "coefficients")["coefficient"][1:]
    assert weights.tolist() == pytest.approx([-0.0658, 0.0336, -0.0109], abs=5e-5)


@needs_public_data
def test_sms_spam(bundled):
    trained = bundled("sms-spam")
    evaluation = trained.evaluation
    assert len(trained.train) + len(trained.test) == 5171
    assert [evaluation.metrics["accuracy"], evaluation.metrics["f1"]] == pytest.approx([0.9807, 0.9213], abs=5e-5)
    assert {"claim", "prize"} <= set(table_of(evaluation, "words")["spam"])


def test_breast_cancer(bundled):
    assert bundled("breast-cancer", "models=logistic").score()["roc_auc"] > 0.98
