"""Alternating least squares: with the items' factors fixed, each user's are a ridge regression, and the reverse."""

import numpy as np
from scipy import sparse

from igarape.kinds.recommendation.averages import damping
from igarape.kinds.recommendation.factors import Factors, solve_rows
from igarape.kinds.recommendation.interactions import Interactions, with_values

_LEAST_PENALTY = 1e-8
"""Keeps the systems solvable for a user with fewer ratings than factors."""


def fit_als(
    data: Interactions,
    seed: int,
    *,
    factors: int,
    penalty: float,
    sweeps: int,
    confidence: float,
    biases: bool = True,
    bias_penalty: float | None = None,
) -> Factors:
    """The parameters are those of the model `als`."""
    factors = min(factors, *data.shape)
    prior = max(penalty, _LEAST_PENALTY) * np.eye(factors)
    start = np.random.default_rng(seed).normal(0, 0.1, (data.shape[1], factors)) * (data.per_item > 0)[:, None]
    if data.rated:
        return _fit_ratings(data, start, prior, sweeps, biases, bias_penalty)
    return _fit_events(data, start, prior, sweeps, confidence)


def _fit_ratings(
    data: Interactions, items: np.ndarray, prior: np.ndarray, sweeps: int, biases: bool, bias_penalty: float | None
) -> Factors:
    mean = data.values.mean() if biases else 0.0
    by_user = with_values(data.matrix, data.values - mean)
    by_item = by_user.T.tocsr()
    on_users, on_items = (
        damping(owners, data.values) if bias_penalty is None else bias_penalty for owners in (data.users, data.items)
    )

    def solve(
        ratings: sparse.csr_array, bias_penalty: float, vectors: np.ndarray, offsets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        if not biases:
            return solve_rows(ratings, vectors, prior), np.zeros(ratings.shape[0])
        # An offset is one more factor, whose partner is always one.
        solved = solve_rows(
            with_values(ratings, ratings.data - offsets[ratings.indices]),
            np.column_stack([vectors, np.ones(len(vectors))]),
            np.diag([*prior.diagonal(), max(bias_penalty, _LEAST_PENALTY)]),
        )
        return solved[:, :-1], solved[:, -1]

    if not biases:
        # The first factor has the ratings' level to carry. From mixed signs, it can settle on negative estimates.
        items[:, 0] = data.per_item > 0
    items, item_offsets = items * np.sqrt(data.values.std()), np.zeros(len(items))
    for _ in range(sweeps):
        users, user_offsets = solve(by_user, on_users, items, item_offsets)
        items, item_offsets = solve(by_item, on_items, users, user_offsets)
    return Factors(users.astype(np.float32), items.astype(np.float32), mean + user_offsets, item_offsets.copy())


def _fit_events(data: Interactions, items: np.ndarray, prior: np.ndarray, sweeps: int, confidence: float) -> Factors:
    """Every pair that never occurred is a zero of weight one, and one that did is a one of greater weight."""
    by_user = with_values(data.matrix, confidence * np.log2(1 + data.values))
    by_item = by_user.T.tocsr()

    def solve(extra: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
        # The zeros are never visited: over all pairs, they add up to the vectors' own Gram matrix.
        return solve_rows(with_values(extra, 1 + 1 / extra.data), vectors, vectors.T @ vectors + prior, extra.data)

    for _ in range(sweeps):
        users = solve(by_user, items)
        items = solve(by_item, users)
    return Factors(users.astype(np.float32), items.astype(np.float32), np.zeros(len(users)), np.zeros(len(items)))
