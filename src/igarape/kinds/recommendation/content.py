"""Each user's taste for the features in the item table."""

import numpy as np

from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.kinds.recommendation.averages import offsets_of
from igarape.kinds.recommendation.factors import Factors, solve_rows
from igarape.kinds.recommendation.interactions import Interactions, with_values


def fit_tastes(data: Interactions, penalty: float) -> Factors:
    """For ratings, a ridge regression per user. For events, the mean cosine between an item and the user's own."""
    if data.content is None:
        raise StudyError(
            text(
                "models: 'content' found nothing in the item table that links one item to another. List columns of "
                "genres, tags, descriptions or numbers in 'items.features'."
            )
        )
    if not data.rated:
        tastes = with_values(data.matrix, 1 / data.per_user[data.users]) @ data.content
        return Factors(tastes.astype(np.float32), data.content, np.zeros(data.shape[0]), np.zeros(data.shape[1]))
    users, items = offsets_of(data)
    departures = with_values(data.matrix, data.values - users[data.users] - items[data.items])
    tastes = solve_rows(departures, data.content.astype(float), penalty * np.eye(data.content.shape[1]))
    return Factors(tastes.astype(np.float32), data.content, users, items)
