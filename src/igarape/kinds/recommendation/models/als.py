"""Alternating least squares: with the items' factors fixed, each user's are a ridge regression, and the reverse."""

import numpy as np
from scipy import sparse

from igarape.kinds.recommendation.averages import damping
from igarape.kinds.recommendation.factors import Factors, solve_rows
from igarape.kinds.recommendation.interactions import Interactions, with_values
from igarape.kinds.recommendation.models import Recipe
from igarape.kinds.recommendation.settings import Als

_LEAST_PENALTY = 1e-8
"""Keeps the systems solvable for a user with fewer ratings than factors."""
_RATING_PENALTIES = (0.1, 0.3, 1, 2, 3.5, 6, 9, 12, 15, 20, 27, 36, 50, 100, 200)
"""In standard deviations of the ratings, since the right penalty grows in step with their scale."""
_EVENT_PENALTIES = (0.1, 1, 3, 10, 20, 40, 80, 160, 320, 640, 1280)


def ladder(settings: Als, data: Interactions) -> list[Als]:
    if settings.penalty is not None:
        return [settings]
    penalties = np.multiply(_RATING_PENALTIES, data.values.std()) if data.rated else _EVENT_PENALTIES
    return [settings.model_copy(update={"penalty": float(f"{penalty:.3g}")}) for penalty in penalties]


def fit(settings: Als, data: Interactions, seed: int) -> Factors:
    assert settings.penalty is not None
    factors = min(settings.factors, *data.shape)
    prior = max(settings.penalty, _LEAST_PENALTY) * np.eye(factors)
    start = np.random.default_rng(seed).normal(0, 0.1, (data.shape[1], factors)) * (data.per_item > 0)[:, None]
    return (_fit_ratings if data.rated else _fit_events)(settings, data, start, prior)


def _fit_ratings(settings: Als, data: Interactions, items: np.ndarray, prior: np.ndarray) -> Factors:
    mean = data.values.mean() if settings.biases else 0.0
    by_user = with_values(data.matrix, data.values - mean)
    by_item = by_user.T.tocsr()
    on_users, on_items = (
        damping(owners, data.values) if settings.bias_penalty is None else settings.bias_penalty
        for owners in (data.users, data.items)
    )

    def solve(
        ratings: sparse.csr_array, bias_penalty: float, vectors: np.ndarray, offsets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        if not settings.biases:
            return solve_rows(ratings, vectors, prior), np.zeros(ratings.shape[0])
        # An offset is one more factor, whose partner is always one.
        solved = solve_rows(
            with_values(ratings, ratings.data - offsets[ratings.indices]),
            np.column_stack([vectors, np.ones(len(vectors))]),
            np.diag([*prior.diagonal(), max(bias_penalty, _LEAST_PENALTY)]),
        )
        return solved[:, :-1], solved[:, -1]

    if not settings.biases:
        # The first factor has the ratings' level to carry. From mixed signs, it can settle on negative estimates.
        items[:, 0] = data.per_item > 0
    items, item_offsets = items * np.sqrt(data.values.std()), np.zeros(len(items))
    for _ in range(settings.sweeps):
        users, user_offsets = solve(by_user, on_users, items, item_offsets)
        items, item_offsets = solve(by_item, on_items, users, user_offsets)
    return Factors(users.astype(np.float32), items.astype(np.float32), mean + user_offsets, item_offsets.copy())


def _fit_events(settings: Als, data: Interactions, items: np.ndarray, prior: np.ndarray) -> Factors:
    """Every pair that never occurred is a zero of weight one, and one that did is a one of greater weight."""
    by_user = with_values(data.matrix, settings.confidence * np.log2(1 + data.values))
    by_item = by_user.T.tocsr()

    def solve(extra: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
        # The zeros are never visited: over all pairs, they add up to the vectors' own Gram matrix.
        return solve_rows(with_values(extra, 1 + 1 / extra.data), vectors, vectors.T @ vectors + prior, extra.data)

    for _ in range(settings.sweeps):
        users = solve(by_user, items)
        items = solve(by_item, users)
    return Factors(users.astype(np.float32), items.astype(np.float32), np.zeros(len(users)), np.zeros(len(items)))


RECIPE = Recipe(fit, ladder)
