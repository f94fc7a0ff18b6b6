"""Kernel ridge regression on a learnt distance, in overlapping cells of rows, for numbers and for classes.

The distance is that of a recursive feature machine (Radhakrishnan et al., 2024): it stretches the directions in which
a first fit changes most. Fitting each cell by itself (Bottou and Vapnik, 1992) keeps all the detail of an exact
kernel, in a time that grows only as the rows do.
"""

from math import ceil

import numpy as np
from scipy.linalg import solve
from sklearn.metrics.pairwise import euclidean_distances

from igarape.core.arrays import blocks
from igarape.ml.supervised.estimators.kernel_ridge import Surface
from igarape.storage.codec import stored

CELL_ROWS, MOST_ROWS = 1000, 100_000
OVERLAP = 2
"""How many cells a row is in, on average."""
REACH = 3.0
"""No feature gets further from 0 than this, so that one wild value does not decide a distance."""
MOST_OUTPUTS = 12
"""The distance is learnt from so many random mixtures of the classes, where those are more."""


@stored("local-kernel")
class LocalKernels(Surface):
    """A Matérn kernel of smoothness `nu`, 0.5 or 1.5. `gamma` is in units of one over the total variance.

    `stretch` is the power of the fit's slopes by which each direction counts; at 0, all count alike.
    """

    def __init__(self, alpha: float, gamma: float, nu: float, stretch: float, classes: bool, random_state: int) -> None:
        self.alpha, self.gamma, self.nu, self.stretch = alpha, gamma, nu, stretch
        self.classes, self.random_state = classes, random_state

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        random = np.random.default_rng(self.random_state)
        drawn = random.permutation(len(X))[:MOST_ROWS]
        X, y = _drawn_in(X[drawn]), y[drawn].reshape(len(drawn), -1)
        self.axes_ = self._scaled(X, np.eye(X.shape[1]))
        if self.stretch:
            outputs = y[:CELL_ROWS]
            if y.shape[1] > MOST_OUTPUTS:
                outputs = outputs @ random.normal(size=(y.shape[1], MOST_OUTPUTS))
            self.axes_ = self._scaled(X, self._stretched(X[:CELL_ROWS] @ self.axes_, outputs))
        self.rows_ = X @ self.axes_
        self.centres_ = self._centres(self.rows_)
        # A cell has the rows that are nearest to its centre, and then those that are closest to its border.
        beyond, size = self._beyond(self.rows_), CELL_ROWS if len(self.centres_) > 1 else None
        self.cells_ = np.array([np.argsort(each, kind="stable")[:size].copy() for each in beyond])
        self.margins_ = np.take_along_axis(beyond, self.cells_[:, -1:], axis=1) + 1e-6
        self.dual_coef_ = np.array([self._solved(self.rows_[cell], y[cell]) for cell in self.cells_], np.float32)

    def _surface(self, X: np.ndarray) -> np.ndarray:
        rows = _drawn_in(X) @ self.axes_
        total = np.zeros((len(rows), self.dual_coef_.shape[2]))
        shares = (1 - self._beyond(rows) / self.margins_).clip(0) ** 2  # They fade out, so the surface has no steps.
        for cell, coefficients, weights in zip(self.cells_, self.dual_coef_, shares / shares.sum(axis=0), strict=True):
            near = np.flatnonzero(weights)
            for some in (near[block] for block in blocks(len(near), 16 * len(cell))):
                kernel = self._kernel(euclidean_distances(rows[some], self.rows_[cell]))
                total[some] += weights[some, None] * (kernel @ coefficients)
        return total if self.classes else total[:, 0]

    def _scaled(self, X: np.ndarray, axes: np.ndarray) -> np.ndarray:
        return axes * np.sqrt(self.gamma / ((X @ axes).var(axis=0).sum() or 1))

    def _stretched(self, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the principal axes of a fit's gradients at its own rows, each scaled by a power of its size."""
        distances = euclidean_distances(rows)
        # The kernel's slope over the distance. The rough one has none at a row itself, or at its copies.
        slopes = np.exp(-distances) / (1 if self.nu > 1 else np.where(distances > 1e-3, distances, np.inf))
        products = np.zeros((rows.shape[1],) * 2)
        for coefficients in self._solved(rows, y).T:
            gradients = slopes @ (coefficients[:, None] * rows) - (slopes @ coefficients)[:, None] * rows
            products += gradients.T @ gradients
        sizes, axes = np.linalg.eigh(products)
        return axes * (sizes.clip(0) / sizes.max()) ** (self.stretch / 2) if sizes.max() > 0 else axes

    def _centres(self, rows: np.ndarray) -> np.ndarray:
        if len(rows) <= 1.5 * CELL_ROWS:
            return rows[:1]
        from sklearn.cluster import KMeans

        count = ceil(OVERLAP * len(rows) / CELL_ROWS)
        return KMeans(count, max_iter=10, random_state=self.random_state).fit(rows).cluster_centers_

    def _beyond(self, rows: np.ndarray) -> np.ndarray:
        """Return how much further each centre is from each row than the nearest one, shaped (cells, rows)."""
        distances = euclidean_distances(self.centres_, rows)
        return distances - distances.min(axis=0)

    def _solved(self, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
        gram = self._kernel(euclidean_distances(rows))
        gram.flat[:: len(gram) + 1] += self.alpha
        return solve(gram.T, y, assume_a="pos", overwrite_a=True, check_finite=False)

    def _kernel(self, distances: np.ndarray) -> np.ndarray:
        return np.exp(-distances) * (1 + distances) if self.nu > 1 else np.exp(-distances)


def _drawn_in(X: np.ndarray) -> np.ndarray:
    return X / np.hypot(1, X / REACH)
