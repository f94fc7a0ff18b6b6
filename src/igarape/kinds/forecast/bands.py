"""From a blend's three quantiles to a whole distribution, calibrated on the errors of earlier windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtri, pdtrc, stdtr, stdtrit

from igarape.core.arrays import blocks
from igarape.kinds.forecast.precedents import Precedents
from igarape.kinds.forecast.scales import Scale
from igarape.kinds.forecast.seasons import alike_in_season
from igarape.kinds.forecast.windows import LEVELS, Windows
from igarape.storage.codec import stored

DEGREES = np.array([2.5, 3, 4, 6, 10, 30])
"""The tails that are tried, as the degrees of freedom of Student's t."""
PRIOR_WINDOWS = 8
"""The models' own bands count for as much as the errors of so many windows."""
REFITTED = 0.95
"""The errors of the final models beside those of the validated ones, which had less to learn from."""
MOST_WIDENED = 3.0
"""Larger errors come of a break, which the models' own bands allow for once it is past."""
KNEE = 1.5
"""As a multiple of the record, or of the median if that is higher."""
PATHS = 4000
NEAR = 15
"""Rare counts tell of the steps within one part in so many of their own place in the season."""
COARSE = 4
"""A band of whole numbers that is no wider owes its coverage to rounding, and says nothing of the other bands."""
LEARNING_RATE, FULL_WINDOW = 0.5, 16
"""How fast the bands answer to a window's misses. One with fewer outcomes than a full one counts for less."""


def adaptation(windows: Sequence[np.ndarray]) -> float:
    """Return the factor for the bands, given for each earlier window which outcomes its 80% band held.

    They widen after too many misses and narrow after too few, so that their coverage tends to what they claim, even
    where a series changes its ways (adaptive conformal inference: Gibbs and Candès, 2021).

    >>> adaptation([np.zeros(30)]) > 1 > adaptation([np.ones(30)])
    True
    """
    factor = 1.0
    for held in (each for each in windows if len(each)):
        rate = LEARNING_RATE * min(len(held) / FULL_WINDOW, 1) ** 0.5
        factor = float(np.clip(factor * np.exp(rate * (0.8 - held.mean())), 0.6, 3))
    return factor


@stored("forecast-calibration")
@dataclass(frozen=True)
class Calibration:
    """`widening` is by step ahead, and `correlation` between the errors of one window, shaped (steps, steps)."""

    widening: np.ndarray
    degrees: float
    correlation: np.ndarray
    together: float = 0.5
    """The correlation between the errors of different series in one period."""

    @classmethod
    def of(cls, errors: np.ndarray, independent: float) -> Self:
        """`errors`, shaped (windows, steps), are as `Spreads.errors` gives them; NaN where they say nothing."""
        steps = np.arange(1, errors.shape[1] + 1)
        walk = np.sqrt(np.minimum.outer(steps, steps) / np.maximum.outer(steps, steps))
        prior = 0.7 * walk + 0.3 * np.eye(len(steps))
        if not (known := np.isfinite(errors)).any():
            return cls(np.ones(len(steps)), 4.0, prior)
        trust, sizes = independent / (independent + PRIOR_WINDOWS), np.abs(errors)
        share = min(0.8 * (1 + 1 / max(independent, 1)), 0.9)  # as in conformal prediction
        overall = max(np.nanquantile(sizes, share), 1e-3)
        stretches = [
            each
            for each in np.split(steps - 1, np.unique(np.geomspace(1, len(steps), 4).astype(int))[:-1])
            if known[:, each].any()
        ]
        own = [max(np.nanquantile(sizes[:, each], share), 1e-3) for each in stretches]
        by_step = np.interp(np.log(steps), [np.log(each + 1).mean() for each in stretches], np.log(own))
        widening = REFITTED * np.exp(trust * (trust * by_step + (1 - trust) * np.log(overall)))
        widening = widening.clip(max=MOST_WIDENED)
        ratio = np.nanquantile(sizes / np.exp(by_step), 0.95) if independent >= 4 * PRIOR_WINDOWS else 1.8
        degrees = DEGREES[np.abs(stdtrit(DEGREES, 0.975) / stdtrit(DEGREES, 0.9) - ratio).argmin()]
        scores = np.nan_to_num(ndtri(stdtr(degrees, errors / widening * stdtrit(degrees, 0.9)).clip(1e-4, 1 - 1e-4)))
        products = trust * scores.T @ scores / max(np.square(scores).sum(axis=0).mean(), 1e-9) + (1 - trust) * prior
        return cls(widening, float(degrees), products / np.sqrt(np.outer(*[np.diag(products)] * 2)))


