"""Fitted models, as they are stored: from a table's rows to estimates."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from igarape.core.arrays import blocks
from igarape.ml.limits import Limits
from igarape.ml.parallel import run_all
from igarape.ml.preprocessing.encoder import Encoder
from igarape.ml.supervised.calibration import sharpened
from igarape.storage.codec import stored

FINAL_FIT = 1.5
"""The fit on all the training rows counts as this many fits on a fold."""
ROWS_PER_THREAD = 8192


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
        parts = [self.estimate_encoded(self.encoder.transform(rows.iloc[block])) for block in blocks(len(rows))]
        return np.concatenate(parts) if parts else np.zeros((0, self.classes) if self.classes else 0)

    def estimate_encoded(self, matrix: Any) -> np.ndarray:
        """Take the encoder's output."""
        if not self.classes:
            return self.estimator.predict(self.narrow(matrix)) + self.floor
        estimates = np.zeros((matrix.shape[0], self.classes))
        estimates[:, self.estimator.classes_] = self.estimator.predict_proba(self.narrow(matrix))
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
    fold_fits: list["Member | Blend | None"] = field(default_factory=list)
    """By member, its fits on the validation folds. Boosting draws no samples of rows, so averaging these in (bagging)
    lowers its variance."""
    limits: Limits = (-np.inf, np.inf)
    powers: list[float] = field(default_factory=list)
    """For calibrated probabilities: each member's power, and then that of their mean. See `calibration`."""

    @classmethod
    def evenly(cls, members: list[Member]) -> Self:
        return cls(members, [1 / len(members)] * len(members))

    def estimate(self, rows: pd.DataFrame) -> np.ndarray:
        parts = [rows.iloc[start : start + ROWS_PER_THREAD] for start in range(0, len(rows), ROWS_PER_THREAD)]
        return np.concatenate(run_all(self._estimate, parts)) if len(parts) > 1 else self._estimate(rows)

    def _estimate(self, rows: pd.DataFrame) -> np.ndarray:
        total, powers = np.zeros(()), self.powers or [1.0] * (len(self.members) + 1)
        for position, (member, weight) in enumerate(zip(self.members, self.weights, strict=True)):
            estimate = member.estimate(rows)
            if self.fold_fits and (bag := self.fold_fits[position]):
                fits = len(bag.members) if isinstance(bag, Blend) else 1
                share = fits / (fits + FINAL_FIT)
                estimate = (1 - share) * estimate + share * bag.estimate(rows)
            total = total + weight * sharpened(estimate, powers[position])
        return sharpened(total, powers[-1]).clip(*self.limits)
