"""Fitted models, as they are stored: from a table's rows to estimates."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from igarape.core.arrays import blocks
from igarape.ml.limits import Limits
from igarape.ml.preprocessing.encoder import Encoder
from igarape.storage.codec import stored

FOLD_SHARE = 0.4


@stored("pipeline")
@dataclass
class Member:
    """An estimator with all that prepares its input. `classes` counts the study's; it may have met fewer."""

    encoder: Encoder
    classes: int
    kept: np.ndarray | None = None
    """The positions of the encoder's outputs that were selected."""
    dense: bool = False
    pca: Any = None
    estimator: Any = None
    priors: np.ndarray | None = None
    """Class weights that the estimator could not take, and that are applied to its probabilities."""
    floor: float = 0.0
    """What an estimator on a log scale counts from: zero, or the least outcome where one is negative."""

    def matrix(self, rows: pd.DataFrame) -> Any:
        return self.narrow(self.encoder.transform(rows))

    def narrow(self, matrix: Any) -> Any:
        matrix = matrix if self.kept is None else matrix[:, self.kept]
        matrix = matrix.toarray() if self.dense and sparse.issparse(matrix) else matrix
        return matrix if self.pca is None else self.pca.transform(matrix)

    def as_pipeline(self) -> Pipeline:
        """Return the same fitted steps as scikit-learn's `Pipeline`."""
        narrowing = FunctionTransformer(self.narrow)
        return Pipeline([("preprocessing", self.encoder), ("selection", narrowing), ("estimator", self.estimator)])

    def of_kept(self, per_output: Any) -> np.ndarray:
        """Narrow something given for each of the encoder's outputs to those that were selected."""
        return np.asarray(per_output)[slice(None) if self.kept is None else self.kept]

    def estimate(self, rows: pd.DataFrame) -> np.ndarray:
        estimates = np.zeros((len(rows), self.classes) if self.classes else len(rows))
        for block in blocks(len(rows)):
            matrix = self.matrix(rows.iloc[block])
            if self.classes:
                estimates[block, self.estimator.classes_] = self.estimator.predict_proba(matrix)
            else:
                estimates[block] = self.estimator.predict(matrix) + self.floor
        if self.priors is not None:
            estimates *= self.priors
            estimates /= estimates.sum(axis=1, keepdims=True)
        return estimates


@stored("blend")
@dataclass
class Blend:
    """A weighted mean of members, the weightiest first. A lone model is a blend of one."""

    members: list[Member]
    weights: list[float]
    fold_fits: list[Member | None] = field(default_factory=list)
    """By member. Boosting draws no samples of rows, so averaging in its fold's fit lowers its variance for free."""
    limits: Limits = (-np.inf, np.inf)

    def estimate(self, rows: pd.DataFrame) -> np.ndarray:
        total = np.zeros(())
        for position, (member, weight) in enumerate(zip(self.members, self.weights, strict=True)):
            estimate = member.estimate(rows)
            if self.fold_fits and (spare := self.fold_fits[position]):
                estimate = (1 - FOLD_SHARE) * estimate + FOLD_SHARE * spare.estimate(rows)
            total = total + weight * estimate
        return total.clip(*self.limits)
