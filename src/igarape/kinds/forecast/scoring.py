"""The losses of quantile forecasts, and the scale that makes those of different series comparable."""

import numpy as np


def pinball(actual: np.ndarray, quantiles: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return twice the mean quantile loss over the last axis of `quantiles`, which for a median is the error.

    >>> pinball(np.array([3.0]), np.array([[1.0]]), np.array([0.5])).tolist()
    [2.0]
    """
    errors = actual[..., None] - quantiles
    return 2 * np.maximum(errors * levels, errors * (levels - 1)).mean(axis=-1)


def naive_errors(values: np.ndarray, season: int) -> np.ndarray:
    """Return each series' mean change over a season or, if it is shorter, over a period; NaN if it never changed."""
    changes = np.abs(values[:, season:] - values[:, :-season])
    counts = np.isfinite(changes).sum(axis=1)
    means = np.nansum(changes, axis=1) / counts.clip(1)
    if season > 1 and not counts.all():
        means = np.where(counts > 0, means, naive_errors(values, 1))
    return np.where(means > 0, means, np.nan)
