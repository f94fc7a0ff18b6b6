"""Ridge regression on a Gaussian kernel, for numbers and for classes.

scikit-learn's `KernelRidge` has no intercept, gives no probabilities, and holds a matrix of every pair of rows.
"""

from typing import Self

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import rbf_kernel

from igarape.core.arrays import blocks, sample_positions
from igarape.storage.codec import stored

SHARPNESS = 8.0
"""Turns the fitted indicators of the classes, which lie near 0 and 1, into log odds."""
_JITTER = 1e-7


class Surface(BaseEstimator):
    """A least-squares fit around the mean: of the target or, for `classes`, of each class's indicator."""

    classes: bool

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        if self.classes:
            self.classes_ = np.unique(y)
            y = (y[:, None] == self.classes_).astype(float)
        self.intercept_ = y.mean(axis=0)
        self._fit(X, y - self.intercept_)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        fitted = self._surface(X) + self.intercept_
        return self.classes_[fitted.argmax(axis=1)] if self.classes else fitted

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(SHARPNESS * (self._surface(X) + self.intercept_), axis=1)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        raise NotImplementedError

    def _surface(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


@stored("kernel-ridge")
class KernelLeastSquares(Surface):
    """With more rows than `landmarks`, the fit is a sum of kernels around that many of them (Nyström's method).

    `gamma` is in units of one over the features' total variance.
    """

    def __init__(self, alpha: float, gamma: float, landmarks: int, classes: bool, random_state: int) -> None:
        self.alpha, self.gamma, self.landmarks = alpha, gamma, landmarks
        self.classes, self.random_state = classes, random_state

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self.gamma_ = self.gamma / (X.var(axis=0).sum() or 1)
        self.centres_ = X[sample_positions(len(X), self.landmarks, self.random_state)]
        gram, moment = self._kernel(self.centres_), y
        if len(self.centres_) == len(X):
            gram.flat[:: len(gram) + 1] += self.alpha
        else:
            gram *= self.alpha
            moment = np.zeros((len(gram), *y.shape[1:]))
            for block in blocks(len(X), len(gram) // 2):
                kernel = self._kernel(X[block])
                gram += kernel.T @ kernel
                moment += kernel.T @ y[block]
            gram.flat[:: len(gram) + 1] += _JITTER * gram.diagonal().mean()
        self.dual_coef_ = solve(gram, moment, assume_a="pos", overwrite_a=True, check_finite=False)

    def _surface(self, X: np.ndarray) -> np.ndarray:
        parts = [self._kernel(X[block]) @ self.dual_coef_ for block in blocks(len(X), 4 * len(self.centres_))]
        return np.concatenate(parts)

    def _kernel(self, X: np.ndarray) -> np.ndarray:
        return rbf_kernel(X, self.centres_, gamma=self.gamma_)
