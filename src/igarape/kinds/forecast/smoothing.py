"""Exponential smoothing of many series at once, as linear filters.

Additive smoothing with a damped trend is an ARIMA(1, 1, 2) process (Hyndman and others, 2008, chapter 11), so one call
of `lfilter` gives every series' one-step errors for a set of parameters. The sets of a grid are averaged by their
Akaike weights.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from igarape.kinds.forecast.gaps import mean_of

ALPHAS = (0.02, 0.1, 0.2, 0.35, 0.55, 0.8, 1.0)
LEVEL_ONLY = [(alpha, 0.0, 0.0) for alpha in ALPHAS]
DAMPED = [(alpha, alpha * share, phi) for alpha, (share, phi) in product(ALPHAS[1:], [(0.08, 0.96), (0.4, 0.85)])]
"""Each is alpha, beta and phi."""
MEMORY = 0.99
"""How much an error counts towards the spread, beside the next one."""


def smooth(
    values: np.ndarray, solid: np.ndarray, steps: np.ndarray, grid: Sequence[tuple[float, float, float]]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the forecasts and their standard deviations, both shaped as `steps`, which counts periods ahead from 1.

    `values`, shaped (series, periods), has no gaps. Only the errors where it is `solid` count.
    """
    from scipy.signal import lfilter  # slow to import, and this module loads with any stored model

    ahead, back = np.arange(1, steps.max() + 1), np.arange(values.shape[1])[::-1]
    order = solid.cumsum(axis=1)
    start = mean_of(values, solid & (order <= 4))
    centred, counted = (values - start) * (order > 0), solid & (order > 1)
    count, recent = counted.sum(axis=1), (counted @ MEMORY**back).clip(1e-9)
    costs, levels, trends, variances, reach, growth = [], [], [], [], [], []
    for alpha, beta, phi in grid:
        errors = lfilter([1, -1 - phi, phi], [1, alpha + phi * beta - 1 - phi, (1 - alpha) * phi], centred)
        variances.append((np.square(errors) * counted) @ MEMORY**back / recent)
        costs.append(count * np.log(variances[-1] + 1e-300) + 4 * (beta > 0))
        levels.append(values[:, -1] - (1 - alpha) * errors[:, -1])
        trends.append(beta * errors @ phi**back)
        reach.append(np.cumsum(phi**ahead))
        growth.append(1 + np.cumsum(np.append(0, (alpha + beta * reach[-1][:-1]) ** 2)))
    # Half of Akaike's exponent: errors one step ahead say less about later steps than they seem to.
    weights = np.exp(-(costs - np.min(costs, axis=0)) / 4)
    weights /= weights.sum(axis=0)
    means = (weights * levels).sum(axis=0)[:, None] + (weights * trends).T @ reach
    spreads = np.sqrt((weights * variances).T @ growth)
    return np.take_along_axis(means, steps - 1, axis=1), np.take_along_axis(spreads, steps - 1, axis=1)


def slopes(values: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """Return the least-squares slope of each series, per period, as a column."""
    time = np.arange(values.shape[1]) * solid
    time = (time - mean_of(time, solid)) * solid
    return (time * values).sum(axis=1, keepdims=True) / np.square(time).sum(axis=1, keepdims=True).clip(1e-9)
