"""The items that users treat most like the most popular ones."""

import numpy as np

from igarape.kinds.recommendation.averages import offsets_of
from igarape.kinds.recommendation.interactions import Interactions, with_values
from igarape.kinds.recommendation.predictor import Recommender

_ITEMS = 10
_EACH = 3
_WELL_KNOWN = 10
"""An item with fewer pairs than this mostly reflects one user."""


def similar_items(recommender: Recommender, data: Interactions) -> dict[str, np.ndarray]:
    """Return each popular item's nearest, by the cosine of their columns in the table of users by items.

    Ratings count less the user's and the item's usual level, which would otherwise make all items look alike.
    A model's factors are not used: a few of them, or ones that carry that level, all point the same way.
    """
    if data.rated:
        of_users, of_items = offsets_of(data)
        values = (data.values - of_users[data.users] - of_items[data.items]).round(9)
    else:
        values = np.log2(1 + data.values)
    counts, lengths = data.per_item, np.sqrt(np.bincount(data.items, values**2, data.shape[1]))
    items = np.argsort(-counts, kind="stable")
    least = min(_WELL_KNOWN, counts[items[:_ITEMS]].min())
    items = items[(counts[items] >= least) & (lengths[items] > 0)]
    table, popular = with_values(data.matrix, values), items[:_ITEMS]
    cosines = (table[:, popular].T.tocsr() @ table).toarray()[:, items] / np.outer(lengths[popular], lengths[items])
    np.fill_diagonal(cosines, 0)
    nearest = np.argsort(-cosines, kind="stable")[:, :_EACH]
    row, place = np.nonzero(np.take_along_axis(cosines, nearest, 1) > 1e-6)
    column = nearest[row, place]
    return {
        "item": recommender.names(items[row]),
        "similar_item": recommender.names(items[column]),
        "similarity": cosines[row, column],
    }
