"""Values that lie far outside all that their series has held."""

from dataclasses import dataclass

import numpy as np

from igarape.data.columns.values import is_skewed

FEWEST_VALUES, LONG_HISTORY = 5, 30
RANGES_OUT, RANGES_OUT_IF_SHORT = 3, 10
"""How far beyond its series' least or greatest value, in units of the distance between them, a far value lies."""
TIMES_THE_RECORD, TIMES_ITS_OWN = 10, 300
"""Counts and skewed amounts do jump, as in an outbreak: a far one is also so many times the column's or series' top."""


@dataclass(frozen=True)
class Extremes:
    """`rows` are positions in the values examined. `worst` lies furthest from its history, `low` to `high`."""

    rows: np.ndarray
    worst: float
    low: float
    high: float


def extremes(
    history: np.ndarray, values: np.ndarray, history_series: np.ndarray, series: np.ndarray
) -> Extremes | None:
    """Find the far ones among `values`. Each `*series` numbers from 0, value by value, the series that it belongs to.

    A series that is new, or has hardly any history, is measured against the whole column.
    """
    finite = np.isfinite(history)
    past, history_series = history[finite], history_series[finite]
    if len(past) < FEWEST_VALUES or not (greatest := past.max()) > (least := past.min()):
        return None
    reach = RANGES_OUT * (greatest - least)
    if not (history_series.any() or ((values < least - reach) | (values > greatest + reach)).any()):
        return None  # One series, with nothing near the bounds below.
    counts = np.bincount(history_series, minlength=series.max() + 1)
    lows, highs = np.full(len(counts), np.inf), np.full(len(counts), -np.inf)
    np.minimum.at(lows, history_series, past)
    np.maximum.at(highs, history_series, past)
    known = ((counts >= FEWEST_VALUES) & (highs > lows))[series]
    low, high = np.where(known, lows[series], least), np.where(known, highs[series], greatest)
    short = np.where(known, counts[series], len(past)) < LONG_HISTORY
    # A series that trends moves further, the more rows it gains.
    reach = np.where(short, RANGES_OUT_IF_SHORT, RANGES_OUT) * max(1, len(values) / len(history)) * (high - low)
    floor, ceiling = low - reach, high + reach
    if (values > ceiling).any() and is_skewed(past):
        ceiling = np.maximum(ceiling, np.minimum(TIMES_THE_RECORD * greatest, TIMES_ITS_OWN * high))
    beyond = np.nan_to_num(np.maximum(floor - values, values - ceiling) / (high - low), posinf=0)
    if not (beyond > 0).any():
        return None
    worst = int(beyond.argmax())
    return Extremes(np.flatnonzero(beyond > 0), float(values[worst]), float(low[worst]), float(high[worst]))
