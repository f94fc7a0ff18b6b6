"""Least squares from the Gram matrix, which a tall table gives block by block, without ever being held whole."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from igarape.storage.codec import stored

NEGLIGIBLE = 1e-13
"""An eigenvalue this far under the largest is rounding error: the columns repeat one another in its direction."""


@stored("least-squares")
class LeastSquares(RegressorMixin, BaseEstimator):
    """Gives `LinearRegression`'s solution, which where columns are collinear is the one with the smallest norm."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        return self.fit_blocks([(X, y)])

    def fit_blocks(self, blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> Self:
        count, means, gram = _moments(blocks)
        # What is left of a constant column, after centring, is rounding error in its mean.
        spread = np.sqrt(gram.diagonal()[:-1])
        varies = spread > 1e-12 * np.sqrt(count) * np.abs(means[:-1])
        self.coef_ = np.zeros(len(spread))
        if varies.any():
            self.coef_[varies] = _solve(gram[:-1, :-1][np.ix_(varies, varies)], gram[:-1, -1][varies], spread[varies])
        self.intercept_ = float(means[-1] - means[:-1] @ self.coef_)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_


def _moments(blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> tuple[int, np.ndarray, np.ndarray]:
    """Return the count, means and centred cross products of the columns, with the target as the last of them."""
    counts, means, gram = [], [], np.zeros(())
    for X, y in blocks:
        block = np.column_stack([X, y])
        counts.append(len(block))
        means.append(block.mean(axis=0))
        block -= means[-1]
        gram = gram + block.T @ block
    mean = np.average(means, axis=0, weights=counts)
    between = np.array(means) - mean
    return sum(counts), mean, gram + (between.T * counts) @ between


def _solve(gram: np.ndarray, moment: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Solve on the scale of correlations, so that a column's units do not decide whether it counts."""
    values, vectors = np.linalg.eigh(gram / np.outer(spread, spread))
    real = values > NEGLIGIBLE * values[-1]
    directions = vectors / spread[:, None]
    solution = directions[:, real] @ (moment @ directions[:, real] / values[real])
    idle = directions[:, ~real]
    return solution - idle @ np.linalg.lstsq(idle, solution)[0]
