"""Where to draw the line. A row is flagged when its score is above the threshold, so equal rows share a fate."""

import numpy as np

_APART = 1e-9
"""Scores nearer than this, relative to their size, differ only by rounding."""


def for_share(scores: np.ndarray, share: float) -> float:
    """Return the threshold that flags the nearest to `share` of the rows, and some rows if any stand out.

    >>> scores = np.array([1.0, 2, 3, 4, 5, 6, 7, 8, 9, 9])
    >>> int((scores > for_share(scores, 0.1)).sum())
    2
    """
    ranked = np.sort(scores)[::-1]
    counts = _cuts(ranked)
    counts = counts[counts <= len(scores) / 2]
    if not len(counts):
        return _just_above(ranked[0])
    return _just_above(ranked[counts[np.argmin(np.abs(counts - share * len(scores)))]])


def _cuts(ranked: np.ndarray) -> np.ndarray:
    """Return each number of rows that a threshold can flag, given scores from high to low."""
    return np.flatnonzero(ranked[:-1] - ranked[1:] > _APART * (1 + np.abs(ranked[1:]))) + 1


def _just_above(score: float) -> float:
    return float(score + _APART * (1 + abs(score)) / 2)
