"""Batch gradient descent from zero, as textbooks give it, keeping the cost after every epoch."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit, log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.storage.codec import stored


class Diverged(StudyError):
    """The cost rose. `costs` holds it after each epoch until the descent was stopped."""

    costs: np.ndarray


class Step(NamedTuple):
    """`weights` is shaped (outputs, inputs), and `bias` (outputs,)."""

    weights: np.ndarray
    bias: np.ndarray
    cost: float


class _Descent(BaseEstimator):
    def __init__(self, learning_rate: float = 0.1, epochs: int = 1000, l2: float = 0.0) -> None:
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.l2 = l2

    def _loss(self, scores: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's loss, and its derivative by each score."""
        raise NotImplementedError

    def steps(self, X: Any, wanted: np.ndarray, sample_weight: np.ndarray | None = None) -> Iterator[Step]:
        """Yield the start, at zero, and then each epoch's end. `wanted` is shaped (rows, outputs)."""
        rows = len(wanted)
        shares = np.full(rows, 1 / rows) if sample_weight is None else sample_weight / sample_weight.sum()
        weights, bias = np.zeros((X.shape[1], wanted.shape[1])), np.zeros(wanted.shape[1])
        for _ in range(self.epochs + 1):
            losses, slopes = self._loss(X @ weights + bias, wanted)
            yield Step(weights.T, bias, float(shares @ losses + self.l2 / (2 * rows) * np.square(weights).sum()))
            slopes *= shares[:, None]
            weights = weights - self.learning_rate * (X.T @ slopes + self.l2 / rows * weights)
            bias = bias - self.learning_rate * slopes.sum(axis=0)

    def _descend(self, X: Any, wanted: np.ndarray, sample_weight: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        steps = self.steps(X, wanted, sample_weight)
        start, self.costs_ = next(steps).cost, np.empty(self.epochs)
        for epoch, step in enumerate(steps, 1):
            self.costs_[epoch - 1] = step.cost
            if not step.cost <= start * (1 + 1e-9 if epoch == self.epochs else 1e6):
                error = Diverged(
                    text(
                        "gradient descent diverged at learning_rate {rate}: the cost rose from {start:.4g} to "
                        "{cost:.4g} by epoch {epoch:d}. Lower the rate, and keep the features scaled.",
                        rate=f"{self.learning_rate:g}",
                        start=start,
                        cost=step.cost,
                        epoch=epoch,
                    )
                )
                error.costs = self.costs_[:epoch]
                raise error
        return step.weights, step.bias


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
