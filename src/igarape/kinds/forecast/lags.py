"""A window's earlier values as they are, with no season or trend taken out.

Stored models rely on these columns and their order, so a change here needs a new format.
"""

import numpy as np

from igarape.kinds.forecast.gaps import deviation_of, mean_of
from igarape.kinds.forecast.windows import Windows

LATEST, SPANS, CYCLES = (1, 2, 3, 4, 5, 7, 10, 14), (3, 7, 14, 30, 90), 6
LONG_SEASON = 100
"""From so many periods, the last cycle's mean says too little of where a series stands now."""


def level_and_range(windows: Windows) -> tuple[np.ndarray, np.ndarray]:
    """Return, as columns of adjusted values, each window's present level and how far its values usually stray."""
    values, solid, problem = windows.adjusted + windows.rebasing, windows.solid, windows.history.problem
    cycle = problem.season if problem.season < LONG_SEASON else 1
    recent = max(2 * cycle, 2 * problem.horizon, 12)
    straying = deviation_of(values[:, -recent:], solid[:, -recent:]) + 0.3 * deviation_of(values, solid)
    return mean_of(values[:, -cycle:], solid[:, -cycle:]), straying


def lags(windows: Windows, level: np.ndarray) -> list[np.ndarray]:
    """Return the latest values, their means, and each step's like in earlier cycles: all less `level`, 0 if unseen."""
    values, solid, steps = windows.adjusted + windows.rebasing - level, windows.solid, windows.steps
    width, seasons = values.shape[1], windows.history.problem.seasons

    def at(columns: np.ndarray) -> np.ndarray:
        rows, inside = np.arange(len(values))[:, None], columns.clip(0)
        return np.where(solid[rows, inside] & (columns >= 0), values[rows, inside], np.nan)

    found = [at(np.array([width - lag])) for lag in LATEST]
    found += [mean_of(values[:, -span:], solid[:, -span:]) for span in (*SPANS, width)]
    for season in seasons:
        # The same weekday a year earlier.
        length = season - 1 if season == 365 and 7 in seasons else season
        then = (steps - 1) % length + width - length * np.arange(1, CYCLES + 1)[:, None, None]
        earlier = at(then)
        moved = values[:, -1:] + earlier - at(then - steps)
        found += [*earlier[:3], _mean(earlier[:3]), _mean(earlier), moved[0], _mean(moved)]
        found.append(np.median(np.nan_to_num(earlier[:5]), axis=0))
    return [np.nan_to_num(each) for each in found]


def _mean(cycles: np.ndarray) -> np.ndarray:
    return np.nansum(cycles, axis=0) / np.isfinite(cycles).sum(axis=0).clip(1)
