"""Telling whether a series' first and last periods are whole. All times are minutes on one clock."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from math import log
from typing import Self

import numpy as np

from igarape.data.prepare.gaps import Gaps, gaps_within
from igarape.data.prepare.spacing import UNEVENNESS

_CHANCE = 0.001
"""How often events that come at random may lose a whole period."""
_NEARBY = 100
"""The gaps beside an edge that tell how often events come there."""
_SLIGHT = 0.05
"""The share of a period that uneven rows may leave uncovered, beyond what is usual."""
_MEAN_MONTH = 0.98
"""As a share of the longest month, which a tick may be."""


@dataclass(frozen=True)
class Edges:
    """How the rows lie within their periods. Each array has a value for each period of each series."""

    lengths: np.ndarray
    before: np.ndarray
    after: np.ndarray
    """The time from the period's start to its first row, and from its last row to its end."""
    firsts: np.ndarray
    lasts: np.ndarray
    """Which periods begin their series, and which end it."""
    gaps: Gaps
    early: Gaps
    late: Gaps
    """The gaps that speak for the start and for the end. Several series pool all of theirs."""

    @classmethod
    def of(cls, times: np.ndarray, series: np.ndarray, sizes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> Self:
        """The rows are sorted by series and then by time, and fill periods of these `sizes`, `starts` and `ends`."""
        last, gaps = sizes.cumsum() - 1, gaps_within(np.diff(times), series)
        firsts, lasts = np.diff(series[last], prepend=-1) != 0, np.diff(series[last], append=-1) != 0
        counted = Gaps.of(gaps)
        nearby = (counted, counted) if series.any() else (Gaps.of(gaps[:_NEARBY]), Gaps.of(gaps[-_NEARBY:]))
        return cls(ends - starts, times[last + 1 - sizes] - starts, ends - times[last], firsts, lasts, counted, *nearby)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Each part has whole series."""
        if len(parts) == 1:
            return parts[0]
        gaps = sum((part.gaps for part in parts[1:]), parts[0].gaps)
        arrays = {each.name: np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)[:-3]}
        return cls(**arrays, gaps=gaps, early=gaps, late=gaps)


@dataclass(frozen=True)
class Silence:
    """How long a whole period goes without a row at its edges."""

    tick: float
    """The usual gap of evenly spaced rows, or the shortest one between events."""
    opening: float
    """A whole period has its first row within this."""
    closing: float
    """It has its last row within this of its end."""
    by_chance: float
    """What chance may add to a tick, judging by the latest rows."""

    @classmethod
    def of(cls, edges: Edges) -> Self:
        if not (gaps := edges.gaps):
            return cls(float(edges.lengths.max()), 0, 0, 0)
        usual = gaps.near(gaps.quantile(gaps.sizes, 0.5), UNEVENNESS)
        tick = float(usual.sizes[-1] if len(usual) > len(gaps) / 2 else gaps.sizes[0])
        opening = _usual(edges.before[~edges.firsts], edges.early, tick)
        closing = _usual(edges.after[~edges.lasts], edges.late, tick)
        return cls(tick, opening, closing, _by_chance(edges.late, tick))

    def unfinished(self, edges: Edges, *, leeway: float, trained: bool) -> np.ndarray:
        """Return in which periods a series begins too late, or ends too early.

        `leeway` is time that may be absent in any case. `trained` says that these are not the rows that were measured.
        """
        nearby = edges.early, edges.late
        early, late = (max(_by_chance(some, self.tick), self.by_chance * trained, leeway) for some in nearby)
        slight, before, after = _SLIGHT * edges.lengths, edges.before, edges.after
        # A row on a period's start is in it and one on its end is not, so only at the start is one tick too long.
        begins_late = (before >= _MEAN_MONTH * self.tick + early) & (before > self.opening + slight * (early > 0))
        ends_early = (after > self.tick + late) & (after > self.closing + slight * (late > 0))
        return (edges.firsts & begins_late) | (edges.lasts & ends_early)


def _usual(silences: np.ndarray, gaps: Gaps, tick: float) -> float:
    """Return what nine in ten of the other periods' silences stay within, or more for events that come in bursts.

    Bursts show both as silences that vary and as long gaps nearby. Nights show only as gaps, and seasons as silences.
    """
    if not len(silences):
        return 0.0
    half, most = np.quantile(silences, [0.5, 0.9], method="higher")
    by_silences = most + (most - half) * log(_CHANCE / 0.1) / log(0.1 / 0.5)
    mean_wait = gaps.mean(gaps.sizes * np.maximum(gaps.sizes - tick, 0)) / (2 * gaps.mean(gaps.sizes))
    return float(max(most, min(by_silences, -log(_CHANCE) * mean_wait)))


def _by_chance(gaps: Gaps, tick: float) -> float:
    """Return the longest run of empty ticks that chance explains, in minutes, taking its length as geometric."""
    ticks = np.maximum(np.round(gaps.sizes / tick), 1)
    if len(gaps) >= _NEARBY / 2:  # One outage says nothing of how often rows come.
        ticks = np.minimum(ticks, 10 * gaps.quantile(ticks, 0.95))
    empty = 1 - 1 / gaps.mean(ticks) if gaps else 0
    return float(tick * (log(_CHANCE) // log(empty))) if empty > 0 else 0.0
