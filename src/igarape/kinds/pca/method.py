"""Fitting and scoring principal components."""

from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.core.brief import Brief
from igarape.core.contract import Evaluation, Fit, Training
from igarape.core.findings import Finding, warning
from igarape.core.text import joined, text
from igarape.kinds.pca import charts
from igarape.kinds.pca.decomposition import aligned, decompose, shuffled_shares
from igarape.kinds.pca.predictor import Components
from igarape.kinds.pca.settings import PcaStudy
from igarape.ml.baselines import Baseline, against_baselines
from igarape.ml.metrics import metrics_of
from igarape.ml.outcomes import Outcomes, scores
from igarape.ml.plain_words import how_it_works, model_name, with_statistics
from igarape.ml.registry import listed_models
from igarape.ml.selection import Candidate, Trial, select
from igarape.ml.unsupervised.method import DescriptiveMethod, training_matrix

RELATED = 1.1
"""Columns count as related when a leading component keeps this many times what it does once they are shuffled."""


class PrincipalComponents(DescriptiveMethod[PcaStudy]):
    def train(self, study: PcaStudy, training: Training) -> Fit:
        space, x = training_matrix(training)

        def validate(candidate: Candidate) -> Trial:
            found = decompose(candidate.model, space, x, study.components, study.seed)
            return Trial(candidate, {"explained_variance": found.shares[: len(found.axes)].sum()}, found)

        models, metric = listed_models("pca", study.models, x), metrics_of("pca")["explained_variance"]
        best = select(models, validate, metric, training.progress).best()
        components, findings = best.result, []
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
            best.candidate.name,
            components,
            params={"components": len(components.axes)},
            curves={"cumulative_variance": np.cumsum(components.shares).tolist()},
            findings=findings,
        )

    def evaluate(self, study: PcaStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        components: Components = fit.predictor
        x = components.space.matrix(test)
        seen = x if study.split_method == "none" else components.space.matrix(train)
        (coordinates, errors), chance = (
            components.project(x),
            shuffled_shares(seen, components.space.origins, study.seed),
        )
        ours, naive = _outcomes(components, x, errors)
        baselines = [Baseline(text("Each column's mean"), [naive])]
        evaluation, _ = against_baselines(
            "pca", [ours], baselines, ["explained_variance"], seed=study.seed, held_out=False
        )
        kept = text(
            "Going from {columns:column|columns} to {count:component|components} keeps {kept:.1%} of the variation.",
            count=len(components.axes),
            columns=len(components.mean),
            kept=evaluation.metrics["explained_variance"],
        )
        first = text(
            "The first component alone holds {share:.1%}, where unrelated columns would give {chance:.1%}.",
            share=components.shares[0],
            chance=chance[0],
        )
        return with_statistics(evaluation, first).extended(
            [kept],
            _brief(fit.name, components),
            *charts.charts(components, coordinates, errors, chance),
            *charts.tables(components, seen, test, coordinates, errors),
            *_unrelated(components.shares, chance),
        )

    def score(self, study: PcaStudy, predictor: Components, rows: pd.DataFrame) -> dict[str, float]:
        x = predictor.space.matrix(rows)
        return scores("pca", _outcomes(predictor, x, predictor.project(x)[1])[0])


def _outcomes(components: Components, x: np.ndarray, errors: np.ndarray) -> tuple[Outcomes, Outcomes]:
    """Return how well the rows are rebuilt from the components, and from the training mean alone."""
    total = np.mean(x.var(axis=0) + (x.mean(axis=0) - components.mean) ** 2)
    kept = 1 - errors.mean() / total if total else 1.0
    ours = {"components": len(components.axes), "explained_variance": kept, "reconstruction_error": errors}
    return Outcomes(given=ours), Outcomes(given={"explained_variance": 0.0, "reconstruction_error": total})


def _brief(name: str, components: Components) -> Brief:
    count, about = len(components.axes), [how_it_works("pca", name)]
    about.append(text("The first component weighs {columns} the most.", columns=_heaviest(components, 0)))
    if count > 1:
        about.append(text("The second weighs {columns} the most.", columns=_heaviest(components, 1)))
        meaning = text("components stand for {n:column|columns}", n=len(components.mean))
    else:
        meaning = text("component stands for {n:column|columns}", n=len(components.mean))
    return Brief(joined(count), meaning, model_name("pca", name), about)


def _heaviest(components: Components, position: int) -> list[str]:
    """Return up to three columns with the largest weights in a component."""
    weights = np.abs(components.axes[position])
    largest = np.argsort(-weights, kind="stable")[:3]
    return [components.space.names[at] for at in largest if weights[at] >= weights.max() / 2]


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


METHOD = PrincipalComponents()
