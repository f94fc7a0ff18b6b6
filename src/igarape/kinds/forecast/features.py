"""What the models that learn from all series at once are told of a window.

They learn how outcomes depart from the smoothed forecasts, in units of the window's own spread, so that series of any
size teach the same thing. Stored models rely on these columns and their order, so a change here needs a new format.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from igarape.kinds.forecast.gaps import deviation_of, mean_of
from igarape.kinds.forecast.lags import lags, level_and_range
from igarape.kinds.forecast.windows import Windows

SPANS = (1, 2, 3, 6, 12, 24, 48, 96, 365, 3000)
"""The numbers of latest periods whose means are features."""
PAST_LAGS = 16
FURTHEST_LEARNT = 20
"""In spreads. After a flat stretch an outcome may lie millions away, which would be learnt in proportion."""
LINEAR = 2.0
"""Moves count in full up to about this size, and less beyond it, so that a record is not answered in proportion."""


@dataclass(frozen=True)
class Features:
    """Each array begins with the axes (windows, steps)."""

    anchor: np.ndarray
    spread: np.ndarray
    """Outcomes are learnt as (adjusted value - anchor) / spread."""
    steps: np.ndarray
    moves: np.ndarray
    """Other guesses at the outcome, learnt in the same way, along the last axis."""
    states: np.ndarray
    """What else describes the window and the step, along the last axis."""
    lags: np.ndarray
    """The values themselves and the calendar, along the last axis."""
    level: np.ndarray
    unit: np.ndarray
    """`lags` are measured from this level in this unit, both given as outcomes are learnt."""

    def in_units(self, learnt: np.ndarray, windows: Windows) -> np.ndarray:
        """Return in the target's units quantiles as they are learnt, shaped (windows, steps, levels).

        Above both the record and the smoothed forecast, the scale is linear. On a logarithmic one, what was learnt in
        one boom would multiply every series.
        """
        adjusted = self.anchor[..., None] + self.spread[..., None] * learnt
        known = np.maximum(windows.adjusted.max(axis=1, keepdims=True), self.anchor)[..., None]
        return windows.in_units(np.minimum(adjusted, known) + windows.scale.forward((adjusted - known).clip(0)))


@dataclass(frozen=True)
class Examples:
    """Windows' steps with their outcomes, one to a row."""

    steps: np.ndarray
    moves: np.ndarray
    states: np.ndarray
    lags: np.ndarray
    level: np.ndarray
    unit: np.ndarray
    outcomes: np.ndarray
    targets: np.ndarray
    """The outcome's column in the panel."""
    independent: float
    """About how many of the rows could be chosen without overlapping."""

    @classmethod
    def of(cls, windows: Windows) -> Self:
        parts: list[Sequence[np.ndarray]] = []
        for block in windows.in_blocks():
            made = features_of(block)
            outcomes = (block.scale.forward(block.actual) - block.effects - made.anchor) / made.spread
            kept, outcomes = np.isfinite(outcomes), outcomes.clip(-FURTHEST_LEARNT, FURTHEST_LEARNT)
            told = (made.steps, made.moves, made.states, made.lags, made.level, made.unit)
            parts.append([each[kept] for each in (*told, outcomes, block.targets)])
        steps, moves, states, earlier, level, unit, outcomes, targets = map(np.concatenate, zip(*parts, strict=True))
        horizon = windows.history.problem.horizon
        stretches = np.unique(windows.series * windows.history.panel.length + windows.ends // horizon)
        return cls(steps, moves, states, earlier, level, unit, outcomes, targets, len(stretches))

    def until(self, column: int) -> Self:
        """Return those whose outcome was known by then."""
        kept = self.targets <= column
        arrays = {field.name: getattr(self, field.name)[kept] for field in fields(self)[:-1]}
        return replace(self, **arrays, independent=self.independent * kept.mean() if len(kept) else 0)


_MADE: WeakKeyDictionary[Windows, Features] = WeakKeyDictionary()


def features_of(windows: Windows) -> Features:
    """They are computed once for all the models that are shown these windows."""
    if windows not in _MADE:
        _MADE[windows] = _features(windows)
    return _MADE[windows]


def _features(windows: Windows) -> Features:
    (smoothed, smoothed_spread), (theta, theta_spread) = windows.smoothed, windows.theta
    anchor = (smoothed + theta) / 2
    spread = np.maximum((smoothed_spread + theta_spread) / 2, windows.least_spread)
    past = _past_moves(windows)
    moves = [(guess - anchor) / spread for guess in (smoothed, *_guesses(windows, anchor))] + past
    sizes = [np.log((size + windows.least_spread) / spread) for size in (smoothed_spread, *_restlessness(windows))]
    states = [*sizes, *_standing(windows, anchor), *_calendar(windows)]
    states += [windows.deseasonalised[1].ahead / spread, np.arcsinh((anchor + windows.effects) / spread)]
    steps, (level, straying) = windows.steps, level_and_range(windows)
    unit = spread + 0.3 * straying
    places = [_place(windows, length) for length in windows.history.problem.seasons]
    return Features(
        anchor,
        spread,
        steps,
        LINEAR * np.arcsinh(_stacked(moves, steps) / LINEAR),
        _stacked(states, steps),
        _stacked([*(each / unit for each in lags(windows, level)), *past, *places, steps], steps),
        (level - anchor) / spread,
        unit / spread,
    )


def _guesses(windows: Windows, anchor: np.ndarray) -> list[np.ndarray]:
    """Return other forecasts: the latest means, earlier seasons' values and changes, and more of each effect."""
    (quick, slow, fixed), steps, solid = windows.deseasonalised, windows.steps, windows.solid
    values, width, seasons = slow.values + windows.rebasing, slow.values.shape[1], windows.history.problem.seasons
    means = [mean_of(values[:, -span:], solid[:, -span:]) + slow.ahead for span in SPANS]
    usual = mean_of(fixed.values + windows.rebasing, solid) + fixed.ahead
    guesses = [*means, usual, quick.values[:, -1:] + quick.ahead, fixed.values[:, -1:] + fixed.ahead]
    for length, cycles in product(seasons, (1, 2)):
        then = (steps - 1) % length + width - cycles * length
        value, start = (np.take_along_axis(values, each.clip(0), axis=1) for each in (then, then - steps))
        there = np.take_along_axis(solid, (then - steps).clip(0), axis=1) & (then >= steps)
        guesses += [np.where(there, value + slow.ahead, anchor), np.where(there, anchor + value - start, anchor)]
    # How long a departure lasts may depend on the time of the longest season.
    for guess, turn in product((means[0], means[3], usual), _turns(windows, seasons[-1]) if seasons else ()):
        guesses.append(anchor + (guess - anchor) * turn / 2)
    seasonal_move = slow.ahead - (windows.adjusted[:, -1:] - values[:, -1:])
    return [*guesses, anchor + seasonal_move, anchor + windows.effects]


def _restlessness(windows: Windows) -> list[np.ndarray]:
    """Return the mean size of the latest changes, over three spans, and how far the values range."""
    values, solid = windows.deseasonalised[1].values, windows.solid
    changes, pairs = np.abs(np.diff(values[:, -201:], axis=1)), (solid[:, 1:] & solid[:, :-1])[:, -200:]
    return [*(mean_of(changes[:, -span:], pairs[:, -span:]) for span in (4, 16, 200)), deviation_of(values, solid)]


def _standing(windows: Windows, anchor: np.ndarray) -> list[np.ndarray]:
    """Return how high the series stands, and is headed, within its own range; then the window's size."""
    solid = windows.solid
    values, fixed = (each + windows.rebasing for each in (windows.adjusted, windows.deseasonalised[2].values))
    now, middle, extent = values[:, -1:], mean_of(values, solid), deviation_of(values, solid) + windows.least_spread
    heights = (now - middle, anchor - middle, anchor - now, fixed[:, -1:] - mean_of(fixed, solid))
    return [
        *((each / extent).clip(-5, 5) for each in heights),
        np.log(windows.steps),
        np.log(solid.sum(axis=1))[:, None],
    ]


def _calendar(windows: Windows) -> list[np.ndarray]:
    values, columns = windows.deseasonalised[1].values, []
    for length in windows.history.problem.seasons:
        volatility = _volatility_then(values, windows.solid, windows.steps, length)
        columns += [_place(windows, length), *_turns(windows, length), volatility]
    return columns


def _place(windows: Windows, length: int) -> np.ndarray:
    return (windows.history.panel.start + windows.targets) % length


def _turns(windows: Windows, length: int) -> list[np.ndarray]:
    angle = 2 * np.pi * (windows.history.panel.start + windows.targets) / length
    return [np.sin(angle), np.cos(angle)]


def _volatility_then(values: np.ndarray, solid: np.ndarray, steps: np.ndarray, length: int) -> np.ndarray:
    """Return how much the series has changed at each step's place in the season, beside how much it does in all."""
    cycles = (values.shape[1] - 1) // length
    if not cycles:
        return np.zeros(steps.shape)
    stretch = slice(-cycles * length, None)
    changes = (np.abs(np.diff(values, axis=1)) * (solid[:, 1:] & solid[:, :-1]))[:, stretch]
    by_place = changes.reshape(len(values), cycles, length).sum(axis=1)
    running = np.cumsum(np.tile(by_place / by_place.mean(axis=1, keepdims=True).clip(1e-300), 2), axis=1)
    span, place = max(length // 12, 1), (steps - 1) % length + length
    return (np.take_along_axis(running, place, axis=1) - np.take_along_axis(running, place - span, axis=1)) / span


def _past_moves(windows: Windows) -> list[np.ndarray]:
    """For each `past` column, its latest values and means, less its mean over a longer time."""
    moves = []
    for column in range(windows.history.panel.past.shape[2]):
        latest = windows.cut(windows.history.past[..., column], 4 * PAST_LAGS)[:, ::-1]
        latest = latest - latest.mean(axis=1, keepdims=True)
        moves += [latest[:, [lag]] for lag in range(4)]
        moves += [latest[:, start : 2 * start].mean(axis=1, keepdims=True) for start in (4, 8, PAST_LAGS)]
    return moves


def _stacked(columns: Sequence[np.ndarray], steps: np.ndarray) -> np.ndarray:
    return np.stack([np.broadcast_to(column, steps.shape) for column in columns], axis=-1, dtype=np.float32)
