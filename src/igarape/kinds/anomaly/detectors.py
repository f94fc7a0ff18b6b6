"""Fitted detectors. Each gives a score that is higher for odder rows, and each column's part in it.

Quantities and categories are kept apart. A category's probability is its frequency: as a one-hot column under a
Gaussian, a category with 1% of the rows would be ten deviations out, and would hide every odd quantity.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from igarape.core.arrays import blocks
from igarape.kinds.anomaly.blanks import completed
from igarape.storage.codec import stored

FURTHEST = 1e30
"""Values are clipped here, in deviations or in the data's units, so that squares and 32-bit copies stay finite."""


class Detector(Protocol):
    def score(self, quantities: np.ndarray, surprises: np.ndarray) -> np.ndarray: ...

    def oddness(self, quantities: np.ndarray) -> np.ndarray:
        """Return a squared number of standard deviations for each cell."""


@stored("frequencies")
@dataclass
class Frequencies:
    """How often one column holds each code. One more row is imagined for each, and for all unseen codes together."""

    codes: np.ndarray
    counts: np.ndarray

    def surprise(self, column: np.ndarray) -> np.ndarray:
        """Return minus the log probability of each value."""
        at = np.minimum(np.searchsorted(self.codes, column), len(self.codes) - 1)
        counts = np.where(self.codes[at] == column, self.counts[at], 0)
        return -np.log((counts + 1) / (self.counts.sum() + len(self.codes) + 1))

    def oddness(self, column: np.ndarray) -> np.ndarray:
        """Return the squared deviation at which a Gaussian is as much less likely than its mode."""
        return 2 * (self.surprise(column) - self.surprise(self.codes).min())


@stored("gaussian")
@dataclass
class Gaussian:
    """A Gaussian density, held as standardised columns and the matrix that removes their correlation."""

    mean: np.ndarray
    deviation: np.ndarray
    whitener: np.ndarray | None = None
    """`None` when the columns are taken as independent."""
    log_determinant: float = 0.0
    """Of the correlation matrix."""
    singular: bool = False

    def score(self, quantities: np.ndarray, surprises: np.ndarray) -> np.ndarray:
        """Return minus the log density, in the data's units."""
        constant = len(self.mean) * np.log(2 * np.pi) + 2 * np.log(self.deviation).sum() + self.log_determinant
        return (self.squared_distance(quantities) + constant) / 2 + surprises.sum(axis=1)

    def squared_distance(self, quantities: np.ndarray) -> np.ndarray:
        z = self._standard(quantities)
        white = z if self.whitener is None else z @ self.whitener
        return np.einsum("ij,ij->i", white, white)

    def oddness(self, quantities: np.ndarray) -> np.ndarray:
        """A value is odd when it is far from its column's mean, or from what the row's other values imply."""
        z = self._standard(quantities)
        squares = z**2
        if self.whitener is not None:
            precision = self.whitener @ self.whitener.T
            squares = np.maximum(squares, (z @ precision) ** 2 / np.diag(precision))
        return np.where(np.isnan(quantities), 0, squares)

    def _standard(self, quantities: np.ndarray) -> np.ndarray:
        z = quantities - self.mean
        z /= self.deviation
        np.clip(z, -FURTHEST, FURTHEST, out=z)
        if not np.isnan(z).any():
            return z
        return np.nan_to_num(z) if self.whitener is None else completed(z, self.whitener @ self.whitener.T)[0]


@stored("forest")
@dataclass
class IsolationTrees:
    """An isolation forest, which cannot say why a row is odd: the columns' own deviations do."""

    trees: Any
    columns: Gaussian

    def score(self, quantities: np.ndarray, surprises: np.ndarray) -> np.ndarray:
        return -self.trees.score_samples(self.table(quantities, surprises))

    def oddness(self, quantities: np.ndarray) -> np.ndarray:
        return self.columns.oddness(quantities)

    def table(self, quantities: np.ndarray, surprises: np.ndarray) -> np.ndarray:
        filled = np.where(np.isnan(quantities), self.columns.mean, quantities.clip(-FURTHEST, FURTHEST))
        # Centred, because the trees work in 32 bits and would round away the differences between large values.
        return np.hstack([filled - self.columns.mean, surprises], dtype=np.float32)


@stored("scorer")
@dataclass
class Scorer:
    """A detector, and the frequencies of the matrix's `categorical` columns. Blank quantities are NaN."""

    categorical: np.ndarray
    frequencies: list[Frequencies]
    detector: Detector

    def score(self, x: np.ndarray) -> np.ndarray:
        scores = np.empty(len(x))
        for part in blocks(*x.shape):
            scores[part] = self.detector.score(*separate(x[part], self.categorical, self.frequencies))
        return scores

    def oddness(self, x: np.ndarray) -> np.ndarray:
        squares = np.empty(x.shape)
        squares[:, ~self.categorical] = self.detector.oddness(x[:, ~self.categorical])
        for at, frequencies in zip(np.flatnonzero(self.categorical), self.frequencies, strict=True):
            squares[:, at] = frequencies.oddness(x[:, at])
        return squares


def separate(x: np.ndarray, categorical: np.ndarray, frequencies: list[Frequencies]) -> tuple[np.ndarray, np.ndarray]:
    """Return the quantities, and how surprising each category is."""
    surprises = np.empty((len(x), len(frequencies)))
    for number, at in enumerate(np.flatnonzero(categorical)):
        surprises[:, number] = frequencies[number].surprise(x[:, at])
    return x[:, ~categorical] if categorical.any() else x, surprises
