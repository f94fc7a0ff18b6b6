"""The periods of a series, numbered in a row: hours, business days, weeks, months or years."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from igarape.core.durations import Duration, Unit
from igarape.core.errors import DataError, StudyError
from igarape.core.text import Label, Text, text
from igarape.data.prepare.cells import kind_of
from igarape.data.prepare.clock import week_code_advice
from igarape.data.prepare.spacing import DAY, MINUTE, MOMENT, WEEK, Spacing, year_starts
from igarape.data.prepare.timeline import period_numbers, period_starts
from igarape.data.prepare.weeks import first_day, week_of
from igarape.storage.codec import stored

Form = Literal["dates", "years", "week codes"]
YEAR = 365.25 * DAY
MOST_ASTRAY = 0.1
"""The share of rows that may lie between two periods, as a week's row that is dated a day late."""


def form_of(times: pd.Series) -> Form:
    """Tell how a column writes its times."""
    if kind_of(times) == "dates":
        return "dates"
    numbers = pd.to_numeric(distinct := times.drop_duplicates(), errors="coerce")
    if (years := numbers.between(1000, 2999) & (numbers % 1 == 0)).all():
        return "years"
    advice = week_code_advice(distinct, counted_in_weeks=False)
    if advice and numbers.notna().all() and pd.notna(moments_of(distinct, "week codes")).all():
        return "week codes"
    raise DataError(
        text(
            "The time column '{time}' must hold dates, years or epidemiological weeks such as 202101, but holds "
            "'{found}'. {advice}",
            time=times.name,
            found=str(distinct[~years].iloc[0]),
            advice=advice or text("Make a date with a `timestamp` step, or set the column's type in the source."),
        )
    )


