"""The items that lie nearest to the most popular ones among the latent factors."""

import numpy as np

from igarape.kinds.recommendation.factors import Factors
from igarape.kinds.recommendation.interactions import Interactions
from igarape.kinds.recommendation.predictor import Recommender
from igarape.kinds.recommendation.shortlist import fit_picks

_ITEMS = 10
_EACH = 3
_WELL_KNOWN = 10
"""An item with fewer pairs than this has factors that mostly copy one user's."""


def similar_items(recommender: Recommender, data: Interactions, seed: int) -> dict[str, np.ndarray]:
    """Return each popular item's nearest by cosine. A model with no latent factors borrows those of who picked what."""
    ranker, counts = recommender.ranker, data.per_item
    if isinstance(ranker.scorer, Factors) and ranker.scorer.items is not data.content:
        factors = ranker.scorer
    else:
        factors = ranker.shortlist.picks if ranker.shortlist else fit_picks(data, seed)
    lengths = np.linalg.norm(factors.items.astype(float), axis=1)
    items = np.argsort(-counts, kind="stable")
    least = min(_WELL_KNOWN, counts[items[:_ITEMS]].min())
    items = items[(counts[items] >= max(least, 1)) & (lengths[items] > 0)]
    directions = factors.items[items] / lengths[items, None]
    cosines = directions[:_ITEMS] @ directions.T
    np.fill_diagonal(cosines, 0)
    nearest = np.argsort(-cosines, kind="stable")[:, :_EACH]
    row, place = np.nonzero(np.take_along_axis(cosines, nearest, 1) > 0)
    column = nearest[row, place]
    return {
        "item": recommender.names(items[row]),
        "similar_item": recommender.names(items[column]),
        "similarity": cosines[row, column],
    }
