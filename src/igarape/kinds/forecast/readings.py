"""Finding the readings that cannot be right, such as a river's level of 0.00 between two of 25 m."""

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter
from scipy.special import bdtrc

from igarape.data.prepare.spacing import DAY, MINUTE, WEEK
from igarape.kinds.forecast.gaps import carried_forward, interpolated, quantiles

NEIGHBOURS = 3
"""On each side. A run of more readings than this is a change of level."""
FEWEST_READINGS = 20
STEPS_AWAY, STEPS_AWAY_IF_BURSTY = 10, 100
"""How far a reading must lie from its neighbours, in the changes that nine in ten of its series' stay within."""
WITH_A_CAUSE = 10
"""A holiday or another known cause may bring anything from nothing to so many times the usual."""
TIMES_ALIKE = 3
BY_CHANCE = 0.1
"""How many of a series' leaps may be expected to pass for recurring ones, if they come at random."""


def leaps(values: np.ndarray) -> np.ndarray:
    """Return by how much values, shaped (series, periods), leap away from their neighbours; 0 for those that do not.

    A leap also goes beyond nearly all of its series' values. The last readings have only earlier neighbours.
    """
    seen, found = np.isfinite(values), np.zeros(values.shape)
    changes = np.abs(np.diff(carried_forward(values), axis=1, prepend=np.nan))
    changes = np.where(seen & (changes > 0), changes, np.nan)
    usual = quantiles(changes, 0.9)
    enough = np.isfinite(changes).sum(axis=1, keepdims=True) >= FEWEST_READINGS
    suspects = np.flatnonzero((enough & (changes > STEPS_AWAY * usual)).any(axis=1))
    if not len(suspects):
        return found
    values, usual = values[suspects], usual[suspects]
    around = _around(interpolated(values))
    low, middle, high = (quantiles(values, share) for share in (0.02, 0.5, 0.98))
    # Rain, fires and cases rest near zero and do leap.
    bursty = (low >= 0) & ((high >= 3 * middle) | (usual > middle / 5))
    rise = (values - around) / usual
    # Nor is it a slip of the pen if the last two readings are both high, or both low, and differ. Low ones
    # must be near each other too: late reports sink further with each period.
    last, moving = np.arange(values.shape[1])[::-1] < NEIGHBOURS, np.diff(values[:, -2:]) != 0
    rising, falling = (last & moving & (each[:, -2:] > STEPS_AWAY).all(axis=1, keepdims=True) for each in (rise, -rise))
    falling &= np.abs(np.diff(rise[:, -2:])) < -rise[:, -1:] / TIMES_ALIKE
    far = np.where(bursty | rising, STEPS_AWAY_IF_BURSTY, STEPS_AWAY)
    above = (rise > far) & (values > quantiles(around, 0.98) + usual)
    below = (-rise > STEPS_AWAY) & (values < quantiles(around, 0.02) - usual)
    goes_on = (rising | falling) & conceivable(values, around)
    found[suspects] = np.where((above | below) & ~goes_on, values - around, 0)
    return found


def conceivable(values: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Return which values a real cause could bring about, unlike a -9999."""
    return (values * level >= 0) & (np.abs(values) <= WITH_A_CAUSE * np.abs(level))


def unusual(columns: np.ndarray) -> np.ndarray:
    """Return where any of some columns, shaped (series, periods, columns), stands out from its neighbours."""
    flat = columns.mT.reshape(-1, columns.shape[1])
    away = np.abs(flat - _around(flat))
    return (away > TIMES_ALIKE * quantiles(away, 0.9)).reshape(columns.mT.shape).any(axis=1)


def _around(filled: np.ndarray) -> np.ndarray:
    """Return the median of each value with its neighbours. At the end, the window stays put."""
    around = median_filter(filled, size=(1, 2 * NEIGHBOURS + 1), mode="mirror")
    around[:, -NEIGHBOURS:] = around[:, -NEIGHBOURS - 1 :][:, :1]
    return around


def recurring(found: np.ndarray, moments: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Return which leaps come back, at one time of most years, months or weeks. `years` is each series' length."""
    series, columns = np.nonzero(found)
    when, step = pd.DatetimeIndex(moments[columns]), np.diff(moments).min() / MINUTE
    each = pd.DataFrame({"series": series, "size": found[series, columns], "day": when.normalize()})
    each["up"] = each["size"] > 0
    each["all"] = each.groupby(["series", "up"])["day"].transform("nunique")
    cycles = {
        "Y": (when.day_of_year, 365, 7, np.maximum(2, years / 2)),
        "M": (when.day, 31, 2, np.maximum(4, 6 * years)),
    }
    if step <= DAY:
        minutes = DAY * when.day_of_week + 60 * when.hour + when.minute
        cycles["W"] = minutes // step, WEEK // step, 0, np.maximum(4, 26 * years)
    kept = np.zeros(found.shape, bool)
    for cycle, (place, length, reach, needed) in cycles.items():
        shifts = np.arange(-reach, reach + 1)
        near = each.take(np.arange(len(each)).repeat(len(shifts))).assign(shift=np.tile(shifts, len(each)))
        near["mark"] = (place.to_numpy()[near.index] + near["shift"]) % length
        near["time"] = (near["day"] + pd.to_timedelta(near["shift"], "D")).dt.to_period(cycle)
        alike = _alike(near, needed, len(shifts) / length).query("shift == 0").index
        kept[series[alike], columns[alike]] = True
    return kept


def _alike(near: pd.DataFrame, needed: np.ndarray, chance: float) -> pd.DataFrame:
    """Return the leaps whose `mark` has others of their size in the `needed` number of times, beyond its `chance`."""
    by_mark = near.groupby(["series", "up", "mark"])
    usual = (near["size"] / by_mark["size"].transform("median")).between(1 / TIMES_ALIKE, TIMES_ALIKE)
    times = near.assign(time=near["time"].where(usual)).groupby(["series", "up", "mark"])["time"].transform("nunique")
    beyond = near["all"] * bdtrc(by_mark["day"].transform("nunique") - 2, near["all"] - 1, chance) < BY_CHANCE
    return near[usual & beyond & (times >= needed[near["series"]])]
