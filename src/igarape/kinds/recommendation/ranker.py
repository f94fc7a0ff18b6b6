"""A fitted model with its fallbacks, over the positions of users and items."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from igarape.core.arrays import blocks
from igarape.kinds.recommendation.averages import Averages, averages_of
from igarape.kinds.recommendation.ids import UNKNOWN
from igarape.kinds.recommendation.interactions import Interactions, Preferences, with_values
from igarape.kinds.recommendation.models import RecommenderModel
from igarape.kinds.recommendation.shortlist import Shortlist
from igarape.storage.codec import stored


@stored("ranker")
@dataclass
class Ranker:
    """Any position may be `UNKNOWN`. One with no training history is treated alike."""

    scorer: Preferences
    averages: Averages
    seen: sparse.csr_array
    scored: np.ndarray
    """Which items the model knows."""
    scale: list[float] | None
    """The lowest and highest rating; `None` for events."""
    liked_from: float
    shortlist: Shortlist | None = None

    def popular(self) -> "Ranker":
        """Return the popularity baseline, from the same training rows."""
        scored = np.bincount(self.seen.indices, minlength=len(self.scored)) > 0
        return replace(self, scorer=self.averages, scored=scored, shortlist=None)

    def knows_users(self, users: np.ndarray) -> np.ndarray:
        return np.append(np.diff(self.seen.indptr) > 0, False)[users]

    def knows_items(self, items: np.ndarray) -> np.ndarray:
        return np.append(self.scored, False)[items]

    def has_seen(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        seen = (users != UNKNOWN) & (items != UNKNOWN)
        if seen.any():
            seen[seen] = self.seen[users[seen], items[seen]]
        return seen

    def estimate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        known_user, known_item = self.knows_users(users), self.knows_items(items)
        estimates = self.averages.mean + known_item * self.averages.item_offsets[items]
        estimates += known_user * self.averages.user_offsets[users]
        both = known_user & known_item
        estimates[both] = self.scorer.pairs(users[both], items[both])
        return estimates if self.scale is None else estimates.clip(self.scale[0], self.scale[1])

    def lists(self, users: np.ndarray, length: int) -> np.ndarray:
        """Return a row per user with their best unseen items, padded with `UNKNOWN`. Ties go to the more popular."""
        items = np.flatnonzero(self.scored)
        items = items[np.argsort(-self.averages.likes[items], kind="stable")]
        lists = np.full((len(users), min(length, len(items))), items[:length])
        known = np.flatnonzero(self.knows_users(users))
        for block in blocks(len(known), len(self.scored)):
            lists[known[block]] = self._ranked(users[known[block]], items, lists.shape[1])
        return lists

    def _ranked(self, users: np.ndarray, items: np.ndarray, length: int) -> np.ndarray:
        if self.shortlist is None:
            return self._best_unseen(self.scorer, users, items, length)
        picks = self._best_unseen(self.shortlist.picks, users, items, min(max(self.shortlist.size, length), len(items)))
        row, place = np.nonzero(picks != UNKNOWN)
        scores = np.full(picks.shape, -np.inf)
        scores[row, place] = self.scorer.pairs(users[row], picks[row, place])
        return np.take_along_axis(picks, np.argsort(-scores, kind="stable")[:, :length], 1)

    def _best_unseen(self, scorer: Preferences, users: np.ndarray, items: np.ndarray, length: int) -> np.ndarray:
        scores = scorer.rows(users)
        scores[self.seen[users].nonzero()] = -np.inf
        return np.append(items, UNKNOWN)[_best(scores.take(items, axis=1), length)]


def fit_ranker(model: RecommenderModel, data: Interactions, seed: int) -> Ranker:
    return Ranker(
        scorer=model.fit(data, seed),
        averages=averages_of(data),
        seen=with_values(data.matrix, np.ones(len(data), bool)),
        scored=model.known_items(data),
        scale=[float(data.values.min()), float(data.values.max())] if data.rated else None,
        liked_from=data.liked_from,
    )


def _best(scores: np.ndarray, length: int) -> np.ndarray:
    """Return the columns of each row's highest finite scores, in order, the earlier of equals first."""
    bar = np.partition(scores, -length)[:, [-length]]
    row, column = np.nonzero(scores >= bar)
    in_order = column[np.lexsort((-scores[row, column], row))]
    columns = in_order[np.searchsorted(row, np.arange(len(scores)))[:, None] + np.arange(length)]
    return np.where(np.isfinite(np.take_along_axis(scores, columns, 1)), columns, UNKNOWN)
