"""Finding the readings that cannot be right, such as a river's level of 0.00 between two of 25 m."""

import numpy as np
from scipy.ndimage import median_filter

from igarape.kinds.forecast.gaps import carried_forward, interpolated

NEIGHBOURS = 3
"""On each side. A run of more readings than this is a change of level."""
FEWEST_READINGS = 20
STEPS_AWAY, STEPS_AWAY_IF_BURSTY = 10, 100
"""How far a reading must lie from its neighbours, in the changes that nine in ten of its series' stay within."""


def impossible(values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    """Return which values, shaped (series, periods), lie outside the limits or leap away from their neighbours.

    A leap also goes beyond nearly all of its series' values. The last readings have only earlier neighbours.
    """
    outside = (values < limits[0]) | (values > limits[1])
    values = np.where(outside, np.nan, values)
    seen = np.isfinite(values)
    changes = np.abs(np.diff(carried_forward(values), axis=1, prepend=np.nan))
    changes = np.where(seen & (changes > 0), changes, np.nan)
    usual = _quantiles(changes, 0.9)
    enough = np.isfinite(changes).sum(axis=1, keepdims=True) >= FEWEST_READINGS
    suspects = np.flatnonzero((enough & (changes > STEPS_AWAY * usual)).any(axis=1))
    values, usual = values[suspects], usual[suspects]
    filled = interpolated(values)
    # At the end, the window stays put rather than repeat the last reading.
    around = median_filter(filled, size=(1, 2 * NEIGHBOURS + 1), mode="mirror")
    around[:, -NEIGHBOURS:] = around[:, -NEIGHBOURS - 1 :][:, :1]
    low, middle, high = (_quantiles(values, share) for share in (0.02, 0.5, 0.98))
    # Rain, fires and cases rest near zero and do leap.
    upwards = np.where((low >= 0) & (high > 3 * middle), STEPS_AWAY_IF_BURSTY, STEPS_AWAY)
    above = (values - around > upwards * usual) & (values > _quantiles(around, 0.98) + usual)
    below = (around - values > STEPS_AWAY * usual) & (values < _quantiles(around, 0.02) - usual)
    outside[suspects] |= above | below
    return outside


def _quantiles(values: np.ndarray, share: float) -> np.ndarray:
    """Return each row's quantile as a column, ignoring NaN. `numpy.nanquantile` would go row by row."""
    ranks = np.round(share * (np.isfinite(values).sum(axis=1, keepdims=True) - 1)).astype(int)
    return np.take_along_axis(np.sort(values, axis=1), ranks.clip(0), axis=1)
