"""Rows of users and items as a sparse matrix."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import sparse


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """Return a matrix with the same pairs and other values."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


@dataclass(frozen=True)
class Interactions:
    """Distinct pairs, sorted by user and then item, as positions among all the users and items."""

    users: np.ndarray
    items: np.ndarray
    values: np.ndarray
    """Each pair's rating or, for events, how often it occurred."""
    shape: tuple[int, int]
    rated: bool
    liked_from: float
    """The lowest value that counts as a like."""
    order: np.ndarray | None = None
    """Each pair's place in time, where the study has one."""
    content: np.ndarray | None = None
    """Each item's features, as a vector of length one, or of zeros where it has none."""

    def __len__(self) -> int:
        return len(self.values)

    def subset(self, kept: np.ndarray) -> "Interactions":
        order = None if self.order is None else self.order[kept]
        return replace(self, users=self.users[kept], items=self.items[kept], values=self.values[kept], order=order)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """Users by items. A rating of zero is stored, and so differs from no rating."""
        starts = np.append(0, np.cumsum(self.per_user)).astype(np.int32)
        return sparse.csr_array((self.values, self.items, starts), shape=self.shape)

    @cached_property
    def per_user(self) -> np.ndarray:
        return np.bincount(self.users, minlength=self.shape[0])

    @cached_property
    def per_item(self) -> np.ndarray:
        return np.bincount(self.items, minlength=self.shape[1])


class Preferences(Protocol):
    """A fitted model, over the positions of known users and items."""

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Return each pair's rating, unclipped, or its score for events."""

    def rows(self, users: np.ndarray) -> np.ndarray:
        """Return a new array with a row per user, by which all the items are ranked."""
