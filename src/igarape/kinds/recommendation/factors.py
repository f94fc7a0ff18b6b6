"""Users and items as vectors whose product is a score, and the batched least squares that finds them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from igarape.core.arrays import blocks
from igarape.core.threads import in_order
from igarape.storage.codec import stored

_PADDING = 1.25
"""Rows are solved together with those of up to this many times their length."""


@stored("factors")
@dataclass
class Factors:
    users: np.ndarray
    items: np.ndarray
    user_offsets: np.ndarray
    item_offsets: np.ndarray

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        scores = self.user_offsets[users] + self.item_offsets[items]
        for part in blocks(len(users), self.items.shape[1]):
            scores[part] += np.einsum("ij,ij->i", self.users[users[part]], self.items[items[part]])
        return scores

    def rows(self, users: np.ndarray) -> np.ndarray:
        return self.users[users] @ self.items.T + self.item_offsets + self.user_offsets[users, None]


def solve_rows(
    targets: sparse.csr_array, vectors: np.ndarray, prior: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Solve one ridge regression per row: its stored `targets` on the `vectors` of their columns.

    `prior` is the penalty matrix. `weights`, one per stored target, multiply the squared errors.
    """
    solved = np.zeros((targets.shape[0], vectors.shape[1]))
    padded, inverse = np.pad(vectors, ((0, 1), (0, 0))), np.linalg.inv(prior)

    def solve(batch: tuple[np.ndarray, np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        rows, entries, present = batch
        x = padded.take(np.where(present, targets.indices[entries], -1), axis=0)
        y = (targets.data[entries] * present)[..., None]
        if weights is not None:
            scale = np.sqrt(weights[entries])[..., None]
            x, y = x * scale, y * scale
        if entries.shape[1] >= vectors.shape[1]:
            return rows, np.linalg.solve(x.mT @ x + prior, x.mT @ y)
        # Most rows have fewer entries than factors. The dual form gives the same answer from a smaller system.
        spread = np.tensordot(x, inverse, 1)
        return rows, spread.mT @ np.linalg.solve(spread @ x.mT + np.eye(x.shape[1]), y)

    for rows, found in in_order(solve, _batches(targets.indptr, vectors.shape[1]), targets.nnz):
        solved[rows] = found[..., 0]
    return solved


def _batches(starts: np.ndarray, width: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield rows of like length, their entries' positions padded to a rectangle, and which of those are real."""
    lengths = np.diff(starts)
    filled = np.flatnonzero(lengths)
    bands = np.ceil(np.log(lengths[filled]) / np.log(_PADDING))
    for band in np.unique(bands):
        alike = filled[bands == band]
        steps = np.arange(lengths[alike].max())
        for part in blocks(len(alike), 8 * len(steps) * width):  # small enough to stay in the cache
            rows = alike[part]
            present = steps < lengths[rows, None]
            yield rows, starts[rows, None] + steps * present, present
