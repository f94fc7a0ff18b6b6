"""The anomaly kind's stages."""

from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.core.contract import Evaluation, Features, Fit, Losses, Split, Training
from igarape.core.text import text
from igarape.data.splitting.split import split_rows
from igarape.kinds.anomaly import scoring
from igarape.kinds.anomaly.evaluation import evaluate
from igarape.kinds.anomaly.labels import is_odd, positive_labels, require_both_sides
from igarape.kinds.anomaly.predictor import Anomalies
from igarape.kinds.anomaly.settings import AnomalyStudy
from igarape.kinds.anomaly.training import MOST_CATEGORIES, train
from igarape.ml.outcomes import Classes, Outcomes, scores
from igarape.ml.preprocessing.fit import Treatments, own_treatment
from igarape.ml.unsupervised.method import DescriptiveMethod

FEWEST_TO_COMPARE = 5
"""Anomalies, and normal rows. With fewer, the variance of ROC AUC cannot be estimated."""


class Anomaly(DescriptiveMethod[AnomalyStudy]):
    scale = "none"
    most_values = 254

    def adjusted(self, study: AnomalyStudy, train: pd.DataFrame, treatments: Treatments) -> Treatments:
        """Each category keeps a frequency of its own. Taken together, rare ones would look common."""
        return {
            name: how | {"max_values": MOST_CATEGORIES}
            for name, how in treatments.items()
            if how["encode"] == "onehot"
            if not (study.treatment.max_values or own_treatment(study, name).max_values)
        }

    def split(self, study: AnomalyStudy, table: pd.DataFrame) -> Split:
        if study.target is None:
            return split_rows(table, study)
        labels = table[study.target]
        require_both_sides(study, labels, positive_labels(study, labels))
        return split_rows(table, study, classes=labels)

    def features(self, study: AnomalyStudy, train: pd.DataFrame, test: pd.DataFrame) -> Features:
        features = super().features(study, train, test)
        if any(treatment.fill is not None for treatment in (study.treatment, *(study.features or {}).values())):
            return features
        # The detectors judge a row without its blanks, and `evaluate` says so.
        return replace(features, findings=[found for found in features.findings if found.code != "filled-in-training"])

    def train(self, study: AnomalyStudy, training: Training) -> Fit:
        return train(study, training)

    def evaluate(self, study: AnomalyStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        return evaluate(study, fit, train, test)

    def score(self, study: AnomalyStudy, predictor: Anomalies, rows: pd.DataFrame) -> dict[str, float]:
        return scores("anomaly", _outcomes(study, predictor, rows))

    def losses(self, study: AnomalyStudy, predictor: Anomalies, rows: pd.DataFrame) -> Losses | None:
        ranking = _outcomes(study, predictor, rows) if study.target else None
        if not isinstance(ranking, Classes) or np.bincount(ranking.actual).min() < FEWEST_TO_COMPARE:
            return None
        return Losses(scoring.ranking_losses(ranking), lambda: np.full(len(rows), 0.5), text("ranking error"))


def _outcomes(study: AnomalyStudy, predictor: Anomalies, rows: pd.DataFrame) -> Outcomes:
    score = predictor.scorer.score(predictor.matrix(rows))
    odd = is_odd(rows[study.target], study.positive or predictor.positive) if study.target else None
    return scoring.labelled(score, score > predictor.threshold, odd)


METHOD = Anomaly()
