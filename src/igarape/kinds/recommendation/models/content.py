"""Each user's taste for the features in the item table."""

import numpy as np

from igarape.errors import StudyError
from igarape.kinds.recommendation.averages import offsets_of
from igarape.kinds.recommendation.factors import Factors, solve_rows
from igarape.kinds.recommendation.interactions import Interactions, with_values
from igarape.kinds.recommendation.models import Recipe
from igarape.kinds.recommendation.settings import Content

_PENALTIES = (0.01, 0.1, 0.5, 2, 5, 12, 30, 100, 300)


def ladder(settings: Content, data: Interactions) -> list[Content]:
    if settings.penalty is not None or not data.rated:
        return [settings]
    return [Content(penalty=penalty) for penalty in _PENALTIES]


def fit(settings: Content, data: Interactions, seed: int) -> Factors:
    """For ratings, a ridge regression per user. For events, the mean cosine between an item and the user's own."""
    if data.content is None:
        raise StudyError(
            "models: 'content' found nothing in the item table that links one item to another. List columns of "
            "genres, tags, descriptions or numbers in 'items.features'."
        )
    if not data.rated:
        tastes = with_values(data.matrix, 1 / data.per_user[data.users]) @ data.content
        return Factors(tastes.astype(np.float32), data.content, np.zeros(data.shape[0]), np.zeros(data.shape[1]))
    assert settings.penalty is not None
    users, items = offsets_of(data)
    departures = with_values(data.matrix, data.values - users[data.users] - items[data.items])
    tastes = solve_rows(departures, data.content.astype(float), settings.penalty * np.eye(data.content.shape[1]))
    return Factors(tastes.astype(np.float32), data.content, users, items)


def scores(data: Interactions) -> np.ndarray:
    assert data.content is not None
    return (data.per_item > 0) | data.content.any(axis=1)


RECIPE = Recipe(fit, ladder, suits=lambda data: data.content is not None, scores=scores)
