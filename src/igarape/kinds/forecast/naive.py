"""The naive rules, in the target's units. Each returns quantiles shaped (windows, steps, 3)."""

import numpy as np

from igarape.kinds.forecast.gaps import mean_of
from igarape.kinds.forecast.windows import NORMAL, Windows


def repeating(windows: Windows, season: int) -> np.ndarray:
    """A series that is shorter than the season repeats its last value."""
    values, solid, steps = windows.raw, windows.solid, windows.steps
    if season >= values.shape[1]:
        return repeating(windows, 1)
    spread = _root_mean_square(values[:, season:] - values[:, :-season], solid[:, season:] & solid[:, :-season])
    means = np.take_along_axis(values[:, -season:], (steps - 1) % season, axis=1)
    found = _normal(windows, means, spread * np.sqrt((steps - 1) // season + 1))
    short = solid.sum(axis=1) <= season
    return np.where(short[:, None, None], repeating(windows, 1), found) if season > 1 and short.any() else found


def seasonal_mean(windows: Windows, season: int) -> np.ndarray:
    padding, shape = ((0, 0), (-windows.raw.shape[1] % season, 0)), (len(windows), -1, season)
    values, solid = (np.pad(each, padding).reshape(shape) for each in (windows.raw, windows.solid))
    counts = solid.sum(axis=1)
    means = np.where(counts > 0, (values * solid).sum(axis=1) / counts.clip(1), windows.raw[:, -1:])
    squares = (np.square(values - means[:, None]) * solid).sum(axis=(1, 2))
    spread = np.sqrt(squares / (counts - 1).clip(0).sum(axis=1).clip(1))[:, None]
    places = (windows.steps - 1) % season
    means, counts = (np.take_along_axis(each, places, axis=1) for each in (means, counts))
    return _normal(windows, means, spread * np.sqrt(1 + 1 / counts.clip(1)))


def drifting(windows: Windows) -> np.ndarray:
    values, solid, steps = windows.raw, windows.solid, windows.steps
    first = solid.argmax(axis=1, keepdims=True)
    span = (values.shape[1] - 1 - first).clip(1)
    slope = (values[:, -1:] - np.take_along_axis(values, first, axis=1)) / span
    spread = _root_mean_square(np.diff(values, axis=1) - slope, solid[:, 1:] & solid[:, :-1])
    return _normal(windows, values[:, -1:] + slope * steps, spread * np.sqrt(steps * (1 + steps / span)))


def _root_mean_square(errors: np.ndarray, counted: np.ndarray) -> np.ndarray:
    return np.sqrt(mean_of(np.square(errors), counted))


def _normal(windows: Windows, means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    return means[..., None] + np.maximum(spreads, windows.grain[:, None])[..., None] * NORMAL
