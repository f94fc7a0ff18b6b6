"""Telling whether a series' first and last periods are whole. All times are minutes on one clock."""

from dataclasses import dataclass
from math import log
from typing import Self

import numpy as np

from igarape.data.prepare.spacing import UNEVENNESS, gaps_within

_CHANCE = 0.001
"""How often events that come at random may lose a whole period."""
_NEARBY = 100
"""The gaps beside an edge that tell how often events come there."""
_SLIGHT = 0.05
"""The share of a period that uneven rows may leave uncovered, beyond what is usual."""
_MEAN_MONTH = 0.98
"""As a share of the longest month, which a tick may be."""


@dataclass(frozen=True)
class Rows:
    """Rows sorted by series and then by time, with the start and the end of each one's period."""

    times: np.ndarray
    series: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @property
    def firsts(self) -> np.ndarray:
        return np.diff(self.series, prepend=-1) != 0

    @property
    def lasts(self) -> np.ndarray:
        return np.diff(self.series, append=-1) != 0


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
    def of(cls, rows: Rows) -> Self:
        gaps = gaps_within(rows.times, rows.series)
        if not len(gaps):
            return cls(float((rows.ends - rows.starts).max()), 0, 0, 0)
        usual = gaps[np.abs(gaps / np.median(gaps) - 1) < UNEVENNESS]
        tick = float(usual.max() if len(usual) > len(gaps) / 2 else gaps.min())
        opens = rows.firsts | (np.diff(rows.starts, prepend=np.nan) != 0)
        closes = np.roll(opens, -1)
        early, late = _nearby(gaps, rows)
        opening = _usual((rows.times - rows.starts)[opens & ~rows.firsts], early, tick)
        closing = _usual((rows.ends - rows.times)[closes & ~rows.lasts], late, tick)
        return cls(tick, opening, closing, _by_chance(late, tick))

    def unfinished(self, rows: Rows, *, leeway: float, trained: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return which rows begin their series too late in a period, and which end it too early.

        `leeway` is time that may be absent in any case. `trained` says that these are not the rows that were measured.
        """
        nearby = _nearby(gaps_within(rows.times, rows.series), rows)
        early, late = (max(_by_chance(some, self.tick), self.by_chance * trained, leeway) for some in nearby)
        slight = _SLIGHT * (rows.ends - rows.starts)
        before, after = rows.times - rows.starts, rows.ends - rows.times
        # A row on a period's start is in it and one on its end is not, so only at the start is one tick too long.
        begins_late = (before >= _MEAN_MONTH * self.tick + early) & (before > self.opening + slight * (early > 0))
        ends_early = (after > self.tick + late) & (after > self.closing + slight * (late > 0))
        return rows.firsts & begins_late, rows.lasts & ends_early


def _nearby(gaps: np.ndarray, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Return the gaps that speak for the start and for the end. Several series pool all of theirs."""
    return (gaps, gaps) if rows.series.any() else (gaps[:_NEARBY], gaps[-_NEARBY:])


def _usual(silences: np.ndarray, gaps: np.ndarray, tick: float) -> float:
    """Return what nine in ten of the other periods' silences stay within, or more for events that come in bursts.

    Bursts show both as silences that vary and as long gaps nearby. Nights show only as gaps, and seasons as silences.
    """
    if not len(silences):
        return 0.0
    half, most = np.quantile(silences, [0.5, 0.9], method="higher")
    by_silences = most + (most - half) * log(_CHANCE / 0.1) / log(0.1 / 0.5)
    mean_wait = (gaps * np.maximum(gaps - tick, 0)).sum() / (2 * gaps.sum())
    return float(max(most, min(by_silences, -log(_CHANCE) * mean_wait)))


def _by_chance(gaps: np.ndarray, tick: float) -> float:
    """Return the longest run of empty ticks that chance explains, in minutes, taking its length as geometric."""
    ticks = np.maximum(np.round(gaps / tick), 1)
    if len(ticks) >= _NEARBY / 2:  # One outage says nothing of how often rows come.
        ticks = np.minimum(ticks, 10 * np.quantile(ticks, 0.95))
    empty = 1 - 1 / ticks.mean() if len(ticks) else 0
    return float(tick * (log(_CHANCE) // log(empty))) if empty > 0 else 0.0
