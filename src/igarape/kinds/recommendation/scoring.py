"""Scores of a ranker on held-out pairs: rating errors, and the quality of each user's list."""

from dataclasses import dataclass

import numpy as np

from igarape.core.arrays import blocks
from igarape.kinds.recommendation.ids import UNKNOWN
from igarape.kinds.recommendation.ranker import Ranker
from igarape.ml.outcomes import Numbers, Outcomes

MOST_LISTS = 2000
"""Lists are scored for a sample of at most this many users."""
RIVALS = 100


@dataclass(frozen=True)
class HeldOut:
    """Rows to score on. `users` and `items` are the ranker's positions, or `UNKNOWN`."""

    users: np.ndarray
    items: np.ndarray
    ratings: np.ndarray | None
    user_labels: np.ndarray
    """Numbers that tell all the users apart, the unknown too; likewise `item_labels`."""
    item_labels: np.ndarray


def rating_outcomes(ranker: Ranker, held: HeldOut) -> Numbers:
    """Users are resampled whole, since one user's ratings are not independent."""
    assert held.ratings is not None
    return Numbers(held.ratings, ranker.estimate(held.users, held.items), blocks=held.user_labels)


def list_outcomes(ranker: Ranker, held: HeldOut, k: int, seed: int) -> Outcomes:
    """Score each user's top `k` of all the items they had not seen. Empty when nobody liked such an item."""
    wanted = np.arange(len(held.users)) if held.ratings is None else np.flatnonzero(held.ratings >= ranker.liked_from)
    wanted = wanted[~ranker.has_seen(held.users[wanted], held.items[wanted])]
    if not len(wanted):
        return Outcomes()
    sample = np.random.default_rng(seed).permutation(np.unique(held.user_labels[wanted]))[:MOST_LISTS]
    wanted = wanted[np.isin(held.user_labels[wanted], sample)]
    pairs = np.column_stack([held.user_labels[wanted], held.item_labels[wanted]])
    wanted = wanted[np.unique(pairs, axis=0, return_index=True)[1]]
    _, firsts, slots, liked = np.unique(
        held.user_labels[wanted], return_index=True, return_inverse=True, return_counts=True
    )

    lists = ranker.lists(held.users[wanted[firsts]], k)
    items, width = held.items[wanted], len(ranker.scored) + 1
    hits = np.isin(np.arange(len(lists))[:, None] * width + lists, (slots * width + items)[items != UNKNOWN])
    discounts = 1 / np.log2(np.arange(k) + 2)
    per_user = {
        "precision_at_k": hits.sum(1) / k,
        "recall_at_k": hits.sum(1) / liked,
        "ndcg_at_k": hits @ discounts[: hits.shape[1]] / discounts.cumsum()[np.minimum(liked, k) - 1],
    }
    return Outcomes(given=per_user | {"coverage": len(np.unique(lists[lists != UNKNOWN])) / ranker.scored.sum()})


def outcomes_of(ranker: Ranker, held: HeldOut, k: int, seed: int) -> list[Outcomes]:
    """Return those of the estimated ratings, then those of the lists."""
    rated = held.ratings is not None and ranker.scale is not None
    return [rating_outcomes(ranker, held) if rated else Outcomes(), list_outcomes(ranker, held, k, seed)]


def rank_losses(ranker: Ranker, held: HeldOut, seed: int) -> np.ndarray:
    """Return a loss per row: 0 where its item outranks all the user's rival items, rising towards 1 as it sinks.

    The rivals are drawn from the held-out items, so that any two models face the same ones. A row that is no like
    has no loss.
    """
    firsts = np.unique(held.item_labels, return_index=True)[1]
    drawn = np.random.default_rng(seed).permutation(firsts)[:RIVALS]
    losses = np.zeros(len(held.users))
    rows = np.arange(len(losses)) if held.ratings is None else np.flatnonzero(held.ratings >= ranker.liked_from)
    rows = rows[np.argsort(held.users[rows])]
    for block in blocks(len(rows), len(drawn)):
        part = rows[block]
        users, slots = np.unique(held.users[part], return_inverse=True)
        grid = np.repeat(users, len(drawn)), np.tile(held.items[drawn], len(users))
        rivals = np.where(ranker.has_seen(*grid), -np.inf, ranker.estimate(*grid)).reshape(len(users), -1)[slots]
        rivals[held.item_labels[part, None] == held.item_labels[drawn]] = -np.inf
        own = ranker.estimate(held.users[part], held.items[part])[:, None]
        losses[part] = 1 - 1 / np.log2(2 + (rivals > own).sum(1) + (rivals == own).sum(1) / 2)
    return losses
