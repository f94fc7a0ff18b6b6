"""The stable split: a seeded hash decides each row's side, whatever other rows there are.

Rows that must stay together form a unit. Each unit draws a lot between 0 and 1 from its hash, and is held out when the
lot is under the test share. Only where that leaves a class, or a small table, with too few or too many test rows does
the cut move, and then no further than it must.
"""

from math import ceil

import numpy as np
import pandas as pd

from igarape.core.row_hashes import mix

FEWEST, MOST = 0.5, 1.75
"""How far the test rows may stray from the number asked for, as factors, before the cut moves."""


def draw_lots(hashes: np.ndarray, seed: int) -> np.ndarray:
    return (mix(hashes ^ mix(np.array([seed], np.uint64))) >> np.uint64(11)) / 2.0**53


def spare_one_of_each(lots: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Keep for training one row of every code that has several: the one least likely to be held out anyway."""
    highest = np.zeros(codes.max() + 1)
    np.maximum.at(highest, codes, lots)
    return lots + ((lots == highest[codes]) & (np.bincount(codes)[codes] > 1))


def hold_out(lots: np.ndarray, share: float, strata: np.ndarray | None, *, exact: bool = False) -> np.ndarray:
    """Return which rows are held out. Rows with equal lots are one unit. `exact` meets the share in every stratum."""
    units, unit_lots = pd.factorize(lots)
    sizes = np.bincount(units)
    free = np.flatnonzero(~swamping(sizes, share))
    held = np.zeros(len(sizes), bool)
    if strata is not None:
        for members in pd.Series(free).groupby(unit_strata(units, strata)[free]).indices.values():
            stratum = free[members]
            held[stratum] = _cut(unit_lots[stratum], sizes[stratum], share, exact)
    if not held.any():
        held[free] = _cut(unit_lots[free], sizes[free], share, exact, at_least=1)
    return held[units]


def swamping(sizes: np.ndarray, share: float) -> np.ndarray:
    """Return which units would make up most of a test set by themselves. They train, and count towards no share."""
    large = sizes > share * sizes.sum() / 2
    return large & (sizes > 10 * np.median(sizes)) if large.any() else large


def unit_strata(units: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Return a stratum for each unit: the rarest among its rows, numbered from the rarest up."""
    rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))
    rarest = np.full(units.max() + 1, len(rarity))
    np.minimum.at(rarest, units, rarity[strata])
    return rarest


def _cut(lots: np.ndarray, sizes: np.ndarray, share: float, exact: bool, at_least: int = 0) -> np.ndarray:
    total = sizes.sum()
    wanted = share * total
    if exact:
        fewest = most = int(wanted + 0.5)
    else:
        fewest = max(int(FEWEST * wanted + 0.5), min(int(wanted + 0.5), 3))
        most = ceil(min(MOST * wanted, (wanted + total) / 2))
    held = lots < share
    if max(fewest, at_least) <= sizes[held].sum() <= most and not held.all():
        return held
    order = np.argsort(lots)
    reached = np.append(0, np.cumsum(sizes[order]))
    miss = np.maximum(fewest - reached, 0) + np.maximum(reached - most, 0)
    options = np.arange(min(max(at_least, fewest > 0), len(lots) - 1), len(lots))
    best = options[miss[options] == miss[options].min()]
    return lots < lots[order[best[np.abs(best - held.sum()).argmin()]]]
