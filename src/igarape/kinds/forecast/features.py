"""What the models that learn from all series at once are told of a window.

They learn how outcomes depart from the smoothed forecasts, in units of the window's own spread, so that series of any
size teach the same thing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Self

import numpy as np

if TYPE_CHECKING:
    from igarape.kinds.forecast.windows import Windows

SPANS = (1, 2, 3, 6, 12, 24, 48, 96, 365, 3000)
"""The numbers of latest periods whose means are features."""
PAST_LAGS = 16
LARGEST = 15.0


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

    def adjusted(self, learnt: np.ndarray) -> np.ndarray:
        """Return the adjusted values of quantiles as they are learnt, shaped (windows, steps, levels)."""
        return self.anchor[..., None] + self.spread[..., None] * learnt


@dataclass(frozen=True)
class Examples:
    """Windows' steps with their outcomes, one to a row."""

    steps: np.ndarray
    moves: np.ndarray
    states: np.ndarray
    outcomes: np.ndarray
    targets: np.ndarray
    """The outcome's column in the panel."""
    independent: float
    """About how many of the rows could be chosen without overlapping."""

    @classmethod
    def of(cls, windows: "Windows") -> Self:
        parts: list[Sequence[np.ndarray]] = []
        for block in windows.in_blocks():
            made = block.features
            outcomes = (block.scale.forward(block.actual) - block.effects - made.anchor) / made.spread
            kept = np.isfinite(outcomes)
            parts.append([each[kept] for each in (made.steps, made.moves, made.states, outcomes, block.targets)])
        steps, moves, states, outcomes, targets = map(np.concatenate, zip(*parts, strict=True))
        horizon = windows.history.problem.horizon
        stretches = np.unique(windows.series * windows.history.panel.length + windows.ends // horizon)
        return cls(steps, moves, states, outcomes, targets, len(stretches))

    def until(self, column: int) -> Self:
        """Return those whose outcome was known by then."""
        kept = self.targets <= column
        arrays = [getattr(self, field.name)[kept] for field in fields(self)[:-1]]
        return type(self)(*arrays, self.independent * kept.mean() if len(kept) else 0)


def features_of(windows: "Windows") -> Features:
    problem, steps, solid = windows.history.problem, windows.steps, windows.solid
    (quick, slow, fixed), (smoothed, smoothed_spread), (theta, theta_spread) = (
        windows.deseasonalised,
        windows.smoothed,
        windows.theta,
    )
    anchor = (smoothed + theta) / 2
    spread = np.maximum((smoothed_spread + theta_spread) / 2, windows.least_spread)
    values, width = slow.values, slow.values.shape[1]
    sums, counts = (np.cumsum(each[:, ::-1], axis=1) for each in (values * solid, solid))
    spans = [min(span, width) - 1 for span in SPANS]
    guesses = [smoothed, *((sums[:, [span]] / counts[:, [span]]) + slow.ahead for span in spans)]
    usual = (fixed.values * solid).sum(axis=1, keepdims=True) / counts[:, -1:]
    guesses += [quick.values[:, -1:] + quick.ahead, fixed.values[:, -1:] + fixed.ahead, usual + fixed.ahead]
    states = [np.log(steps), np.log(counts[:, -1:]), np.log((smoothed_spread + windows.least_spread) / spread)]
    for length in problem.seasons:
        for cycle in (0, 1):
            then = (steps - 1) % length + width - (cycle + 1) * length
            value = np.take_along_axis(values, then.clip(0), axis=1)
            start = np.take_along_axis(values, (then - steps).clip(0), axis=1)
            there = np.take_along_axis(solid, (then - steps).clip(0), axis=1) & (then >= steps)
            guesses.append(np.where(there, value + slow.ahead, anchor))
            guesses.append(np.where(there, anchor + value - start, anchor))
        place = (windows.history.panel.start + windows.targets) % length
        turns = [np.sin(2 * np.pi * place / length), np.cos(2 * np.pi * place / length)]
        states += [place, *turns]
        states.append(_volatility_then(values, solid, steps, length))
    if problem.seasons:
        # How long a departure lasts may depend on the time of the longest season.
        guesses += [
            anchor + (guess - anchor) * turn / 2
            for guess in (guesses[1], guesses[4], usual + fixed.ahead)
            for turn in turns
        ]
    adjusted_now = windows.history.adjusted[windows.series, windows.ends][:, None]
    seasonal_move = slow.ahead - (adjusted_now - values[:, -1:])
    guesses += [anchor + seasonal_move, anchor + windows.effects]
    changes, pairs = np.abs(np.diff(values[:, -200:], axis=1)), (solid[:, 1:] & solid[:, :-1])[:, -199:]
    for span in (4, 16, 200):
        mean = (changes * pairs)[:, -span:].sum(axis=1) / pairs[:, -span:].sum(axis=1).clip(1)
        states.append(np.log((mean[:, None] + windows.least_spread) / spread))
    deviation = np.sqrt((np.square(values - sums[:, -1:] / counts[:, -1:]) * solid).sum(axis=1) / counts[:, -1])
    states += [np.log((deviation[:, None] + windows.least_spread) / spread), slow.ahead / spread]
    states.append(np.arcsinh((anchor + windows.effects) / spread))
    moves = [(guess - anchor) / spread for guess in guesses] + _past_moves(windows)
    return Features(anchor, spread, steps, _stacked(moves, steps).clip(-LARGEST, LARGEST), _stacked(states, steps))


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


def _past_moves(windows: "Windows") -> list[np.ndarray]:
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
