"""Blanks under a Gaussian.

Filling one with its column's median would break the row's correlations and make the row look odd. It takes instead
its likeliest value given the rest of the row, so that the row is judged on what it does have.
"""

from collections.abc import Iterator

import numpy as np

from igarape.core.arrays import blocks


def completed(z: np.ndarray, precision: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return centred rows with their NaNs at the conditional mean, and the sum of those guesses' covariances."""
    blank = np.isnan(z)
    filled, doubt = np.where(blank, 0, z), np.zeros_like(precision)
    for rows, columns in _by_count(blank):
        block = columns[:, :, None], columns[:, None, :]
        covariance = np.linalg.inv(precision[block])
        pull = np.take_along_axis(filled[rows] @ precision, columns, axis=1)
        filled[rows[:, None], columns] = -np.einsum("rij,rj->ri", covariance, pull)
        np.add.at(doubt, block, covariance)
    return filled, doubt


def _by_count(blank: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield rows that have equally many blanks, with the columns of each one's, so that they are solved together."""
    counts = blank.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        for part in blocks(len(rows), count**2):
            yield rows[part], np.nonzero(blank[rows[part]])[1].reshape(-1, count)
