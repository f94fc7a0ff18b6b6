"""Fitting and scoring principal components."""

from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.findings import Finding, warning
from igarape.kinds.contract import Baseline, Evaluation, Fit, Predictor, Training
from igarape.kinds.pca import views
from igarape.kinds.pca.decomposition import aligned, decompose, shuffled_shares
from igarape.kinds.pca.predictor import Components
from igarape.kinds.pca.settings import PcaStudy
from igarape.text import Text, text
from igarape.unlabelled.method import DescriptiveMethod, training_matrix

RELATED = 1.1
"""Columns count as related when a leading component keeps this many times what it does once they are shuffled."""


class Pca(DescriptiveMethod[PcaStudy]):
    def train(self, study: PcaStudy, training: Training) -> Fit:
        space, x = training_matrix(training)
        findings: list[Finding] = []
        components = decompose(space, x, study.components)
        if isinstance(previous := training.previous(), Components):
            axes, changed = aligned(components, previous)
            components = replace(components, axes=axes)
            if len(changed):
                findings.append(
                    warning(
                        "components-changed",
                        "These components mix the columns differently from the previous model's, so their values "
                        "cannot be compared with earlier ones: {numbers}.",
                        numbers=changed,
                    )
                )
        return Fit(
            "pca",
            components,
            params={"components": len(components.axes)},
            curves={"cumulative_variance": np.cumsum(components.shares).tolist()},
            findings=findings,
        )

    def evaluate(self, study: PcaStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        components = fit.predictor
        assert isinstance(components, Components)
        x = components.space.matrix(test)
        seen = x if study.split_method == "none" else components.space.matrix(train)
        coordinates, errors = components.project(x)
        total = _total_error(components, x)
        metrics = _metrics(components, errors, total)
        chance = shuffled_shares(seen, components.space.origins, study.seed)
        return Evaluation(
            answer=_answer(components, metrics, chance),
            headline="explained_variance",
            metrics=metrics,
            baselines=[
                Baseline(text("Each column's mean"), {"explained_variance": 0.0, "reconstruction_error": total})
            ],
            beats_baseline=metrics["explained_variance"] > 0,
            charts=views.charts(components, coordinates, errors, chance),
            tables=views.tables(components, seen, test, coordinates, errors),
            findings=_unrelated(components.shares, chance),
        )

    def score(self, study: PcaStudy, predictor: Predictor, rows: pd.DataFrame) -> dict[str, float]:
        assert isinstance(predictor, Components)
        x = predictor.space.matrix(rows)
        return _metrics(predictor, predictor.project(x)[1], _total_error(predictor, x))


def _total_error(components: Components, x: np.ndarray) -> float:
    """Return the mean squared error of rebuilding every row as the training mean."""
    return float(np.mean(x.var(axis=0) + (x.mean(axis=0) - components.mean) ** 2))


def _metrics(components: Components, errors: np.ndarray, total: float) -> dict[str, float]:
    error = float(errors.mean())
    return {
        "components": len(components.axes),
        "explained_variance": 1 - error / total if total else 1.0,
        "reconstruction_error": error,
    }


def _answer(components: Components, metrics: dict[str, float], chance: np.ndarray) -> list[Text]:
    count, weights = len(components.axes), np.abs(components.axes[0])
    leading = [at for at in np.argsort(-weights, kind="stable")[:3] if weights[at] >= weights.max() / 2]
    return [
        text(
            "Going from {columns:column|columns} to {count:component|components} keeps {kept:.1%} of the variation.",
            count=count,
            columns=len(components.mean),
            kept=metrics["explained_variance"],
        ),
        text(
            "The first component alone holds {share:.1%}, where unrelated columns would give {chance:.1%}. It weighs "
            "{columns} the most.",
            share=components.shares[0],
            chance=chance[0],
            columns=[components.space.names[at] for at in leading],
        ),
    ]


def _unrelated(shares: np.ndarray, chance: np.ndarray) -> list[Finding]:
    leading = slice(max(len(shares) // 2, 1))
    if (shares[leading] > RELATED * chance[leading]).any() or shares[0] - chance[0] > (1 - chance[0]) * (RELATED - 1):
        return []
    return [
        warning(
            "columns-unrelated",
            "The components keep about as much as they would of unrelated columns, so there is little to summarise.",
        )
    ]


METHOD = Pca()
