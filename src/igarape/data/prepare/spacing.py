"""How the rows of a series are spaced in time, which training settles and `predict` keeps to."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from igarape.core.durations import Duration
from igarape.data.prepare.gaps import Gaps, gaps_within

MOMENT, DATE = "datetime64[us]", "datetime64[D]"
MINUTE = np.timedelta64(1, "m")
DAY, WEEK = 1440, 10080
"""In minutes."""
UNEVENNESS = 0.12
"""How much evenly spaced rows may differ in their spacing, as months do."""
_MONTH = 365.25 / 12 * DAY
_MONDAY_TO_FRIDAY = "1111100"
_LONGEST_HOLIDAY = 3
"""In business days. A longer absence is a gap."""
_MOST_HOLIDAYS = 0.12
"""As a share of the business days. Where more are absent, they are gaps."""


def year_starts(years: pd.Series) -> np.ndarray:
    """Return 1 January of each year, as `datetime64[Y]`. It is missing where the year is."""
    return (years.to_numpy("float64") - 1970).astype("datetime64[Y]")


def whole_months(moments: np.ndarray) -> np.ndarray:
    """Return the minutes since 1970 on a clock with months of one length, where any day stands for its month."""
    return moments.astype("datetime64[M]").astype("int64") * _MONTH


@dataclass(frozen=True)
class Spacing:
    minutes: float | None = None
    """The usual time between a series' rows; None when no series has two."""
    month_ends: bool = False
    """Whether the rows are stamped on their month's last day."""
    even: bool = False
    """Whether most rows follow the one before at the usual spacing."""
    weekly: bool = False
    """Whether the rows are whole weeks apart."""
    weekmask: str | None = None
    """For business days, the weekdays that have rows, from Monday: '1111100'."""
    holidays: bool = False
    """Whether a few business days have no row in any series."""
    yearly_holidays: tuple[str, ...] = ()
    """Those that come on the same date every year, as '12-25'."""

    @property
    def monthly(self) -> bool:
        """Whether the rows are evenly spaced by whole months, quarters or years."""
        return bool(self.even and not self.weekly and self.minutes and Duration.near(self.minutes).months)

    @classmethod
    def of(cls, times: np.ndarray, series: np.ndarray, *, business_days: bool = True) -> Self:
        """Measure rows that are sorted by series and then by time."""
        return cls.of_gaps(np.unique(times), gaps_of(times, series), business_days=business_days)

    @classmethod
    def of_gaps(cls, distinct: np.ndarray, gaps: Gaps, *, business_days: bool = True) -> Self:
        """Measure rows that stand at these sorted times, with these gaps within their series."""
        spacing = cls(month_ends=bool(pd.DatetimeIndex(distinct).is_month_end.all()))
        if not gaps:
            return spacing
        commonest = gaps.sizes[gaps.counts.argmax()]
        usual = gaps.near(commonest, UNEVENNESS)
        spacing = replace(spacing, minutes=usual.mean(usual.sizes), even=len(usual) / len(gaps) >= 0.7)
        if commonest in (WEEK, 2 * WEEK, 4 * WEEK):
            on_one_weekday = np.bincount(pd.DatetimeIndex(distinct).day_of_week).max() >= 0.9 * len(distinct)
            return replace(spacing, weekly=bool(on_one_weekday or (gaps.sizes % WEEK == 0).all()))
        days = np.unique(distinct.astype(DATE))
        if not business_days or commonest > DAY * (1 + UNEVENNESS) or not (weekmask := _weekmask(days)):
            return spacing
        holidays = _holidays(days, weekmask)
        return replace(
            spacing, weekmask=weekmask, holidays=bool(len(holidays)), yearly_holidays=_yearly(holidays, days)
        )


def gaps_of(times: np.ndarray, series: np.ndarray) -> Gaps:
    """Count the gaps of rows that are sorted by series and then by time."""
    return Gaps.of(gaps_within(np.diff(times) / MINUTE, series))


def _weekmask(days: np.ndarray) -> str | None:
    """Return the weekdays that have rows, if the one to three others have next to none."""
    counts = np.bincount(pd.DatetimeIndex(days).day_of_week, minlength=7)
    worked = counts >= counts.max() / 2
    weekmask = "".join(map(str, worked.astype(int)))
    weeks_needed = 2 if weekmask == _MONDAY_TO_FRIDAY else 4
    plain = counts[worked].min() >= weeks_needed and (counts[~worked] <= 0.05 * counts.max()).all()
    return weekmask if plain and 4 <= worked.sum() < 7 else None


def _holidays(days: np.ndarray, weekmask: str) -> np.ndarray:
    """Return the business days that these sorted days skip, a few at a time."""
    every = np.arange(days[0], days[-1] + 1)
    every = every[np.is_busday(every, weekmask)]
    present = np.isin(every, days)
    absence = np.cumsum(present)[~present]
    holidays = every[~present][np.bincount(absence)[absence] <= _LONGEST_HOLIDAY]
    return holidays if len(holidays) <= max(_LONGEST_HOLIDAY, _MOST_HOLIDAYS * len(days)) else holidays[:0]


