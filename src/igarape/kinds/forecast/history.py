"""A panel made ready for the models, from nothing but what it holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from igarape.kinds.forecast.effects import effects
from igarape.kinds.forecast.gaps import carried_forward, interpolated, latest_seen, next_seen
from igarape.kinds.forecast.holiday_dates import holiday_columns
from igarape.kinds.forecast.panel import Layout, Panel
from igarape.kinds.forecast.periods import YEAR
from igarape.kinds.forecast.readings import conceivable, leaps, recurring, unusual
from igarape.kinds.forecast.scales import Scale
from igarape.kinds.forecast.seasons import shocks
from igarape.ml.limits import possible_values
from igarape.storage.codec import stored

SHORT_GAP = 2
"""So many missing periods in a row are bridged by a line. Longer gaps teach nothing."""
CYCLES_SEEN, FEWEST_SEEN, MOST_SEEN = 8, 400, 3000
"""A forecast looks back over so many of the longest season, within these bounds in periods."""


@stored("forecast-problem")
@dataclass(frozen=True)
class Problem:
    """What is forecast. `horizon` and `seasons`, the shortest first, are in periods."""

    layout: Layout
    horizon: int
    seasons: tuple[int, ...] = ()
    holidays: str | None = None
    checked_range: tuple[float, float] = (-np.inf, np.inf)

    @property
    def season(self) -> int:
        return self.seasons[0] if self.seasons else 1

    @property
    def context(self) -> int:
        longest = max(self.seasons, default=1)
        return 1 + max(min(max(CYCLES_SEEN * longest, FEWEST_SEEN, 4 * self.horizon), MOST_SEEN), 2 * longest)

    @property
    def patience(self) -> int:
        """After so many periods with no value, a series has stopped."""
        return max(2 * self.horizon, 4)


@dataclass(frozen=True)
class History:
    """Arrays are shaped (series, periods), as the panel's values are."""

    problem: Problem
    panel: Panel

    @cached_property
    def impossible(self) -> np.ndarray:
        """Which readings are left out: those beyond the checks, and the leaps that nothing known explains."""
        (low, high), values = self.problem.checked_range, self.panel.values
        outside = (values < low) | (values > high)
        if not (found := leaps(np.where(outside, np.nan, values))).any():
            return outside
        periods = self.problem.layout.periods
        years = np.isfinite(values).sum(axis=1) * periods.minutes / YEAR
        explained = recurring(found, periods.moments(self.panel.start + np.arange(self.panel.length)), years)
        causes = np.zeros(values.shape, bool)
        if self.problem.holidays and not periods.step.months:
            causes |= self._holidays[: self.panel.length].any(axis=1)
        if self.problem.layout.known:
            causes |= unusual(self._known[:, : self.panel.length])
        explained |= causes & conceivable(values, values - found)
        return outside | ((found != 0) & ~explained)

    @cached_property
    def values(self) -> np.ndarray:
        return np.where(self.impossible, np.nan, self.panel.values)

    @cached_property
    def seen(self) -> np.ndarray:
        return np.isfinite(self.values)

    @cached_property
    def latest(self) -> np.ndarray:
        return latest_seen(self.seen)

    @cached_property
    def solid(self) -> np.ndarray:
        """Which values were seen, or lie in a short gap."""
        following = next_seen(self.seen)
        return (self.latest >= 0) & (following < self.panel.length) & (following - self.latest <= SHORT_GAP + 1)

    @cached_property
    def active(self) -> np.ndarray:
        """The series that have begun and have not stopped."""
        last = self.latest[:, -1]
        return np.flatnonzero((last >= 0) & (last.max() - last <= self.problem.patience))

    @cached_property
    def whole(self) -> bool:
        return bool((self.values[self.seen] % 1 == 0).all())

    @cached_property
    def limits(self) -> tuple[float, float]:
        return possible_values(self.values[self.seen], self.problem.layout.target, self.problem.checked_range)

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.values[:, -self.problem.context :], self.whole)

    @cached_property
    def grain(self) -> np.ndarray:
        """For each series, a change so small as to mean nothing, in the target's units."""
        largest = np.nan_to_num(np.abs(self.values)).max(axis=1)
        return np.maximum(1e-6 * np.where(largest > 0, largest, largest.max() or 1), 0.2 * self.whole)

    @cached_property
    def filled(self) -> np.ndarray:
        return interpolated(self.values)

    @cached_property
    def effects(self) -> np.ndarray | None:
        """On the series' scales, and also for the periods ahead; `None` with no holidays or `known` columns."""
        parts = [self._known] if self.problem.layout.known else []
        if self.problem.holidays:
            parts.append(np.broadcast_to(self._holidays, (len(self.values), *self._holidays.shape)))
        if not parts:
            return None
        columns = np.concatenate(parts, axis=2) if len(parts) > 1 else parts[0]
        return effects(self.scale.forward(self.values), columns, self.problem.season)

    @cached_property
    def adjusted(self) -> np.ndarray:
        """The values on their scales, less the effects, with the gaps filled."""
        scaled = self.scale.forward(self.values)
        return interpolated(scaled if self.effects is None else scaled - self.effects[:, : self.panel.length])

    @cached_property
    def shocks(self) -> np.ndarray:
        """The part of the adjusted values that is due to the shocks so far."""
        return shocks(self.adjusted, self.solid, self.problem.seasons)

    @cached_property
    def past(self) -> np.ndarray:
        """The `past` columns in their own standard deviations, shaped (series, periods, columns)."""
        return self._standardised(self.panel.past)

    @cached_property
    def _known(self) -> np.ndarray:
        known = self.panel.known[:, : self.reach]
        return self._standardised(
            np.pad(known, ((0, 0), (0, self.reach - known.shape[1]), (0, 0)), constant_values=np.nan)
        )

    @cached_property
    def _holidays(self) -> np.ndarray:
        numbers = self.panel.start + np.arange(self.reach)
        return holiday_columns(str(self.problem.holidays), self.problem.layout.periods, numbers)

    @property
    def reach(self) -> int:
        """The panel's length, with room for the horizon and for the days off within it."""
        return self.panel.length + 2 * self.problem.horizon + 10

    def _standardised(self, columns: np.ndarray) -> np.ndarray:
        """A blank takes the value before it or, with none, the mean."""
        series, length, width = columns.shape
        flat = carried_forward(columns.transpose(0, 2, 1).reshape(-1, length))
        so_far = np.ma.masked_invalid(flat[:, : self.panel.length])
        mean, spread = so_far.mean(axis=1).filled(0)[:, None], so_far.std(axis=1).filled(0)[:, None]
        scaled = np.nan_to_num((flat - mean) / np.where(spread > 1e-9 * np.abs(mean), spread, np.inf))
        return scaled.reshape(series, width, length).transpose(0, 2, 1)
