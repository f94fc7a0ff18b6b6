"""What can be said without knowing anyone's taste: the baseline, and the fallback for unknown users and items."""

from dataclasses import dataclass

import numpy as np

from igarape.kinds.recommendation.interactions import Interactions
from igarape.storage.codec import stored

_USUAL_DAMPING = 4.0
_DAMPING_RANGE = (0.05, 100)


@stored("averages")
@dataclass
class Averages:
    """For events, `mean` is zero and an item's offset is the share of the users who had it."""

    mean: float
    user_offsets: np.ndarray
    item_offsets: np.ndarray
    likes: np.ndarray
    """How many users liked each item."""

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.mean + self.item_offsets[items]

    def rows(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self.likes.astype(float), (len(users), 1))


def averages_of(data: Interactions) -> Averages:
    likes = np.bincount(data.items[data.values >= data.liked_from], minlength=data.shape[1])
    if not data.rated:
        return Averages(0.0, np.zeros(data.shape[0]), likes / np.count_nonzero(data.per_user), likes)
    mean = float(data.values.mean())
    per_user, per_item = damped_counts(data)
    users = np.bincount(data.users, data.values - mean, len(per_user)) / per_user
    items = np.bincount(data.items, data.values - mean, len(per_item)) / per_item
    return Averages(mean, users, items, likes)


def offsets_of(data: Interactions, sweeps: int = 6) -> tuple[np.ndarray, np.ndarray]:
    """Return user offsets, which include the mean, and item offsets, whose sums best give the ratings."""
    mean, (per_user, per_item) = data.values.mean(), damped_counts(data)
    users, items = np.zeros(data.shape[0]), np.zeros(data.shape[1])
    for _ in range(sweeps):
        items = np.bincount(data.items, data.values - mean - users[data.users], len(items)) / per_item
        users = np.bincount(data.users, data.values - mean - items[data.items], len(users)) / per_user
    return mean + users, items


def damped_counts(data: Interactions) -> tuple[np.ndarray, np.ndarray]:
    return data.per_user + damping(data.users, data.values), data.per_item + damping(data.items, data.values)


def damping(owners: np.ndarray, ratings: np.ndarray) -> float:
    """Return how many ratings at the overall mean to add to a user's or an item's own, lest a few be believed whole.

    It is the variance within an owner's ratings over the variance between owners, from a one-way analysis of variance.
    """
    counts, totals = np.bincount(owners), np.bincount(owners, ratings - ratings.mean())
    counts, totals, n = counts[counts > 0], totals[counts > 0], len(ratings)
    if not 1 < len(counts) < n:
        return _USUAL_DAMPING
    explained = (totals**2 / counts).sum()
    within = (n * ratings.var() - explained) / (n - len(counts))
    between = (explained - within * (len(counts) - 1)) / (n - (counts**2).sum() / n)
    return float(np.clip(within / between if between > 0 else np.inf, *_DAMPING_RANGE))
