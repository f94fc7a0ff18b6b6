"""Poisson regression for counts and amounts, in which effects multiply."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import PoissonRegressor
from sklearn.preprocessing import StandardScaler

from igarape.data.columns.values import is_skewed
from igarape.storage.codec import stored

TIMES_THE_RECORD = 3


@stored("log-linear")
class LogLinear(RegressorMixin, BaseEstimator):
    """A linear model of the logarithm of the mean. Skewed inputs, such as last week's count, enter as logarithms too.

    An exponential runs away outside the training rows, so no prediction exceeds `TIMES_THE_RECORD` times their largest.
    """

    def __init__(self, alpha: float = 0.001) -> None:
        self.alpha = alpha

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        # Half the least usual value keeps a zero finite, in any unit.
        self.offsets_ = np.array([_offset(column) for column in X[:: max(1, len(X) // 10_000)].T])
        self.scaler_ = StandardScaler().fit(inputs := self._inputs(X))
        self.mean_, self.most_ = float(y.mean()), TIMES_THE_RECORD * float(y.max())
        solver = PoissonRegressor(alpha=self.alpha, solver="newton-cholesky", max_iter=50)
        self.model_ = solver.fit(self.scaler_.transform(inputs), y / self.mean_)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        logarithm = self.scaler_.transform(self._inputs(X)) @ self.model_.coef_ + self.model_.intercept_
        return self.mean_ * np.exp(logarithm.clip(max=np.log(self.most_ / self.mean_)))

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        inputs, skewed = X.copy(), self.offsets_ > 0
        inputs[:, skewed] = np.log(X[:, skewed].clip(0) + self.offsets_[skewed])
        return inputs


def _offset(column: np.ndarray) -> float:
    return float(np.quantile(column[column > 0], 0.02)) / 2 if is_skewed(column) else 0.0
