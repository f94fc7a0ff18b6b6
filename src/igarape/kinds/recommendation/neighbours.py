"""Nearest neighbours among users, or among items: here both are the rows of a sparse matrix."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from igarape.core.arrays import blocks
from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.core.threads import in_order
from igarape.kinds.recommendation.averages import offsets_of
from igarape.kinds.recommendation.interactions import Interactions, with_values
from igarape.storage.codec import stored

MOST_ROWS = 50_000
POOL = 500
"""For ratings, the neighbours that have a rating to give are sought among this many of the nearest."""
_DAMPING = 0.1
"""Added to the sum of similarities, so that one faint neighbour does not set a centred estimate."""


@stored("neighbours")
@dataclass
class Neighbours:
    """For ratings, a weighted mean over the `k` nearest that have a rating. For events, a sum of similarities."""

    of_users: bool
    rated: bool
    k: int
    similarities: sparse.csr_array
    """Each row holds its neighbours, the nearest first."""
    evidence: sparse.csr_array
    """Users by items: the ratings less the offsets, or ones for events."""
    user_offsets: np.ndarray
    item_offsets: np.ndarray
    damping: float

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.user_offsets[users] + self.item_offsets[items] + self._departures(users, items)

    def rows(self, users: np.ndarray) -> np.ndarray:
        totals = self._spread(self.similarities, self.evidence, users)
        if not self.rated:
            return totals
        present = _ones(self.evidence)
        departures = _ratio(totals, self._spread(self.similarities, present, users) + self.damping)
        # Sparse products are exact wherever no more than k neighbours have a rating, which is nearly everywhere.
        crowded = np.nonzero(self._spread(_ones(self.similarities), present, users) > self.k)
        departures[crowded] = self._departures(users[crowded[0]], crowded[1])
        return departures + self.item_offsets + self.user_offsets[users, None]

    def behind(self, user: int, item: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the neighbours that a pair's score rests on, nearest first: positions, similarities and evidence."""
        row, column = (user, item) if self.of_users else (item, user)
        near, given = self.similarities[[row]], self._by_column()[[column]]
        values = dict(zip(given.indices, given.data, strict=True))
        used = np.flatnonzero(np.isin(near.indices, given.indices))[: self.k]
        return near.indices[used], near.data[used], np.array([values[each] for each in near.indices[used]])

    def _by_column(self) -> sparse.csr_array:
        """Return the evidence with the possible neighbours along each row."""
        return self.evidence.T.tocsr() if self.of_users else self.evidence

    def _spread(self, similarities: sparse.csr_array, values: sparse.csr_array, users: np.ndarray) -> np.ndarray:
        if self.of_users:
            return (similarities[users] @ values).toarray()
        return (similarities @ values[users].T).toarray().T

    def _departures(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        rows, columns = (users, items) if self.of_users else (items, users)
        by_column = self._by_column()
        width = self.similarities.shape[0]
        departures = np.zeros(len(rows))
        order = np.argsort(columns)
        distinct, starts, slots = np.unique(columns[order], return_index=True, return_inverse=True)
        starts = np.append(starts, len(order))
        for block in blocks(len(distinct), width):
            stored = by_column[distinct[block]].tocoo()
            known = np.full(stored.shape, np.nan)
            known[stored.coords] = stored.data
            within = np.arange(starts[block.start], starts[min(block.stop, len(distinct))])
            for part in blocks(len(within), max(POOL, self.k)):
                pairs = order[within[part]]
                departures[pairs] = self._mean(self.similarities[rows[pairs]], known, slots[within[part]] - block.start)
        return departures

    def _mean(self, near: sparse.csr_array, known: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Combine, for each row of `near`, its neighbours' values in that row's slot of `known`."""
        pair = np.repeat(np.arange(len(slots)), np.diff(near.indptr))
        values = known[slots[pair], near.indices]
        found = np.flatnonzero(~np.isnan(values))
        used = found[np.arange(len(found)) - np.searchsorted(found, near.indptr)[pair[found]] < self.k]
        totals = np.bincount(pair[used], near.data[used] * values[used], len(slots))
        if not self.rated:
            return totals
        return _ratio(totals, np.bincount(pair[used], near.data[used], len(slots)) + self.damping)


def fit_neighbours(
    data: Interactions, *, of_users: bool, neighbours: int, similarity: str, centre: bool, shrinkage: float | None
) -> Neighbours:
    """The parameters are those of the models `user_knn` and `item_knn`."""
    counts, what = (data.per_user, text("users")) if of_users else (data.per_item, text("items"))
    if np.count_nonzero(counts) > MOST_ROWS:
        raise StudyError(
            text(
                "models: nearest neighbours compare all {what} with each other, and take at most {most}; there "
                "are {n}. Use 'als', which takes any number.",
                what=what,
                most=MOST_ROWS,
                n=np.count_nonzero(counts),
            )
        )
    centred = data.rated and centre
    users, items = offsets_of(data) if centred else (np.zeros(data.shape[0]), np.zeros(data.shape[1]))
    if data.rated and not centred:
        # A weighted mean is the same around any constant. Around the mean, that is the answer with no neighbour.
        users += data.values.mean()
    values = data.values - users[data.users] - items[data.items] if data.rated else np.ones(len(data))
    evidence = with_values(data.matrix, values)
    compared = data.matrix if data.rated and not centred else evidence
    usual_shrinkage = 100 * centred if data.rated else 10
    shrinkage = usual_shrinkage if shrinkage is None else shrinkage
    most = max(POOL, neighbours) if data.rated else neighbours
    nearest = _nearest(compared if of_users else compared.T.tocsr(), similarity, shrinkage, most, data.rated)
    return Neighbours(of_users, data.rated, neighbours, nearest, evidence, users, items, _DAMPING * centred)


def _nearest(matrix: sparse.csr_array, measure: str, shrinkage: float, most: int, rated: bool) -> sparse.csr_array:
    """Keep each row's `most` nearest with a positive similarity, the nearest first."""
    filled = np.flatnonzero(np.diff(matrix.indptr))
    comparison = _Comparison(matrix[filled])
    most = min(most, len(filled))
    counts, neighbours, weights = np.zeros(matrix.shape[0], np.int32), [], []

    def nearest(block: slice) -> tuple[slice, np.ndarray, np.ndarray]:
        shared = comparison.sums(block, 0, 0)
        alike = comparison.ratings(block, measure, shared) if rated else comparison.events(block, measure, shared)
        alike *= _ratio(shared, shared + shrinkage)
        np.fill_diagonal(alike[:, block], 0)
        best = np.argpartition(-alike, most - 1)[:, :most]
        best = np.take_along_axis(best, np.lexsort((best, -np.take_along_axis(alike, best, 1))), 1)
        return block, best, np.take_along_axis(alike, best, 1)

    for block, best, strength in in_order(nearest, blocks(len(filled), 4 * len(filled)), len(filled) ** 2):
        positive = strength > 1e-9
        counts[filled[block]] = positive.sum(1)
        neighbours.append(filled[best[positive]].astype(np.int32))
        weights.append(strength[positive].astype(np.float32))
    starts = np.append(0, np.cumsum(counts)).astype(np.int32)
    return sparse.csr_array((np.concatenate(weights), np.concatenate(neighbours), starts), shape=(len(counts),) * 2)


class _Comparison:
    """Similarities between a block of a matrix's rows and all of them."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        self.powers = [with_values(matrix, matrix.data**power) for power in range(3)]
        self.transposed = [power.T.tocsr() for power in self.powers]
        self.lengths = np.diff(matrix.indptr).astype(float)
        self.columns = len(np.unique(matrix.indices))

    def sums(self, block: slice, own: int, other: int) -> np.ndarray:
        """Sum x**own * y**other over the columns that two rows share."""
        return (self.powers[own][block] @ self.transposed[other]).toarray()

    def ratings(self, block: slice, measure: str, shared: np.ndarray) -> np.ndarray:
        xy, xx, yy = self.sums(block, 1, 1), self.sums(block, 2, 0), self.sums(block, 0, 2)
        if measure == "euclidean":
            return 1 / (1 + np.sqrt(_ratio(np.maximum(xx + yy - 2 * xy, 0), shared)))
        if measure == "cosine":
            return _ratio(xy, np.sqrt(xx * yy))
        return _correlation(shared, self.sums(block, 1, 0), self.sums(block, 0, 1), xy, xx, yy)

    def events(self, block: slice, measure: str, shared: np.ndarray) -> np.ndarray:
        """Rows are compared whole, with a zero wherever nothing occurred."""
        x, y = self.lengths[block, None], self.lengths
        if measure == "euclidean":
            return 1 / (1 + np.sqrt(x + y - 2 * shared))
        return shared / np.sqrt(x * y) if measure == "cosine" else _correlation(self.columns, x, y, shared, x, y)


def _correlation(
    n: np.ndarray | int, x: np.ndarray, y: np.ndarray, xy: np.ndarray, xx: np.ndarray, yy: np.ndarray
) -> np.ndarray:
    """Pearson's, from sums. It is zero where either side is constant but for rounding."""
    variance_x, variance_y = n * xx - x**2, n * yy - y**2
    varied = (variance_x > 1e-10 * n * xx) & (variance_y > 1e-10 * n * yy)
    return _ratio(n * xy - x * y, np.sqrt(variance_x * variance_y * varied))


def _ones(matrix: sparse.csr_array) -> sparse.csr_array:
    return with_values(matrix, np.ones_like(matrix.data))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(above.shape), where=below > 0)
