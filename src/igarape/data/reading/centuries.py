"""The century of years that are written with two digits."""

import numpy as np

FIRST_YEAR = 1969
"""Two digits name a year of the hundred that start here, as in POSIX, unless the column shows otherwise."""
_ROOM_AHEAD = 10
_LONGEST_STEP = 25


def in_their_centuries(timestamps: np.ndarray, short: np.ndarray, first_year: int | None = None) -> np.ndarray:
    """Move the dates that are `short` of a century, and were read as 1969 to 2068, so that a series runs on.

    `first_year` starts the hundred years that training settled. Left out, the column's own years choose them.
    """
    rows = np.flatnonzero(short & ~np.isnat(timestamps))
    if not len(rows):
        return timestamps
    read = _years(timestamps[rows])
    start = first_year or _start_of(np.unique(read))
    years = _unwrapped(start + (read - start) % 100)
    months = timestamps[rows].astype("datetime64[M]")
    placed = timestamps.copy()
    placed[rows] = (months + (12 * (years - read)).astype("timedelta64[M]")) + (timestamps[rows] - months)
    return placed


def first_year_after(timestamps: np.ndarray) -> int:
    """Return the start of the hundred years in which a new file's short years lie, given the dates of training."""
    earliest, latest = _years(np.array([np.fmin.reduce(timestamps), np.fmax.reduce(timestamps)]))
    return int(max(min(earliest, FIRST_YEAR), latest + _ROOM_AHEAD - 99)) if 0 < earliest < FIRST_YEAR else FIRST_YEAR


def _years(timestamps: np.ndarray) -> np.ndarray:
    return timestamps.astype("datetime64[Y]").astype(np.int64) + 1970


def _start_of(years: np.ndarray) -> int:
    """Where the sorted years stand closer across 68 and 69 than somewhere after 2000, those past that gap are older."""
    gaps = np.diff(years)
    if not len(gaps) or years[0] >= 2000 or years[gaps.argmax() + 1] < 2000 or gaps.max() <= years[0] + 100 - years[-1]:
        return FIRST_YEAR
    return int(years[gaps.argmax() + 1]) - 100


def _unwrapped(years: np.ndarray) -> np.ndarray:
    """Undo the jumps of a century in years that otherwise run one way. The series' latest end stays where it is."""
    steps = (np.diff(years) + 50) % 100 - 50
    if np.count_nonzero(steps) < 2 or abs(steps).max() > _LONGEST_STEP or steps.min() < 0 < steps.max():
        return years
    since_first = np.append(0, steps.cumsum())
    return since_first - since_first.max() + years[since_first.argmax()]
