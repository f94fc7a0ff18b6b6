"""The items that users treat most like the most popular ones."""

import numpy as np

from igarape.kinds.recommendation.interactions import Interactions, with_values
from igarape.kinds.recommendation.predictor import Recommender

_ITEMS = 10
_EACH = 3
_LEAST_SIMILARITY = 0.02
_WELL_KNOWN = 10
"""An item with fewer pairs than this mostly reflects one user."""


def similar_items(recommender: Recommender, data: Interactions) -> dict[str, np.ndarray]:
    """Return each popular item's nearest, by the cosine of their columns in the table of users by items.

    Ratings count less the user's and the item's usual level, which would otherwise make all items look alike.
    A model's factors are not used: a few of them, or ones that carry that level, all point the same way.
    """
    values = _centred(data) if data.rated else np.log2(1 + data.values)
    counts, varied = data.per_item, np.bincount(data.items, values != 0, data.shape[1]) > 0
    items = np.argsort(-counts, kind="stable")
    least = min(_WELL_KNOWN, counts[items[:_ITEMS]].min())
    items = items[(counts[items] >= least) & varied[items]]
    cosines = _cosines(data, values, items)
    if data.rated:  # a few users in common agree by chance
        cosines *= np.sqrt(_cosines(data, np.ones(len(data)), items))
    np.fill_diagonal(cosines, 0)
    nearest = np.argsort(-cosines, kind="stable")[:, :_EACH]
    row, place = np.nonzero(np.take_along_axis(cosines, nearest, 1) > _LEAST_SIMILARITY)
    column = nearest[row, place]
    return {
        "item": recommender.names(items[row]),
        "similar_item": recommender.names(items[column]),
        "similarity": cosines[row, column],
    }


def _centred(data: Interactions, sweeps: int = 6) -> np.ndarray:
    """Take the users' and the items' means off the ratings. A model's damped offsets would leave part of them in."""
    values = data.values.astype(float)
    for owners, counts in [(data.items, data.per_item), (data.users, data.per_user)] * sweeps:
        values -= (np.bincount(owners, values, len(counts)) / np.maximum(counts, 1))[owners]
    return np.where(np.abs(values) > 1e-3 * data.values.std() + 1e-12, values, 0)


def _cosines(data: Interactions, values: np.ndarray, items: np.ndarray) -> np.ndarray:
    """Return the first `_ITEMS` of `items` by all of them. `values` has one entry per pair."""
    table, popular = with_values(data.matrix, values), items[:_ITEMS]
    lengths = np.sqrt(np.bincount(data.items, values**2, data.shape[1]))
    return (table[:, popular].T.tocsr() @ table).toarray()[:, items] / np.outer(lengths[popular], lengths[items])