def moments_of(times: pd.Series, form: Form) -> np.ndarray:
    """Return the moment of each time on the local clock: a year's or a week's first."""
    if kind_of(times) == "dates":
        return times.dt.tz_localize(None).to_numpy(MOMENT)
    numbers = pd.to_numeric(times, errors="coerce").astype("float64")
    if form == "week codes":
        return first_day(numbers // 100, numbers % 100, "epidemiological").to_numpy(MOMENT)
    years = numbers.where(numbers.between(1000, 2999) & (form == "years"))
    return year_starts(years).astype(MOMENT)


@stored("forecast-periods")
@dataclass(frozen=True)
class Periods:
    """Periods of `count` units. Those that never have a row, such as weekends, get no number."""

    count: int
    unit: Unit
    form: Form = "dates"
    shift: int = 0
    """The months or minutes by which the periods begin later than the calendar's."""
    stamp: int = 0
    """The minutes from a period's start to its row's time; -1 for the last day of its first month."""
    slots: tuple[int, ...] = ()
    """Where some are closed, the periods of the week that are open, counted from Monday."""

    @classmethod
    def of(cls, moments: np.ndarray, series: np.ndarray, form: Form, name: str) -> Self:
        """Work the periods out from the times of rows that are sorted by series and then by time."""
        spacing = Spacing.of(moments, series)
        if spacing.minutes is None:
            raise DataError(
                text(
                    "No series has rows at two different times of '{name}', so there is nothing to forecast from. "
                    "Check `time` and `group`.",
                    name=name,
                )
            )
        step, distinct = Duration.near(spacing.minutes), np.unique(moments)
        periods = cls(step.count, step.unit, form)
        if step.months:
            days = _commonest((distinct - distinct.astype("datetime64[M]")) // MINUTE)
            shift = _commonest(months := period_numbers(distinct, Duration(1, "month")) % step.months)
            if step.months > 12 and np.mean((months - shift + 6) % step.months > 12) > MOST_ASTRAY:
                raise _uneven(name, step)
            return replace(periods, shift=shift, stamp=-1 if spacing.month_ends or days >= 28 * DAY else days)
        late = (distinct - period_starts(period_numbers(distinct, step), step)) // MINUTE
        shift = _commonest(late)
        # A day's reading may be taken at any hour of it.
        stamp = shift % DAY if step.minutes % DAY == 0 else 0
        periods = replace(periods, shift=shift - stamp, stamp=stamp)
        astray = np.abs(periods.moments(periods.numbers(distinct)) - distinct) / MINUTE
        if np.mean(astray >= (DAY if step.minutes == DAY else step.minutes / 4)) > MOST_ASTRAY:
            raise _uneven(name, step)
        return replace(periods, slots=_open_slots(periods.numbers(distinct), step, spacing))

    @property
    def step(self) -> Duration:
        return Duration(self.count, self.unit)

    @property
    def minutes(self) -> float:
        return self.step.minutes or self.step.months * YEAR / 12

    def numbers(self, moments: np.ndarray) -> np.ndarray:
        """Return the number of each moment's period or, in a closed one, of the open one before it."""
        plain = self._plain(moments)
        if not self.slots:
            return plain
        weeks, slot = np.divmod(plain, WEEK // self.step.minutes)
        return weeks * len(self.slots) + np.searchsorted(self.slots, slot, "right") - 1

    def is_open(self, moments: np.ndarray) -> np.ndarray:
        if not self.slots:
            return np.ones(len(moments), bool)
        return np.isin(self._plain(moments) % (WEEK // self.step.minutes), self.slots)

    def _plain(self, moments: np.ndarray) -> np.ndarray:
        if months := self.step.months:
            return (period_numbers(moments, Duration(1, "month")) - self.shift + months // 2) // months
        leeway = self.step.minutes // 2 * (self.step.minutes != DAY)
        return period_numbers(moments + (leeway - self.shift) * MINUTE, self.step)

    def moments(self, numbers: np.ndarray) -> np.ndarray:
        """Return the time that a row of each period has."""
        if self.slots:
            weeks, rank = np.divmod(numbers, len(self.slots))
            numbers = weeks * (WEEK // self.step.minutes) + np.take(self.slots, rank)
        if not self.step.months:
            return period_starts(numbers, self.step) + (self.shift + self.stamp) * MINUTE
        starts = period_starts(numbers * self.step.months + self.shift + (self.stamp < 0), Duration(1, "month"))
        return starts + (-DAY if self.stamp < 0 else self.stamp) * MINUTE

    def written(self, numbers: np.ndarray) -> np.ndarray:
        """Return periods as the time column writes them."""
        distinct, places = np.unique(numbers, return_inverse=True)
        moments = pd.Series(self.moments(distinct))
        if self.form == "dates":
            return moments.to_numpy()[places]
        year, week = week_of(moments, "epidemiological")
        return (moments.dt.year if self.form == "years" else 100 * year + week).to_numpy("int64")[places]

    def said(self, number: int) -> pd.Timestamp | Label:
        """Return a period for a sentence."""
        (written,) = self.written(np.array([number]))
        if self.form != "dates":
            return str(written)
        moment = pd.Timestamp(written)
        return text("{year:d}-{month:02d}", year=moment.year, month=moment.month) if self.step.months else moment

    def counted(self, length: int | Duration, key: str) -> int:
        """Return the number of periods in a length that the study gives under `key`."""
        if isinstance(length, int):
            return length
        minutes = length.minutes or length.months * YEAR / 12
        if minutes < self.minutes * 0.9:
            raise StudyError(
                text(
                    "{key}: {length} is shorter than a period of the series, which is {step}.",
                    key=key,
                    length=str(length),
                    step=self.step.in_words(),
                )
            )
        # As in the steps, a length under a week counts the days that have rows.
        if self.slots and length.unit == "day" and length.count < 7:
            return length.count * self._per_day
        closed = len(self.slots) * self.minutes / WEEK if self.slots and minutes >= WEEK else 1
        return max(round(minutes / self.minutes * closed), 1)

    @property
    def _per_day(self) -> int:
        return len({slot % (DAY // self.step.minutes) for slot in self.slots})

    def cycles(self) -> dict[int, Text]:
        """Return the seasons that such a series may have, by their length in periods, the shortest first."""
        week = len(self.slots) or WEEK / self.minutes
        day = self._per_day if self.slots else DAY / self.minutes
        lengths = {day: text("daily"), week: text("weekly")}
        cycles = {round(length): name for length, name in lengths.items() if length > 1 and length % 1 == 0}
        year = round(week * YEAR / WEEK)
        return cycles | ({year: text("yearly")} if self.minutes >= DAY and year > 1 else {})

    def length_in_words(self, periods: int) -> Text:
        """Return so many periods as a length of time or, where some are closed and it has none, as their number."""
        if self.slots:
            return text("{n:period|periods}", n=periods)
        return Duration(self.count * periods, self.unit).in_words()

    def in_words(self) -> Text:
        if self.slots and self.step.minutes == DAY:
            return text("1 business day ({n} a week)", n=len(self.slots))
        if self.slots:
            return text("{length} ({n} a week)", length=self.step.in_words(), n=len(self.slots))
        return text("1 epidemiological week") if self.form == "week codes" else self.step.in_words()


def _uneven(name: str, step: Duration) -> DataError:
    return DataError(
        text(
            "The rows of '{name}' are not evenly spaced: the commonest gap is {step}, but many lie in between. Sum or "
            "average them by period first, with a `resample` step under `prepare`; by month, if they are halves or "
            "thirds of months.",
            name=name,
            step=step.in_words(),
        )
    )


def _commonest(numbers: np.ndarray) -> int:
    return int(pd.Series(numbers).mode().iloc[0])


def _open_slots(numbers: np.ndarray, step: Duration, spacing: Spacing) -> tuple[int, ...]:
    """Return the periods of the week that have rows, if some days or some hours of every day have next to none."""
    if DAY % step.minutes:
        return ()
    per_day = DAY // step.minutes
    days = np.array(list(spacing.weekmask or "1111111")) == "1"
    counts = np.bincount(numbers % per_day, minlength=per_day)
    hours = (counts > 0.05 * counts.max()) | (counts.max() < 10)
    slots = np.flatnonzero(np.outer(days, hours))
    return tuple(slots.tolist()) if len(slots) < 7 * per_day else ()