def _yearly(holidays: np.ndarray, days: np.ndarray) -> tuple[str, ...]:
    dates = pd.DatetimeIndex(holidays).strftime("%m-%d")
    return tuple(dates[dates.duplicated()].difference(pd.DatetimeIndex(days).strftime("%m-%d")))


class Calendar:
    """Arithmetic on moments, for a table whose rows stand at these times and are spaced so."""

    def __init__(self, spacing: Spacing, times: np.ndarray) -> None:
        self.spacing, self.holidays = spacing, np.empty(0, DATE)
        """The days within the table that are taken for holidays."""
        self._business_days = self._weekday = None
        if spacing.weekly and round((spacing.minutes or 0) / WEEK) == 1:
            counts = np.bincount(pd.DatetimeIndex(times).day_of_week, minlength=7)
            self._weekday = np.arange(7) == counts.argmax() if counts.max() >= 0.9 * len(times) else None
        if spacing.weekmask and len(days := np.unique(times.astype(DATE))):
            if spacing.holidays:
                self.holidays = _holidays(days, spacing.weekmask)
            around = np.concatenate([days[0] - np.arange(1, 367), days[-1] + np.arange(1, 367)])
            expected = around[pd.DatetimeIndex(around).strftime("%m-%d").isin(spacing.yearly_holidays)]
            self._business_days = np.busdaycalendar(spacing.weekmask, np.concatenate([self.holidays, expected]))

    def weeks_for(self, span: Duration) -> Duration | None:
        """For weekly rows, return the whole weeks that stand for a span of months or years."""
        if not (self.spacing.weekly and self.spacing.minutes and span.months):
            return None
        step = round(self.spacing.minutes / WEEK)
        return Duration(round(span.months * _MONTH / WEEK / step) * step, "week")

    def shift(self, moments: np.ndarray, span: Duration, direction: int, *, onto_rows: bool = True) -> np.ndarray:
        """Move moments later (+1) or earlier (-1).

        Under a week, days are business days where the rows are. A longer span that ends on a day off goes on to the
        next business day in its direction, unless `onto_rows` is false.
        """
        if self._business_days is not None and span.unit == "day" and span.count < 7:
            return self._offset(moments, direction * span.count, forward=direction < 0)
        moved = _shifted(moments, self.weeks_for(span) or span, direction, self.spacing.month_ends)
        if self._business_days is None or not onto_rows or span.unit in ("minute", "hour"):
            return moved
        return self._offset(moved, 0, forward=direction > 0)

    def _offset(self, moments: np.ndarray, count: int, forward: bool) -> np.ndarray:
        days = moments.astype(DATE)
        moved = np.busday_offset(days, count, "forward" if forward else "backward", busdaycal=self._business_days)
        return moments + (moved - days)

    def elapsed(self, moments: np.ndarray) -> np.ndarray:
        """Return the minutes since 1970 on a clock that stands still on days off."""
        if self._business_days is None:
            return (moments - np.datetime64(0, "us")) / MINUTE
        days = moments.astype(DATE)
        # From a fixed earlier day, since numpy counts a backward stretch from its other end.
        origin, cal = np.datetime64("0001-01-01"), self._business_days
        whole = np.busday_count(origin, days, busdaycal=cal) - np.busday_count(origin, "1970-01-01", busdaycal=cal)
        if (self.spacing.minutes or DAY) > DAY * (1 - UNEVENNESS):
            return whole * float(DAY)
        return whole * DAY + (moments - days) / MINUTE * np.is_busday(days, busdaycal=cal)

    def readings_between(self, starts: np.ndarray, ends: np.ndarray, *, with_end: bool = False) -> np.ndarray:
        """Return how many rows each stretch should have. It holds its start or, `with_end`, its end instead."""
        step = self.spacing.minutes or np.nan
        if self._weekday is not None and not with_end:  # A month has four or five.
            return np.busday_count(starts.astype(DATE), ends.astype(DATE), self._weekday).clip(1)
        if with_end and self._business_days is not None:
            starts, ends = (edges + round(step) * MINUTE for edges in (starts, ends))
        return np.maximum(np.round((self.elapsed(ends) - self.elapsed(starts)) / step), 1)


def _shifted(moments: np.ndarray, span: Duration, direction: int, month_ends: bool) -> np.ndarray:
    """With `month_ends`, a month's last day goes to another's last day."""
    if not span.months:
        return moments + direction * span.minutes * MINUTE
    dates = pd.DatetimeIndex(moments)
    moved = dates + pd.DateOffset(months=direction * span.months)
    if month_ends:
        moved = moved.where(~dates.is_month_end, moved + pd.offsets.MonthEnd(0))
    return moved.to_numpy(MOMENT)
