"""Which of very many points are worth drawing. The choice is the same every time, and keeps the extremes."""

import numpy as np

from igarape.core.arrays import sample_positions

MOST_POINTS = 2500
LINE_STRETCHES = 1000


def scatter_sample(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the positions of a sample of the finite points, with the outermost on each side."""
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(finite) <= MOST_POINTS:
        return finite
    sample = sample_positions(len(finite), MOST_POINTS)
    outermost = [pick(values) for values in (x[finite], y[finite]) for pick in (np.argmin, np.argmax)]
    return finite[np.union1d(sample, outermost)]


def line_sample(y: np.ndarray) -> np.ndarray:
    """Return the positions of the ends, and of the lowest and highest point of each short stretch."""
    if len(y) <= 4 * LINE_STRETCHES:
        return np.arange(len(y))
    length = -(-len(y) // LINE_STRETCHES)
    stretches = np.pad(y, (0, -len(y) % length), mode="edge").reshape(-1, length)
    starts, blank = np.arange(0, len(y), length), np.isnan(stretches)
    lowest = np.where(blank, np.inf, stretches).argmin(axis=1)
    highest = np.where(blank, -np.inf, stretches).argmax(axis=1)
    return np.unique(np.concatenate([[0, len(y) - 1], starts + lowest, starts + highest]))
