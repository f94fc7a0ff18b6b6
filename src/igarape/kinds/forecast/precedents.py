"""The upper tail of series that rest at a base and burst from it, as rain does, from what followed earlier rests.

The models give the 10%, 50% and 90% quantiles. Where those are all at the base, they say nothing of a downpour.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from igarape.kinds.forecast.gaps import mean_of, quantiles
from igarape.kinds.forecast.seasons import alike_in_season
from igarape.kinds.forecast.windows import Windows

RESTING = 0.25
"""The share of a series' values, and of those at a step of its forecast, that must be at its base."""
BURST = 5
"""One value in a hundred must be so many times the base's width above it."""
FEW, FEWEST, MOST = 3, 10, 400
"""The numbers of precedents: to tell that a step often rests, to give its chances, and at most."""
SMALL = 1 / 3
"""A value is near the base up to this share of the mean burst."""
SEARCHED = 1000
"""The fewest periods in which they are looked for."""
NEAR = 30
"""They stand within one part in so many of the origin's place in each season."""


@dataclass(frozen=True)
class _Bursting:
    """The windows that burst, by their `rows`. `values` are their latest, with NaN for gaps."""

    rows: np.ndarray
    values: np.ndarray
    base: np.ndarray
    flat: np.ndarray
    """As columns, the highest value that is no burst, and whether the base is that value alone."""


@dataclass(frozen=True)
class Precedents:
    """Its figures are shaped (windows, steps). They are floors, which bind no other series."""

    windows: Windows

    def quantile(self, level: float) -> np.ndarray:
        return self._for_all(quantiles(self._bursts, level)[..., 0], -np.inf)

    def above(self, threshold: float) -> np.ndarray:
        return self._share(self._bursts > threshold)

    def above_by_then(self, threshold: float) -> np.ndarray:
        return np.maximum.accumulate(self._share(np.logical_or.accumulate(self._bursts > threshold, axis=1)), axis=1)

    def edge(self, threshold: float, lowest: np.ndarray) -> np.ndarray:
        """Return what the models' values must pass for a threshold to be passed. `lowest` is their 10% quantile.

        Where the base is one value and they allow for a rest, they forecast it as a trace above the base. So they must
        pass the lower quartile of the bursts too. During a burst that quantile is lower if bursts last, since the end
        of an outbreak is small but real. The trace also lifts small amounts, such as a rainy day's 1 mm.
        """
        own = self._bursting
        bursts, rests = own.values > own.base, own.values <= own.base
        sizes, over = np.where(bursts, own.values - own.base, np.nan), threshold - own.base
        ending = np.where(rests[:, -1:], 1, mean_of(rests[:, 1:].astype(float), bursts[:, :-1]))
        trace, small = quantiles(sizes, ending.clip(max=0.25)), SMALL * mean_of(np.nan_to_num(sizes), bursts)
        if not self.windows.history.whole:
            lift = np.minimum(trace, small)
            trace = np.maximum(trace, lift + np.minimum(over, lift))
        traced = own.flat & (over >= 0) & (lowest[own.rows] < own.base + small)
        return self._for_all(np.where(traced, np.maximum(threshold, own.base + trace), threshold), threshold, FEW)

    def _share(self, passed: np.ndarray) -> np.ndarray:
        seen = ~np.isnan(self._bursts)
        return self._for_all((passed & seen).sum(axis=2) / (seen.sum(axis=2) + 1), 0)

    def _for_all(self, figures: np.ndarray, otherwise: float, fewest: int = FEWEST) -> np.ndarray:
        counts, rests = (~np.isnan(self._bursts)).sum(axis=2), np.isneginf(self._bursts).sum(axis=2)
        every = np.full(self.windows.steps.shape, otherwise, float)
        every[self._bursting.rows] = np.where((counts >= fewest) & (rests >= RESTING * counts), figures, otherwise)
        return every

    @cached_property
    def _bursting(self) -> _Bursting:
        """The base is the band of the lowest values, which has no width if they are equal. Rare counts are left out."""
        windows, history = self.windows, self.windows.history
        width = min(max(history.problem.context, SEARCHED), history.panel.length)
        values = np.where(windows.cut(history.seen, width), windows.cut(history.filled, width), np.nan)
        low, resting, high = quantiles(values, np.array([0.05, RESTING, 0.99])).T
        base = resting + 3 * (resting - low)
        rows = np.flatnonzero((high - base > BURST * (base - low)) & np.isnan(windows.rare_counts).all(axis=1))
        return _Bursting(rows, values[rows], base[rows, None], (base == low)[rows, None])

    @cached_property
    def _bursts(self) -> np.ndarray:
        """Shaped (bursting windows, steps, precedents): minus infinity for a rest, and NaN where there are fewer."""
        own = self._bursting
        steps, values = self.windows.steps[own.rows], np.where(own.values <= own.base, -np.inf, own.values)
        ago = np.arange(values.shape[1])[::-1]
        alike = np.isneginf(values) & (ago >= steps.max(axis=1, keepdims=True))
        for length in self.windows.history.problem.seasons:
            alike &= alike_in_season(ago, length, NEAR)
        alike &= alike.cumsum(axis=1) % (alike.sum(axis=1, keepdims=True) // MOST + 1) == 0
        origins = np.argsort(alike, axis=1, kind="stable")[:, None, -alike.sum(axis=1).max(initial=1) :]
        followed = (origins + steps[..., None]).clip(max=len(ago) - 1)
        counted = np.take_along_axis(alike[:, None], origins, axis=2) & self.windows.comparable(ago[followed], own.rows)
        return np.where(counted, np.take_along_axis(values[:, None], followed, axis=2), np.nan)
