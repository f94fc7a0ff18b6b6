"""The effects of holidays and of `known` columns, which are taken out of a series before it is forecast."""

import numpy as np

from igarape.core.arrays import blocks

PRIOR_POOLED, PRIOR_OWN = 5.0, 1.0
"""The usual size of an effect, and of a series' departure from it, in standard deviations of the series' changes."""


def effects(values: np.ndarray, columns: np.ndarray, season: int) -> np.ndarray:
    """Return the summed effect of the columns on each series, shaped (series, periods and those ahead).

    `values` is shaped (series, periods) and may have gaps; `columns` (series, periods and those ahead, columns). The
    regression is of changes on changes, so that a shared trend or season is no effect. It is a ridge regression that
    draws each series towards what holds for all.
    """
    length, width = values.shape[1], columns.shape[2]
    changes = _changes(values, season)
    usable = np.isfinite(changes)
    changes = np.nan_to_num(changes)
    size = np.sqrt(np.square(changes).sum(axis=1, keepdims=True) / usable.sum(axis=1, keepdims=True).clip(1))
    changes /= np.where(size > 0, size, 1)
    grams, moments = np.empty((len(values), width, width)), np.empty((len(values), width, 1))
    for block in blocks(len(values), length * width):
        moves = _changes(columns[block, :length], season) * usable[block, :, None]
        grams[block], moments[block] = moves.mT @ moves, moves.mT @ changes[block, :, None]
    # Series share their shocks, so many count for little more than a few.
    shared = len(values) ** -0.5
    pooled = np.linalg.solve(shared * grams.sum(axis=0) + np.eye(width) / PRIOR_POOLED**2, shared * moments.sum(axis=0))
    own = np.linalg.solve(grams + np.eye(width) / PRIOR_OWN**2, moments + pooled / PRIOR_OWN**2)
    return np.einsum("stc,sc->st", columns, own[..., 0]) * size


def _changes(values: np.ndarray, season: int) -> np.ndarray:
    if 1 < season <= values.shape[1] / 3:
        values = values[:, season:] - values[:, :-season]
    return np.diff(values, axis=1)
