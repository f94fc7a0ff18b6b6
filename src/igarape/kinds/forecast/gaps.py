"""Gaps in series that lie side by side, in arrays shaped (series, periods)."""

import numpy as np


def latest_seen(seen: np.ndarray) -> np.ndarray:
    """Return for each cell the column of the last one up to it that was seen, or -1."""
    return np.maximum.accumulate(np.where(seen, np.arange(seen.shape[1], dtype=np.int32), -1), axis=1)


def next_seen(seen: np.ndarray) -> np.ndarray:
    """Return for each cell the column of the first one from it that was seen, or the number of columns."""
    return seen.shape[1] - 1 - latest_seen(seen[:, ::-1])[:, ::-1]


def carried_forward(values: np.ndarray) -> np.ndarray:
    """Fill each gap with the value before it."""
    return np.take_along_axis(values, latest_seen(np.isfinite(values)).clip(0), axis=1)


def interpolated(values: np.ndarray) -> np.ndarray:
    """Fill each gap with a straight line, and the ends with the nearest value.

    >>> interpolated(np.array([[np.nan, 1, np.nan, 3, np.nan]])).tolist()
    [[1.0, 1.0, 2.0, 3.0, 3.0]]
    """
    if (seen := np.isfinite(values)).all():
        return values
    (series, columns), last = np.nonzero(~seen), values.shape[1] - 1
    before, after = latest_seen(seen)[~seen], next_seen(seen)[~seen]
    before, after = np.where(before < 0, after, before).clip(0, last), np.where(after > last, before, after).clip(0)
    share = (columns - before) / np.maximum(after - before, 1)
    filled = values.copy()
    filled[~seen] = values[series, before] + share * (values[series, after] - values[series, before])
    return filled


def mean_of(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Return, as a column, the mean of each row's values that are counted; 0 with none."""
    return np.einsum("wp,wp->w", values, counted)[:, None] / counted.sum(axis=1, keepdims=True).clip(1)


def deviation_of(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Return their standard deviation in the same way."""
    return np.sqrt(mean_of(np.square(values - mean_of(values, counted)), counted))


def quantiles(values: np.ndarray, share: float | np.ndarray) -> np.ndarray:
    """Return quantiles along the last axis, which is kept, ignoring NaN. `numpy.nanquantile` goes row by row."""
    ranks = np.round(share * ((~np.isnan(values)).sum(axis=-1, keepdims=True) - 1)).astype(int)
    return np.take_along_axis(np.sort(values), ranks.clip(0), axis=-1)