@dataclass(frozen=True)
class Spreads:
    """Medians and their distances to the 10% and 90% quantiles, on the series' scales, shaped (windows, steps)."""

    scale: Scale
    middle: np.ndarray
    down: np.ndarray
    up: np.ndarray
    knee: np.ndarray
    """Above it the scale goes straight on: a logarithmic one would raise a wide band to any power."""

    @classmethod
    def of(cls, quantiles: np.ndarray, windows: Windows) -> Self:
        scale, ordered = windows.scale, np.sort(quantiles).transpose(2, 0, 1)
        knee = KNEE * np.maximum(np.abs(windows.raw).max(axis=1, keepdims=True), ordered[1])
        low, middle, high = (scale.forward(each, knee) for each in ordered)
        least = np.maximum((high - low) / 10, windows.least_spread / 100)
        return cls(scale, middle, np.maximum(middle - low, least), np.maximum(high - middle, least), knee)

    def errors(self, values: np.ndarray) -> np.ndarray:
        """Return how far values lie from the medians: -1 at the 10% quantile and 1 at the 90% one."""
        away = self.scale.forward(values, self.knee) - self.middle
        return away / np.where(away > 0, self.up, self.down)


@dataclass(frozen=True)
class Distribution:
    """On either side of the median, Student's t. Values keep to the history's limits, and are whole if its are."""

    windows: Windows
    spreads: Spreads
    calibration: Calibration

    @cached_property
    def _precedents(self) -> Precedents:
        return Precedents(self.windows)

    @property
    def _unit(self) -> np.ndarray:
        widening = self.calibration.widening
        return widening[self.windows.steps.clip(max=len(widening)) - 1] / stdtrit(self.calibration.degrees, 0.9)

    def quantile(self, level: float) -> np.ndarray:
        """Return a quantile in the target's units, shaped (windows, steps)."""
        spreads, away = self.spreads, stdtrit(self.calibration.degrees, level) * (level != 0.5)
        scaled = spreads.middle + away * self._unit * (spreads.up if away > 0 else spreads.down)
        values = spreads.scale.back(scaled, spreads.knee)
        if level > LEVELS[-1]:
            values = np.maximum(values, self._precedents.quantile(level))
        history = self.windows.history
        return (values.round() if history.whole else values).clip(*history.limits) + 0.0

    def chances(self, threshold: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the chances of a value over the threshold at each step, and by then, shaped (windows, steps)."""
        rare = self._out_of_the_blue(threshold)
        each = np.maximum(self._above(threshold), np.maximum(rare, self._precedents.above(threshold)))
        least = np.maximum(1 - np.cumprod(1 - rare, axis=1), self._precedents.above_by_then(threshold))
        by_then = np.maximum(self._by_then(each), least)
        return each, by_then.clip(np.maximum.accumulate(each, axis=1), np.cumsum(each, axis=1).clip(max=1))

    def _out_of_the_blue(self, threshold: float) -> np.ndarray:
        """Return the least chance for rare counts, whose t has next to no spread although cases do come.

        A quiet time of the season lowers it. A busy one does not raise it, as it may be last year's one outbreak.
        """
        windows = self.windows
        rare = windows.rare_counts[:, None]
        ago, season = np.arange(rare.shape[2])[::-1], windows.history.problem.season
        counted = np.isfinite(rare) & windows.comparable(ago)
        least = _share_above(rare, counted, threshold)
        if 1 < season <= len(ago):
            in_season = alike_in_season(windows.steps[..., None] + ago, season, NEAR)
            least = np.minimum(least, _share_above(rare, counted & in_season, threshold))
        return np.broadcast_to(least * (threshold < windows.history.limits[1]), windows.steps.shape)

    def _above(self, threshold: float) -> np.ndarray:
        (low, high), whole = self.windows.history.limits, self.windows.history.whole
        if not low <= threshold < high:
            return np.full(self.windows.steps.shape, float(threshold < low))
        edge = self._precedents.edge(np.floor(threshold) + 0.5 if whole else threshold, self.quantile(LEVELS[0]))
        return stdtr(self.calibration.degrees, -self.spreads.errors(edge) / self._unit)

    def _by_then(self, chances: np.ndarray) -> np.ndarray:
        """Turn the chances at each step into those at that step or an earlier one, by a Gaussian copula."""
        count = chances.shape[1]
        spectrum, axes = np.linalg.eigh(self.calibration.correlation[:count, :count])
        paths = np.random.default_rng(0).standard_normal((PATHS, count)) @ (axes * np.sqrt(spectrum.clip(0))).T
        edges, found = -ndtri(chances), np.empty(chances.shape)
        for block in blocks(len(chances), PATHS * count // 8):
            found[block] = np.logical_or.accumulate(paths > edges[block, None, :], axis=2).mean(axis=1)
        return found


def _share_above(counts: np.ndarray, counted: np.ndarray, threshold: float) -> np.ndarray:
    """Return how often the counts along the last axis passed the threshold, or would as a Poisson process."""
    periods = counted.sum(axis=-1)
    rate = (np.where(counted, counts, 0).sum(axis=-1) + 0.5) / (periods + 1)
    passed = (counted & (counts > threshold)).sum(axis=-1) / (periods + 1)
    return np.maximum(passed, pdtrc(max(np.floor(threshold), 0), rate)) * (periods > 0)
