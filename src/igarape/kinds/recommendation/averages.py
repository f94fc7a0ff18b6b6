"""What can be said without knowing anyone's taste: the baseline, and the fallback for unknown users and items."""

from dataclasses import dataclass

import numpy as np

from igarape.kinds.recommendation.interactions import Interactions

DAMPING = 4
"""A mean of n ratings is taken with this many more at the overall mean, so that one rating is not believed whole."""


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
    departures = data.values - mean
    users, items = _damped(data.users, departures, data.per_user), _damped(data.items, departures, data.per_item)
    return Averages(mean, users, items, likes)


def offsets_of(data: Interactions, sweeps: int = 6) -> tuple[np.ndarray, np.ndarray]:
    """Return user offsets, which include the mean, and item offsets, whose sums best give the ratings."""
    mean = data.values.mean()
    users, items = np.zeros(data.shape[0]), np.zeros(data.shape[1])
    for _ in range(sweeps):
        items = _damped(data.items, data.values - mean - users[data.users], data.per_item)
        users = _damped(data.users, data.values - mean - items[data.items], data.per_user)
    return mean + users, items


def _damped(owners: np.ndarray, departures: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.bincount(owners, departures, len(counts)) / (counts + DAMPING)
