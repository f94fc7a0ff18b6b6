"""Choosing the detector and its threshold from the training rows alone."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.core.contract import Fit, Training
from igarape.core.errors import DataError
from igarape.core.findings import Finding, note, warning
from igarape.core.text import text
from igarape.data.columns.values import is_ticks
from igarape.data.splitting.folds import folds
from igarape.kinds.anomaly import threshold
from igarape.kinds.anomaly.detectors import Frequencies, Gaussian, Scorer, separate
from igarape.kinds.anomaly.labels import is_odd, positive_labels
from igarape.kinds.anomaly.models import DetectorModel
from igarape.kinds.anomaly.predictor import Anomalies, with_blanks
from igarape.kinds.anomaly.scoring import labelled
from igarape.kinds.anomaly.settings import AnomalyStudy
from igarape.ml.metrics import metrics_of
from igarape.ml.outcomes import scores
from igarape.ml.selection import Candidate, Trial, select
from igarape.ml.thresholds import best_threshold
from igarape.ml.unsupervised.space import Space

FOLDS = 3
MANY_CATEGORIES, MOST_CATEGORIES = 254, 50_000
FEWEST_ROWS = 3
FEWEST_ANOMALIES = 3
"""To choose a model or tune a threshold by."""
MOST_VALIDATED = 100_000
"""Normal rows scored in a fold. Past it a sample stands for them, while every anomaly is scored."""


def train(study: AnomalyStudy, training: Training) -> Fit:
    rows = training.rows
    space = Space.of(training.transformer.compact(MOST_CATEGORIES).fit(rows))
    categorical = _categorical(space, rows)
    x = with_blanks(space, rows, categorical)
    positive = positive_labels(study, rows[study.target]) if study.target else []
    odd = is_odd(rows[study.target], positive) if study.target else np.zeros(len(rows), bool)
    if (normal := len(rows) - odd.sum()) < FEWEST_ROWS:
        raise DataError(
            text(
                "It takes at least {fewest} rows to learn what is normal, and training has {normal}.",
                fewest=FEWEST_ROWS,
                normal=normal,
            )
        )
    tuning = study.epsilon is None and study.quantile is None
    validating = study.target is not None and (tuning or len(study.candidates) > 1)
    # Unlike ROC AUC, average precision looks at the top of the ranking, which is all that gets flagged.
    metric, validate = (
        metrics_of("anomaly")["average_precision"],
        validating and _validation(study, rows, x, odd, categorical),
    )
    selection = select(study.candidates, validate, metric, training.progress) if validate else None
    model = selection.best().candidate.model if selection else study.candidates[0]
    scorer = _fit_scorer(model, x[~odd] if odd.any() else x, categorical, study.seed)
    if study.epsilon is not None:
        rule, cut = "epsilon", float(-np.log(study.epsilon))
    elif tuning and selection:
        rule, cut = "f1", selection.best().result
    else:
        rule, cut = "quantile", threshold.for_share(_as_if_new(scorer).score(x), study.share)
    return Fit(
        model.name,
        Anomalies(space, scorer, cut, positive),
        params={"threshold": cut, "threshold_by": rule},
        candidates=selection.summaries if selection else [],
        findings=list(_findings(study, model.name, scorer, positive, unvalidated=validating and not validate)),
    )


def _categorical(space: Space, rows: pd.DataFrame) -> np.ndarray:
    """Return which columns are categories. One of zeros and ones is a yes or no, however it was read."""
    ticks = [space.encoder.treatments[name]["encode"] == "number" and is_ticks(rows[name]) for name in space.origins]
    return space.encoder.categorical_mask() | np.array(ticks)


def _fit_scorer(model: DetectorModel, x: np.ndarray, categorical: np.ndarray, seed: int) -> Scorer:
    frequencies = [Frequencies(*np.unique(x[:, at], return_counts=True)) for at in np.flatnonzero(categorical)]
    return Scorer(categorical, frequencies, model.fit(*separate(x, categorical, frequencies), seed))


def _as_if_new(scorer: Scorer) -> Scorer:
    """Among very many categories a training row must not count itself, or far more new rows would be flagged."""
    frequencies = [
        replace(each, counts=each.counts - (len(each.codes) > MANY_CATEGORIES)) for each in scorer.frequencies
    ]
    return replace(scorer, frequencies=frequencies)


def _validation(
    study: AnomalyStudy, rows: pd.DataFrame, x: np.ndarray, odd: np.ndarray, categorical: np.ndarray
) -> Callable[[Candidate], Trial] | None:
    """Return what cross-validates a model and finds its best threshold; `None` with too few labelled anomalies."""
    random = np.random.default_rng(study.seed)
    fitted, validated, weights = [], [], []
    # By time, folds with no anomaly before them are still of use, since only normal rows are fitted on.
    classes = None if study.split_method == "time" else pd.Series(odd, rows.index)
    for fit, held in folds(rows, study, count=FOLDS, classes=classes):
        if (~odd[fit]).sum() >= FEWEST_ROWS:
            share = min(MOST_VALIDATED / len(held), 1)
            fitted.append(fit[~odd[fit]])
            validated.append(held[odd[held] | (random.random(len(held)) < share)])
            weights.append(np.where(odd[validated[-1]], 1, 1 / share))
    truth = odd[np.concatenate(validated)] if validated else odd[:0]
    if truth.sum() < FEWEST_ANOMALIES or truth.all():
        return None

    def validate(candidate: Candidate) -> Trial:
        pairs, weight = zip(fitted, validated, strict=True), np.concatenate(weights)
        score = np.concatenate(
            [_fit_scorer(candidate.model, x[fit], categorical, study.seed).score(x[held]) for fit, held in pairs]
        )
        # Rounded, so that no cut falls between equal rows.
        cut, _ = best_threshold(truth, score.round(9), "f1", weight, floor=score.min() + 1e-6)
        return Trial(candidate, scores("anomaly", labelled(score, score > cut, truth, weights=weight)), cut)

    return validate


def _findings(
    study: AnomalyStudy, model: str, scorer: Scorer, positive: list[str], *, unvalidated: bool
) -> Iterator[Finding]:
    if positive and not study.positive:
        yield note(
            "positive-assumed",
            "Rows whose {column} is {value}, the rarer value, are taken as anomalies. Set positive to change that.",
            column=study.target,
            value=positive[0],
        )
    if unvalidated:
        yield warning(
            "few-anomalies", "Training has too few labelled anomalies to choose a model or tune the threshold by."
        )
    if not isinstance(density := scorer.detector, Gaussian):
        return
    if model != "gaussian" and density.whitener is None and len(density.mean) > 1:
        yield warning("too-many-blanks", "Rows have too many blanks to relate the columns, so each is judged alone.")
    if study.epsilon is not None and density.singular:
        yield warning(
            "singular-covariance",
            "Some columns follow exactly from others, which inflates every density. The ranking holds, but "
            "epsilon means little: drop such a column, or use quantile.",
        )
