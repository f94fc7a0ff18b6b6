"""The upper tail of amounts that are often zero, such as rain, from what followed the series' earlier zeros.

The models give the 10%, 50% and 90% quantiles. Where those are all near zero, they say nothing of a downpour.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from igarape.kinds.forecast.gaps import mean_of, quantiles
from igarape.kinds.forecast.windows import Windows

INTERMITTENT = 0.25
"""The share of zeros from which a series, and a step of its forecast, has such a tail."""
FEWEST, MOST = 10, 400
"""The numbers of precedents."""
SEARCHED = 1000
"""The fewest periods in which they are looked for."""
NEAR = 30
"""They stand within one part in so many of the origin's place in each season."""


@dataclass(frozen=True)
class Precedents:
    """Its figures are shaped (windows, steps). They are floors, and are zero for all other series."""

    windows: Windows

    def quantile(self, level: float) -> np.ndarray:
        return self._for_all(quantiles(self._paths, level)[..., 0])

    def above(self, threshold: float) -> np.ndarray:
        return self._share(self._paths > threshold)

    def above_by_then(self, threshold: float) -> np.ndarray:
        return np.maximum.accumulate(self._share(np.logical_or.accumulate(self._paths > threshold, axis=1)), axis=1)

    def _share(self, passed: np.ndarray) -> np.ndarray:
        seen = np.isfinite(self._paths)
        return self._for_all((passed & seen).sum(axis=2) / (seen.sum(axis=2) + 1))

    def _for_all(self, figures: np.ndarray) -> np.ndarray:
        counts, zeros = np.isfinite(self._paths).sum(axis=2), (self._paths == 0).sum(axis=2)
        every = np.zeros(self.windows.steps.shape)
        every[self._rows] = np.where((counts >= FEWEST) & (zeros >= INTERMITTENT * counts), figures, 0)
        return every

    @cached_property
    def _rows(self) -> np.ndarray:
        """Rare counts have chances of their own."""
        windows = self.windows
        often = mean_of(1.0 * (windows.raw == 0), windows.solid)[:, 0] >= INTERMITTENT
        return np.flatnonzero(often & (windows.history.limits[0] == 0) & np.isnan(windows.rare_counts).all(axis=1))

    @cached_property
    def _paths(self) -> np.ndarray:
        """Shaped (`_rows`, steps, precedents), with NaN where there are fewer."""
        windows, history = self.windows.take(self._rows), self.windows.history
        if not len(windows):
            return np.empty((*windows.steps.shape, 1))
        width = min(max(history.problem.context, SEARCHED), history.panel.length)
        values = np.where(windows.cut(history.seen, width), windows.cut(history.filled, width), np.nan)
        ago = np.arange(width)[::-1]
        alike = (values == 0) & (ago >= windows.steps.max(axis=1, keepdims=True))
        for length in history.problem.seasons:
            alike &= np.minimum(ago % length, -ago % length) <= length // NEAR
        alike &= alike.cumsum(axis=1) % (alike.sum(axis=1, keepdims=True) // MOST + 1) == 0
        origins = np.argsort(alike, axis=1, kind="stable")[:, None, -max(alike.sum(axis=1).max(), 1) :]
        paths = np.take_along_axis(values[:, None], (origins + windows.steps[..., None]).clip(max=width - 1), axis=2)
        return np.where(np.take_along_axis(alike[:, None], origins, axis=2), paths, np.nan)
