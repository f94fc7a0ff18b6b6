"""Seasonal patterns of series that lie side by side and end together."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from igarape.kinds.forecast.gaps import quantiles

LONGEST_MEMORY = 100
"""The most cycles in which a season is looked for."""
FEWEST_CYCLES, CYCLES_FOR_SHOCKS = 1.5, 3
SHOCK = 8
"""A shock is so many times the size that nine in ten of a series' changes stay within, once its seasons are out."""


def patterns(
    values: np.ndarray, solid: np.ndarray, length: int, decays: Sequence[float], memory: int = 40
) -> np.ndarray:
    """Return each series' pattern over the next `length` periods, shaped (decays, series, length).

    `values` has no gaps, and `solid` says which of them to trust. The pattern is a mean of the changes in the last
    `memory` cycles, of which each counts `decay` times the next.
    Each harmonic is shrunk by how much the cycles disagree on it.
    """
    cycles = min(-(-(values.shape[1] - 1) // length), memory)
    shape, padding = (len(values), cycles, length), ((0, 0), (max(cycles * length + 1 - values.shape[1], 0), 0))
    values, solid = (np.pad(each[:, -cycles * length - 1 :], padding) for each in (values, solid))
    usable = _telling(values, solid).reshape(shape)
    changes = np.diff(values, axis=1).reshape(shape) * usable
    counts = usable.sum(axis=1)
    plain = changes.sum(axis=1) / counts.clip(1)
    departures = np.abs(np.fft.rfft((changes - plain[:, None]) * usable)[..., 1:]) ** 2
    noise = _smoothed(departures.sum(axis=1)) / (counts - 1).clip(0).mean(axis=1, keepdims=True).clip(1e-9)
    enough = counts.mean(axis=1, keepdims=True) >= FEWEST_CYCLES
    undo_change = 1 - np.exp(-2j * np.pi * np.arange(1, length // 2 + 1) / length)
    found = []
    for decay in decays:
        weights = decay ** np.arange(cycles, dtype=float)[::-1]
        total = np.einsum("scp,c->sp", usable, weights).clip(1e-12)
        harmonics = np.fft.rfft(np.einsum("scp,c->sp", changes, weights) / total)[:, 1:]
        dilution = (np.einsum("scp,c->sp", usable, weights**2) / total**2).mean(axis=1, keepdims=True)
        power = np.abs(harmonics) ** 2
        trust = (1 - noise * dilution / np.maximum((power + _smoothed(power)) / 2, 1e-300)).clip(0) * enough
        found.append(np.fft.irfft(np.pad(trust * harmonics / undo_change, ((0, 0), (1, 0))), length))
    return np.array(found)


def shocks(values: np.ndarray, solid: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
    """Return the running sum of each series' changes that are far beyond what it and its seasons bring.

    One step, such as a lockdown's, would otherwise pass for a part of a seasonal pattern, or hide all of it.
    """
    changes = np.where(_telling(values, solid), np.diff(values, axis=1), np.nan)
    for length in (each for each in lengths if changes.shape[1] >= CYCLES_FOR_SHOCKS * each):
        cycles = np.pad(changes, ((0, 0), (-changes.shape[1] % length, 0)), constant_values=np.nan)
        usual = quantiles(cycles.reshape(len(values), -1, length).mT, 0.5)[..., 0]
        changes = changes - repeated(np.nan_to_num(usual), changes.shape[1])
    changes = np.pad(changes, ((0, 0), (1, 0)), constant_values=np.nan)
    return np.where(are_shocks(changes), changes, 0).cumsum(axis=1)


def are_shocks(changes: np.ndarray) -> np.ndarray:
    """`changes` is shaped (series, periods), with NaN for those that are not known."""
    usual = quantiles(np.abs(changes), 0.9)
    return (np.abs(changes) > SHOCK * usual) & (usual > 0)


def begun(values: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """Return the solid values from just before the first change: the zeros before a shop opened have no season."""
    first = (np.diff(values, axis=1, append=np.nan) != 0).argmax(axis=1, keepdims=True)
    return solid & (np.arange(values.shape[1]) >= first)


def _telling(values: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """Return which changes say something of a season."""
    return begun(values, solid)[:, :-1] & solid[:, 1:]


def _smoothed(by_harmonic: np.ndarray) -> np.ndarray:
    """Average over neighbouring harmonics. The first few differ too much from one another to have many."""
    near, far = (uniform_filter1d(by_harmonic, size, axis=1, mode="nearest") for size in (3, 15))
    return np.where(np.arange(by_harmonic.shape[1]) < 12, near, far).clip(0)


def repeated(pattern: np.ndarray, width: int) -> np.ndarray:
    """Return a pattern, shaped (..., length), over the `width` periods before it."""
    return pattern[..., np.arange(-width, 0) % pattern.shape[-1]]


def seasonal_shares(values: np.ndarray, solid: np.ndarray, lengths: Sequence[int]) -> dict[int, np.ndarray]:
    """Return by season, the shortest first, the share of each series' variation within a cycle that it explains."""
    shares, values = {}, values - shocks(values, solid, lengths)
    for length in lengths:
        rest = values - repeated(patterns(values, solid, length, [0.98], LONGEST_MEMORY)[0], values.shape[1])
        recent = slice(-LONGEST_MEMORY * length, None)
        before, after = (
            (np.square(each - uniform_filter1d(each, length, axis=1, mode="reflect")) * solid)[:, recent].sum(axis=1)
            for each in (values, rest)
        )
        shares[length], values = 1 - (after + 1e-300) / (before + 1e-300), rest
    return shares


def alike_in_season(apart: np.ndarray, length: int, parts: int) -> np.ndarray:
    """Return whether periods so far apart stand within one part in so many of each other's place in a season."""
    return (apart + length // parts) % length <= 2 * (length // parts)
