"""Telling rows that were loaded twice from events that are equal by chance."""

import numpy as np
import pandas as pd

from igarape.core.row_hashes import hash_rows, mix

_CHANCE = 0.001
"""How often chance may pass for a stretch that was loaded again."""
_CHANCE_OF_SCATTERED = 0.01
_SPILL = 8
"""Fewer rows of a stretch than this, in a period that it does not fill, may have joined it by chance."""


def copies(
    table: pd.DataFrame, order: np.ndarray, keys: np.ndarray, times: np.ndarray, periods: np.ndarray
) -> np.ndarray:
    """Return which rows are copies of an earlier one that chance does not explain.

    `table` has the columns other than time and group. All else follows its rows in `order`, which sorts `keys`: those
    are equal within one series and time. `periods` numbers the period and series of each row.
    """
    none = np.zeros(len(order), bool)
    if (np.diff(keys) != 0).all():
        return none
    hashes = hash_rows(table, table.columns)[order] + mix(keys.astype(np.uint64))
    if np.diff(np.sort(hashes)).all():
        return none
    kind = pd.factorize(hashes)[0]
    turn = pd.Series(kind).groupby(kind, sort=False).cumcount().to_numpy()
    counts, first = np.bincount(kind), turn == 0
    loads = _loads(counts, times[first], periods[first])
    found = turn >= (counts // loads)[kind]
    scattered = ~first & (loads == 1)[kind]
    return (
        found | scattered
        if _beyond_chance(int(scattered.sum()), table.take(order[first]), keys[first], keys[~found])
        else found
    )


def _loads(counts: np.ndarray, times: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """Return how often each distinct row was loaded: in a stretch loaded twice, every count is even."""
    loads = np.ones(len(counts), int)
    for order in (np.arange(len(counts)), np.argsort(times, kind="stable")):
        for factor in (2, 3):
            divisible = counts[order] % factor == 0
            stretch = np.cumsum(~divisible)
            long = np.bincount(stretch, divisible)[stretch] > np.log(len(counts) / _CHANCE) / np.log(factor)
            loads[order[divisible & long]] = factor
    inside = np.bincount(periods, loads > 1)[periods]
    return np.where((inside >= _SPILL) | (inside == np.bincount(periods)[periods]), loads, 1)


def _beyond_chance(found: int, distinct: pd.DataFrame, distinct_keys: np.ndarray, keys: np.ndarray) -> bool:
    """Two events of one time are equal at most as often as they agree in their most varied column."""
    from scipy.special import pdtrc

    if not found:
        return False
    together = np.diff(distinct_keys) == 0
    agreement = min((_agreement(values, together) for _, values in distinct.items()), default=1.0)
    expected = _pairs(np.unique(keys, return_counts=True)[1]) * agreement
    return bool(found > 3 * expected and pdtrc(found - 1, expected) < _CHANCE_OF_SCATTERED)


def _agreement(values: pd.Series, together: np.ndarray) -> float:
    """Return the chance that two rows share a value: any two, or neighbours, as with a price that holds for a day.

    `together` says which rows have the time of the one after them.
    """
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    anywhere = (_pairs(np.bincount(codes)) + 1) / (_pairs(np.array([len(codes)])) + 1)
    same = np.diff(codes) == 0
    return max(anywhere, same.sum() / len(codes), same[together].sum() / (together.sum() + 1))


def _pairs(sizes: np.ndarray) -> float:
    return float((sizes * (sizes - 1.0)).sum() / 2)
