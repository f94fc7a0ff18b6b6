"""Batch gradient descent from zero, as textbooks give it, keeping the cost after every epoch."""

from typing import Any, Self

import numpy as np
from scipy.special import expit, log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from igarape.core.errors import StudyError
from igarape.storage.codec import stored


class _Descent(BaseEstimator):
    def __init__(self, learning_rate: float = 0.1, epochs: int = 1000, l2: float = 0.0) -> None:
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.l2 = l2

    def _loss(self, scores: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's loss, and its derivative by each score."""
        raise NotImplementedError

    def _descend(self, X: Any, wanted: np.ndarray, sample_weight: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        rows = len(wanted)
        shares = np.full(rows, 1 / rows) if sample_weight is None else sample_weight / sample_weight.sum()
        weights, bias = np.zeros((X.shape[1], wanted.shape[1])), np.zeros(wanted.shape[1])
        losses, slopes = self._loss(np.zeros(wanted.shape), wanted)
        start, self.costs_ = shares @ losses, np.empty(self.epochs)
        for epoch in range(self.epochs):
            slopes *= shares[:, None]
            weights -= self.learning_rate * (X.T @ slopes + self.l2 / rows * weights)
            bias -= self.learning_rate * slopes.sum(axis=0)
            losses, slopes = self._loss(X @ weights + bias, wanted)
            cost = self.costs_[epoch] = shares @ losses + self.l2 / (2 * rows) * np.square(weights).sum()
            if not cost <= start * (1 + 1e-9 if epoch == self.epochs - 1 else 1e6):
                raise StudyError(
                    f"gradient descent diverged at learning_rate {self.learning_rate:g}: the cost rose from "
                    f"{start:.4g} to {cost:.4g} by epoch {epoch + 1}. Lower the rate, and keep the features scaled."
                )
        return weights.T, bias


@stored("linear-descent")
class LinearDescent(RegressorMixin, _Descent):
    """The cost is half the mean squared error."""

    def fit(self, X: Any, y: np.ndarray) -> Self:
        weights, bias = self._descend(X, y[:, None], None)
        self.coef_, self.intercept_ = weights[0], float(bias[0])
        return self

    def predict(self, X: Any) -> np.ndarray:
        return X @ self.coef_ + self.intercept_

    def _loss(self, scores: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        errors = scores - wanted
        return errors[:, 0] ** 2 / 2, errors


@stored("logistic-descent")
class LogisticDescent(ClassifierMixin, _Descent):
    """The cost is the log loss: of a sigmoid for two classes, of a softmax for more."""

    def fit(self, X: Any, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.classes_ = np.unique(y)
        wanted = (y[:, None] == self.classes_).astype(float)
        self.coef_, self.intercept_ = self._descend(X, wanted[:, len(self.classes_) == 2 :], sample_weight)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = X @ self.coef_.T + self.intercept_
        return expit(np.hstack([-scores, scores])) if len(self.classes_) == 2 else softmax(scores, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _loss(self, scores: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if len(self.classes_) == 2:
            return (np.logaddexp(0, scores) - wanted * scores)[:, 0], expit(scores) - wanted
        logs = log_softmax(scores, axis=1)
        return -(wanted * logs).sum(axis=1), np.exp(logs) - wanted
