"""Numbers that stand for missing values, such as -9999."""

import math
import re
from contextlib import suppress

import numpy as np

from igarape.data.reading.column_chunk import ParseStats
from igarape.data.reading.raw_table import ColumnFormat

_NINES = re.compile(r"-?(9{3,}(\.9+)?|99\.9+)")
_ROUND = re.compile(r"-(9+(\.9+)?|[1-9]00+|(\d)\3{2,}|3276[78])")
_LARGEST_FLOATS = (3.4028235e38, 1.7976931348623157e308)
"""Of 32 and 64 bits. Mapping programs write them for no data."""


def without_sentinels(numbers: np.ndarray, rule: ColumnFormat, stats: ParseStats) -> np.ndarray:
    """Blank infinities, the numbers that the study calls missing, and a -9999 far below all the others."""
    for mark in rule.missing:
        with suppress(ValueError):
            numbers = _blank(numbers, numbers == float(mark.replace(",", ".")))
    low, high = _extremes(numbers)
    for end in (low, high):
        if abs(end) == np.inf or any(math.isclose(abs(end), largest, rel_tol=2e-3) for largest in _LARGEST_FLOATS):
            stats.gaps["inf" if abs(end) == np.inf else f"{end:.4g}"] += int((numbers == end).sum())
            numbers = _blank(numbers, numbers == end)
    if not abs(low) + abs(high) < _LARGEST_FLOATS[0] / 2:
        low, high = _extremes(numbers)
    while low < 0 and (_NINES.fullmatch(_spelt(low)) or _ROUND.fullmatch(_spelt(low))):
        marked = numbers == low
        rest = _extremes(numbers[~marked])[0]
        if np.fmin(rest, np.nan if rule.lowest is None else rule.lowest) < low / 3:
            break
        if not (rule.guess_missing and _NINES.fullmatch(_spelt(low))):
            if marked.sum() > 1 and (low <= -99 or rest >= 0):
                stats.doubts[_spelt(low)] += int(marked.sum())
            break
        stats.gaps[_spelt(low)] += int(marked.sum())
        if marked.sum() == 1:
            stats.lone[_spelt(low)] = int(marked.argmax())
        numbers, low = _blank(numbers, marked), rest
    _doubt_the_ends(numbers, low, high, rule, stats)
    rule.lowest = None if np.isnan(low) else low
    return numbers


def _doubt_the_ends(numbers: np.ndarray, low: float, high: float, rule: ColumnFormat, stats: ParseStats) -> None:
    """Nines far above the rest may mean "unknown", and so may a -1 below amounts. A 99 or a -1 must recur to count."""
    nines = high == 99 or _NINES.fullmatch(_spelt(high))
    if nines and high > 3 * rule.size and _extremes(numbers[numbers != high])[1] < high / 3:
        count = int((numbers == high).sum())
        if count > 1 or high != 99:
            stats.doubts[_spelt(high)] += count
    if low == -1 and high > 100 and np.count_nonzero(numbers < 0) == (count := int((numbers == low).sum())) > 1:
        stats.doubts["-1"] += count


def _extremes(numbers: np.ndarray) -> tuple[float, float]:
    return (float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))) if len(numbers) else (np.nan, np.nan)


def _spelt(number: float) -> str:
    return f"{number:.12g}"


def _blank(numbers: np.ndarray, marked: np.ndarray) -> np.ndarray:
    return np.where(marked, np.nan, numbers) if marked.any() else numbers
