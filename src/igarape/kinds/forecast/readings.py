"""Finding the readings that cannot be right, such as a river's level of 0.00 between two of 25 m."""

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter
from scipy.special import bdtrc

from igarape.data.prepare.spacing import DAY, MINUTE, WEEK
from igarape.kinds.forecast.gaps import carried_forward, interpolated

NEIGHBOURS = 3
"""On each side. A run of more readings than this is a change of level."""
FEWEST_READINGS = 20
STEPS_AWAY, STEPS_AWAY_IF_BURSTY = 10, 100
"""How far a reading must lie from its neighbours, in the changes that nine in ten of its series' stay within."""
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
    usual = _quantiles(changes, 0.9)
    enough = np.isfinite(changes).sum(axis=1, keepdims=True) >= FEWEST_READINGS
    suspects = np.flatnonzero((enough & (changes > STEPS_AWAY * usual)).any(axis=1))
    if not len(suspects):
        return found
    values, usual = values[suspects], usual[suspects]
    filled = interpolated(values)
    # At the end, the window stays put rather than repeat the last reading.
    around = median_filter(filled, size=(1, 2 * NEIGHBOURS + 1), mode="mirror")
    around[:, -NEIGHBOURS:] = around[:, -NEIGHBOURS - 1 :][:, :1]
    low, middle, high = (_quantiles(values, share) for share in (0.02, 0.5, 0.98))
    # Rain, fires and cases rest near zero and do leap.
    bursty = (low >= 0) & ((high >= 3 * middle) | (usual > middle / 5))
    rise = (values - around) / usual
    # Nor is it a slip of the pen if the last two readings are high, and differ.
    goes_on = (rise[:, -2:] > STEPS_AWAY).all(axis=1, keepdims=True) & (np.diff(values[:, -2:]) != 0)
    bursty = bursty | (goes_on & (np.arange(values.shape[1])[::-1] < NEIGHBOURS))
    above = (rise > np.where(bursty, STEPS_AWAY_IF_BURSTY, STEPS_AWAY)) & (values > _quantiles(around, 0.98) + usual)
    below = (around - values > STEPS_AWAY * usual) & (values < _quantiles(around, 0.02) - usual)
    found[suspects] = np.where(above | below, values - around, 0)
    return found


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


def _quantiles(values: np.ndarray, share: float) -> np.ndarray:
    """Return each row's quantile as a column, ignoring NaN. `numpy.nanquantile` would go row by row."""
    ranks = np.round(share * (np.isfinite(values).sum(axis=1, keepdims=True) - 1)).astype(int)
    return np.take_along_axis(np.sort(values, axis=1), ranks.clip(0), axis=1)
