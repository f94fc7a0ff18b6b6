"""Choosing the detector and its threshold from the training rows alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from igarape.errors import DataError
from igarape.findings import Finding, note, warning
from igarape.kinds.anomaly import threshold
from igarape.kinds.anomaly.detectors import Gaussian, Scorer
from igarape.kinds.anomaly.fitting import fit_scorer
from igarape.kinds.anomaly.labels import is_odd, positive_labels
from igarape.kinds.anomaly.predictor import Anomalies, with_blanks
from igarape.kinds.anomaly.settings import AnomalyStudy
from igarape.kinds.contract import Candidate, Fit, Training
from igarape.splitting.folds import folds
from igarape.unlabelled.space import Space

FOLDS = 3
FEWEST_ROWS = 3
FEWEST_ANOMALIES = 3
"""To choose a model or tune a threshold by."""
MOST_VALIDATED = 100_000
"""Normal rows scored in a fold. Past it a sample stands for them, while every anomaly is scored."""


@dataclass(frozen=True)
class Trial:
    """A model's scores for training rows that it was not fitted on. A sampled row weighs as many as it stands for."""

    model: str
    scores: np.ndarray
    odd: np.ndarray
    weights: np.ndarray

    def candidate(self) -> Candidate:
        scores = {
            "roc_auc": float(roc_auc_score(self.odd, self.scores, sample_weight=self.weights)),
            "average_precision": float(average_precision_score(self.odd, self.scores, sample_weight=self.weights)),
            "f1": threshold.for_f1(self.scores, self.odd, self.weights)[1],
        }
        return Candidate(self.model, {}, scores)


def train(study: AnomalyStudy, training: Training) -> Fit:
    rows = training.rows
    space = Space.of(training.transformer.compact().fit(rows))
    categorical = _categorical(space, rows)
    x = with_blanks(space, rows, categorical)
    positive = positive_labels(study, rows[study.target]) if study.target else []
    odd = is_odd(rows[study.target], positive) if study.target else np.zeros(len(rows), bool)
    if (normal := len(rows) - odd.sum()) < FEWEST_ROWS:
        raise DataError(f"It takes at least {FEWEST_ROWS} rows to learn what is normal, and training has {normal}.")
    tuning = study.epsilon is None and study.quantile is None
    validating = study.target is not None and (tuning or len(study.candidates) > 1)
    trials = _trials(study, training, x, odd, categorical) if validating else []
    candidates = [trial.candidate() for trial in trials]
    # Unlike ROC AUC, average precision looks at the top of the ranking, which is all that gets flagged.
    best = max(range(len(trials)), key=lambda at: candidates[at].scores["average_precision"], default=0)
    model = study.candidates[best]
    scorer = fit_scorer(model, x[~odd] if odd.any() else x, categorical, study.seed)
    if study.epsilon is not None:
        rule, cut = "epsilon", float(-np.log(study.epsilon))
    elif tuning and trials:
        rule, cut = "f1", threshold.for_f1(trials[best].scores, trials[best].odd, trials[best].weights)[0]
    else:
        rule, cut = "quantile", threshold.for_share(scorer.score(x), study.share)
    return Fit(
        model,
        Anomalies(space, scorer, cut, positive),
        params={"threshold": cut, "threshold_by": rule},
        candidates=candidates,
        findings=_findings(study, model, scorer, positive, unvalidated=validating and not trials),
    )


def _categorical(space: Space, rows: pd.DataFrame) -> np.ndarray:
    """Return which columns are categories. One of zeros and ones is a yes or no, however it was read."""
    ticks = [space.encoder.treatments[name]["encode"] == "number" and _is_ticks(rows[name]) for name in space.origins]
    return space.encoder.categorical_mask() | np.array(ticks)


def _is_ticks(column: pd.Series) -> bool:
    return bool(((column == 0) | (column == 1) | column.isna()).all())


def _trials(
    study: AnomalyStudy, training: Training, x: np.ndarray, odd: np.ndarray, categorical: np.ndarray
) -> list[Trial]:
    """Cross-validate each model; return none when the labelled anomalies are too few for it."""
    random = np.random.default_rng(study.seed)
    fitted, validated, weights = [], [], []
    # By time, folds with no anomaly before them are still of use, since only normal rows are fitted on.
    classes = None if study.split_method == "time" else pd.Series(odd, training.rows.index)
    for fit, held in folds(training.rows, study, count=FOLDS, classes=classes):
        if (~odd[fit]).sum() >= FEWEST_ROWS:
            share = min(MOST_VALIDATED / len(held), 1)
            fitted.append(fit[~odd[fit]])
            validated.append(held[odd[held] | (random.random(len(held)) < share)])
            weights.append(np.where(odd[validated[-1]], 1, 1 / share))
    truth = odd[np.concatenate(validated)] if validated else odd[:0]
    if truth.sum() < FEWEST_ANOMALIES or truth.all():
        return []
    trials = []
    for model in study.candidates:
        training.progress(f"Validating {model}")
        scores = [
            fit_scorer(model, x[fit], categorical, study.seed).score(x[held])
            for fit, held in zip(fitted, validated, strict=True)
        ]
        trials.append(Trial(model, np.concatenate(scores), truth, np.concatenate(weights)))
    return trials


def _findings(
    study: AnomalyStudy, model: str, scorer: Scorer, positive: list[str], *, unvalidated: bool
) -> list[Finding]:
    findings = []
    if positive and not study.positive:
        findings.append(
            note(
                "positive-assumed",
                "Rows whose {column} is {value}, the rarer value, are taken as anomalies. Set positive to change that.",
                column=study.target,
                value=positive[0],
            )
        )
    if unvalidated:
        findings.append(
            warning(
                "few-anomalies",
                "Training has too few labelled anomalies to choose a model or tune the threshold by.",
            )
        )
    if not isinstance(density := scorer.detector, Gaussian):
        return findings
    if model != "gaussian" and density.whitener is None and len(density.mean) > 1:
        findings.append(
            warning("too-many-blanks", "Rows have too many blanks to relate the columns, so each is judged alone.")
        )
    if study.epsilon is not None and density.singular:
        findings.append(
            warning(
                "singular-covariance",
                "Some columns follow exactly from others, which inflates every density. The ranking holds, but "
                "epsilon means little: drop such a column, or use quantile.",
            )
        )
    return findings
