"""Stretches of series that end at an origin, which is all that a model is shown."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from igarape.core.arrays import blocks
from igarape.kinds.forecast import smoothing
from igarape.kinds.forecast.gaps import deviation_of, mean_of
from igarape.kinds.forecast.history import History
from igarape.kinds.forecast.scales import Scale
from igarape.kinds.forecast.seasons import patterns, repeated

LEVELS = np.array([0.1, 0.5, 0.9])
"""The quantiles that every model gives."""
NORMAL = np.array([-1.2816, 0, 1.2816])
DECAYS = (0.75, 0.93, 1.0)
"""How much a cycle counts beside the next, in a quick seasonal pattern, a slow one and a fixed one."""
RARE, LATELY = 1.5, 100
"""Counts are rare if their mean is below this, over so many periods."""
RARE_SHOCKS = 2
SMOOTHED = 160
"""The most periods that exponential smoothing runs over."""


@dataclass(frozen=True)
class Deseasonalised:
    values: np.ndarray
    """Shaped (windows, periods)."""
    ahead: np.ndarray
    """What was taken out, at the steps ahead."""


@dataclass(frozen=True, eq=False)
class Windows:
    """Each window is one series up to the column `ends`, where it has a value, and `steps` periods after that.

    `steps` is shaped (windows, steps), as is whatever is about the periods ahead.
    """

    history: History
    series: np.ndarray
    ends: np.ndarray
    steps: np.ndarray

    @classmethod
    def before(cls, history: History, series: np.ndarray, origins: np.ndarray | int, targets: np.ndarray) -> Self:
        """Return windows that forecast the columns `targets` from the last value that each series had by its origin."""
        ends = history.latest[series, origins]
        return cls(history, series, ends, targets - ends[:, None])

    def __len__(self) -> int:
        return len(self.series)

    def take(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.history, self.series[rows], self.ends[rows], self.steps[rows])

    def in_blocks(self) -> Iterator[Self]:
        """Cut the windows up, so that the work on them takes little memory."""
        width = 2 * self._width + 40 * self.steps.shape[1] + int(self.steps.max(initial=0))
        return (self.take(block) for block in blocks(len(self), width))

    @property
    def targets(self) -> np.ndarray:
        return self.ends[:, None] + self.steps

    @property
    def actual(self) -> np.ndarray:
        """What happened, in the target's units; NaN where the history does not say."""
        length = self.history.panel.length
        values = self.history.values[self.series[:, None], self.targets.clip(max=length - 1)]
        return np.where(self.targets < length, values, np.nan)

    @property
    def _width(self) -> int:
        return max(min(self.history.problem.context, self.history.panel.length), 2)

    def cut(self, array: np.ndarray, width: int | None = None) -> np.ndarray:
        """Return the windows of an array shaped (series, periods). Its first column stands for those before it."""
        width = width or self._width
        rows, series = np.unique(self.series, return_inverse=True)
        padded = np.pad(array[rows], ((0, 0), (width - 1, 0)), "constant" if array.dtype == bool else "edge")
        return sliding_window_view(padded, width, axis=1)[series, self.ends]

    @cached_property
    def raw(self) -> np.ndarray:
        """The values in the target's units, shaped (windows, periods), with the gaps filled."""
        return self.cut(self.history.filled)

    @cached_property
    def adjusted(self) -> np.ndarray:
        return self.cut(self.history.adjusted)

    @cached_property
    def solid(self) -> np.ndarray:
        return self.cut(self.history.solid)

    @cached_property
    def rare_counts(self) -> np.ndarray:
        """The latest values of the windows whose series count rare events, and NaN for the others."""
        if not (self.history.whole and self.history.limits[0] == 0):
            return np.empty((len(self), 0))
        values, solid = self.raw[:, -LATELY:], self.solid[:, -LATELY:]
        return np.where(solid & (mean_of(values, solid) < RARE), values, np.nan)

    def comparable(self, ago: np.ndarray, rows: np.ndarray | slice = np.s_[:]) -> np.ndarray:
        """Return whether holidays and `known` columns favoured earlier periods little more than they do each step.

        `ago` counts back from the origins of the windows in `rows`, and broadcasts to (windows, steps, periods).
        """
        if (effects := self.history.effects) is None:
            return np.ones((1, 1, 1), bool)
        series, ends = self.series[rows, None, None], self.ends[rows, None, None]
        slack = deviation_of(self.adjusted[rows], self.solid[rows])[..., None] / 2
        return effects[series, (ends - ago).clip(0)] <= self.effects[rows, :, None] + slack

    @cached_property
    def scale(self) -> Scale:
        return self.history.scale.take(self.series)

    @cached_property
    def effects(self) -> np.ndarray:
        effects = self.history.effects
        return np.zeros(self.steps.shape) if effects is None else effects[self.series[:, None], self.targets]

    def in_units(self, adjusted: np.ndarray) -> np.ndarray:
        """Take quantiles, shaped (windows, steps, levels), from the scale of `History.adjusted` to the target's."""
        return self.scale.back(adjusted + self.effects[..., None])

    @cached_property
    def _shocks(self) -> np.ndarray:
        return self.cut(self.history.shocks)

    @cached_property
    def rebasing(self) -> np.ndarray:
        """What to add to the adjusted values to put them on the present level, where a rare shock has moved it.

        One that came with the last value may be a spike, and stays. From frequent ones, the models learn what follows.
        """
        shocks = self._shocks
        rare = np.count_nonzero(np.diff(shocks, axis=1), axis=1, keepdims=True) <= RARE_SHOCKS
        earlier = np.arange(self._width) < self._width - 1
        return (np.median(shocks[:, -3:], axis=1, keepdims=True) - shocks) * (rare & earlier)

    @cached_property
    def deseasonalised(self) -> list[Deseasonalised]:
        """The adjusted values less their seasonal patterns, for each of `DECAYS`."""
        values = self.adjusted
        rest, ahead = np.array([values] * len(DECAYS)), np.zeros((len(DECAYS), *self.steps.shape))
        for length in self.history.problem.seasons:
            # Each season is found in what the shorter ones' slow patterns leave.
            found = patterns(rest[1] - self._shocks, self.solid, length, DECAYS)
            rest = rest[1] - repeated(found, values.shape[1])
            ahead = ahead[1] + np.take_along_axis(found, (self.steps[None] - 1) % length, axis=2)
        return list(map(Deseasonalised, rest, ahead))

    @cached_property
    def smoothed(self) -> tuple[np.ndarray, np.ndarray]:
        """The forecasts of exponential smoothing, with their standard deviations, as adjusted values."""
        quick, grid = self.deseasonalised[0], smoothing.LEVEL_ONLY + smoothing.DAMPED
        means, spreads = smoothing.smooth(quick.values[:, -SMOOTHED:], self.solid[:, -SMOOTHED:], self.steps, grid)
        return means + quick.ahead, spreads

    @cached_property
    def theta(self) -> tuple[np.ndarray, np.ndarray]:
        """The same of the Theta method: a smoothed level, and half the slope (Hyndman and Billah, 2003)."""
        return self.drifting(smoothing.slopes(self.deseasonalised[1].values, self.solid) / 2)

    def drifting(self, drift: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the same of a smoothed level that moves on by `drift`, a column, in each period."""
        slow = self.deseasonalised[1]
        values = slow.values[:, -SMOOTHED:]
        level = values + drift * np.arange(values.shape[1])[::-1]
        means, spreads = smoothing.smooth(level, self.solid[:, -SMOOTHED:], self.steps, smoothing.LEVEL_ONLY)
        return means + drift * self.steps + slow.ahead, spreads

    @cached_property
    def grain(self) -> np.ndarray:
        """Each window's least spread, in the target's units. With under three values, only the level hints at it."""
        last = self.history.values[self.series, self.ends]
        return np.maximum(self.history.grain[self.series], np.abs(last) / 4 * (self.solid.sum(axis=1) < 3))

    @cached_property
    def least_spread(self) -> np.ndarray:
        """The same as a column of adjusted values."""
        last = self.history.values[self.series, self.ends]
        return (self.scale.forward(last + self.grain) - self.scale.forward(last))[:, None]

    def normal(self, means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
        """Return the quantiles, in the target's units, of normal distributions of adjusted values."""
        return self.in_units(means[..., None] + np.maximum(spreads, self.least_spread)[..., None] * NORMAL)
