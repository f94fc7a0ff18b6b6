"""Finding rows by their time within a series, so that a gap in the dates is a gap."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.indexers import BaseIndexer

from igarape.core.arrays import sorting_order
from igarape.core.durations import Duration, WeekSystem
from igarape.core.findings import note, warning
from igarape.core.text import text
from igarape.data.prepare.action import AlongTime
from igarape.data.prepare.cells import describe_row, kind_of, without_float_noise
from igarape.data.prepare.clock import week_code_advice
from igarape.data.prepare.context import StepContext
from igarape.data.prepare.coverage import Minimum
from igarape.data.prepare.gaps import Gaps
from igarape.data.prepare.spacing import DATE, MINUTE, MOMENT, UNEVENNESS, Calendar, Spacing, gaps_of, year_starts

OTHER_SPACING = text("the rows are spaced otherwise than in training")
_UNITS = {
    "minute": text("minutes"),
    "hour": text("hours"),
    "day": text("days"),
    "week": text("weeks"),
    "month": text("months"),
}
_A_WEEKS_START = {"iso": np.datetime64("1970-01-05", "us"), "epidemiological": np.datetime64("1970-01-04", "us")}


def time_column(name: str | None, work: StepContext) -> str:
    if name is None:
        raise work.error(text("say which column holds the dates, with `time` here or at the top of the study."))
    return work.column(name)


def moments_of(time: str, work: StepContext, spans: list[Duration]) -> np.ndarray:
    """Return each row's time. A column of years, which only `spans` of years suit, gives their first days."""
    if kind_of(values := work.table[time]) == "dates":
        return values.to_numpy(MOMENT)
    years = pd.to_numeric(values, errors="coerce")
    odd = values.notna() & ~(years.between(1000, 2999) & (years % 1 == 0))
    if odd.any():
        advice = week_code_advice(values, any(span.unit == "week" for span in spans))
        raise work.error(
            text(
                "'{time}' must hold dates or years, but holds '{example}'. {advice}",
                time=time,
                example=str(values[odd].iloc[0]),
                advice=advice or text("Make a date with a `timestamp` step, or set the column's type in the source."),
            )
        )
    if short := [span for span in spans if span.unit != "year"]:
        raise work.error(
            text(
                "'{time}' holds whole years, which cannot be counted in {units}.",
                time=time,
                units=_UNITS[short[0].unit],
            )
        )
    return year_starts(years).astype(MOMENT)


class Timeline:
    """The rows that have a time and a group, sorted by group and then time. Arrays here follow that order."""

    def __init__(self, step: AlongTime, work: StepContext, spans: list[Duration], *, measured: bool = True) -> None:
        """Unless it is `measured`, it only sorts the rows, and has no `spacing` or `calendar`."""
        self.work, table = work, work.table
        self.time, self.group = time_column(step.time, work), work.columns(step.group or ())
        self.in_years = kind_of(table[self.time]) != "dates"
        self.moments = moments_of(self.time, work, spans)
        """Every row's time, in the table's order."""
        series = table.groupby(self.group).ngroup().fillna(-1).to_numpy("int64") if self.group else 0
        series = np.broadcast_to(series, len(table))
        self.placed = ~np.isnat(self.moments) & (series >= 0)
        rows = np.flatnonzero(self.placed)
        ranks, distinct = pd.factorize(self.moments[rows].view("int64"), sort=True)
        self.distinct = distinct.view(MOMENT)
        keys = series[rows] * (len(distinct) + 1) + ranks
        order = sorting_order(keys)
        self.rows, self.keys = rows[order], keys[order]
        """The rows' positions in the table, and numbers that are equal within one series and time."""
        self.times, self.series = self.moments[self.rows], series[self.rows]
        self._business_days = step.business_days
        if measured:
            self.measure(gaps_of(self.times, self.series))

    def measure(self, gaps: Gaps) -> None:
        """Settle `spacing` and `calendar`, for rows at these times that have these gaps within their series."""
        self._own_spacing = Spacing.of_gaps(self.distinct, gaps, business_days=self._business_days)
        self.spacing = self._settled_spacing()
        self.calendar = Calendar(self.spacing, self.distinct)

    def _settled_spacing(self) -> Spacing:
        facts, number = self.work.facts, self.work.place.number
        if facts is None:
            return Spacing(self._own_spacing.minutes, self._own_spacing.month_ends)
        if not self.work.predicting:
            facts.spacings[number] = self._own_spacing
        return facts.spacings[number]

    def explain(self, spans: list[Duration]) -> None:
        """Say where these spans are not counted as they are on the calendar."""
        work, holidays = self.work, self.calendar.holidays
        if not work.predicting:
            for span in spans:
                if weeks := self.calendar.weeks_for(span):
                    said = {"span": span.in_words(), "weeks": weeks.in_words()}
                    work.say_once(note("whole-weeks", "The rows are weekly, so {span} is taken as {weeks}.", **said))
        if not self.spacing.weekmask or all(span.unit in ("minute", "hour") for span in spans):
            return
        if not work.predicting:
            work.say_once(
                note(
                    "business-days",
                    "The rows of '{time}' fall on {n} days of the week, so they are taken as business days: the other "
                    "days are no gaps, and a span of under 7 days skips them. To make them gaps, give the step "
                    "`business_days: false`.",
                    time=self.time,
                    n=self.spacing.weekmask.count("1"),
                )
            )
        if len(holidays):
            work.say_once(
                note("holidays", "Took {n:day|days} with no row for holidays: {days}.", n=len(holidays), days=holidays)
            )

    def note_other_spacing(self) -> bool:
        """When predicting, warn if the rows are spaced otherwise than training's, and tell whether they are."""
        if not (self.work.predicting and self.spacing.even and (trained := self.spacing.minutes)):
            return False
        own = self._own_spacing.minutes or trained
        if 2 / 3 < own / trained < 3 / 2:
            return False
        self.work.say_once(
            warning(
                "other-spacing",
                "The rows are mostly {own} apart, but those of training were {trained} apart. Give rows like those.",
                own=Duration.near(own).in_words(),
                trained=Duration.near(trained).in_words(),
            )
        )
        if own < trained:  # Or half of a stretch would have all the readings that it needs.
            self.calendar = Calendar(replace(self.spacing, minutes=own), self.distinct)
        return True

    def as_column(self, moments: np.ndarray, index: pd.Index | None = None) -> pd.Series:
        """Give moments the form of the time column."""
        dates = pd.Series(moments, index=index)
        return dates.dt.year.astype("float64" if dates.hasnans else "int64") if self.in_years else dates

    def refuse_repeats(self) -> None:
        second_hour = self.work.table.index.isin(self.work.second_hour)[self.rows]
        if len(repeated := self.rows[pd.Index(self.keys * 2 + second_hour).duplicated()]):
            example = describe_row(self.work.table[[self.time, *self.group]].iloc[repeated[:1]])
            raise self.work.error(
                text(
                    "more than one row has {example} ({n:,} repeated in all). If the table holds several series, name "
                    "what tells them apart under `group`. If rows repeat, use `drop_duplicates`.",
                    example=example,
                    n=len(repeated),
                )
            )

    def position(self, moments: np.ndarray, after: bool = False) -> np.ndarray:
        """For each row, find where its series reaches (or passes, with `after`) the moment given for it."""
        ranks = np.searchsorted(self.distinct, moments, side="right" if after else "left")
        return np.searchsorted(self.keys, self.series * (len(self.distinct) + 1) + ranks)

    def neighbours(self, span: Duration, direction: int) -> np.ndarray:
        """For each row of the table, return the position of its series' row `span` away, or -1."""
        wanted = self.onto_late_rows(self.calendar.shift(self.times, span, direction), span)
        at = self.position(wanted).clip(max=len(self.rows) - 1)
        hit = (self.times[at] == wanted) & (self.series[at] == self.series)
        found = np.full(len(self.moments), -1)
        found[self.rows[hit]] = self.rows[at[hit]]
        return found

    def onto_late_rows(self, moments: np.ndarray, span: Duration) -> np.ndarray:
        """Move each row's moment onto the row of its series that just misses it, as a month's last business day does.

        Where rows come more often than usual, their times are taken as they are.
        """
        if not (step := min(self.spacing.minutes or 0, span.minutes or np.inf) * self.spacing.even):
            return moments
        leeway = int(step * UNEVENNESS * (1 + self.spacing.monthly)) * MINUTE
        close = (np.diff(self.times) < int(step / 2) * MINUTE) & (np.diff(self.series) == 0)
        apart = ~(np.append(close, False) | np.append(False, close))
        at = self.position(moments - leeway).clip(max=len(self.rows) - 1)
        near = (np.abs(self.times[at] - moments) <= leeway) & (self.series[at] == self.series)
        return np.where(near & apart & apart[at], self.times[at], moments)

    def summarise(
        self, values: pd.Series, statistic: str, bounds: tuple[np.ndarray, np.ndarray], needed: np.ndarray
    ) -> pd.Series:
        """Compute a statistic over each row's window, given by where it starts and stops, if it has the readings."""
        windows = values.take(self.rows).rolling(_Windows(bounds=bounds), min_periods=0)
        summary = windows.agg(statistic).where(windows.count() >= needed)
        return self._in_table_order(without_float_noise(summary) if statistic == "sum" else summary, np.nan)

    def begins_after(self, edges: np.ndarray, inclusive: bool) -> pd.Series:
        """Tell for each row of the table whether its series begins too late for a window that opens at its edge."""
        first = self.times[np.searchsorted(self.series, self.series)]
        leeway = 0 if inclusive else (1 + UNEVENNESS) * (self.spacing.minutes or 0)
        return self._in_table_order(self.calendar.elapsed(first) - self.calendar.elapsed(edges) > leeway, True)

    def _in_table_order(self, values: np.ndarray | pd.Series, blank: object) -> pd.Series:
        spread = np.full(len(self.moments), blank)
        spread[self.rows] = values
        return pd.Series(spread, index=self.work.table.index)

    def readings_needed(
        self, minimum: Minimum, starts: np.ndarray, ends: np.ndarray, *, with_end: bool = False
    ) -> np.ndarray:
        """Return how many readings each of these stretches of time needs."""
        if not minimum.percent:
            return np.full(len(starts), minimum.amount)
        expected = self.calendar.readings_between(starts, ends, with_end=with_end)
        return np.nan_to_num(np.ceil(np.round(expected * minimum.amount / 100, 6)), nan=np.inf)


class _Windows(BaseIndexer):
    def get_window_bounds(
        self,
        num_values: int = 0,
        min_periods: int | None = None,
        center: bool | None = None,
        closed: str | None = None,
        step: int | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        return self.bounds


def period_numbers(moments: np.ndarray, span: Duration, weeks: WeekSystem = "iso") -> np.ndarray:
    """Number the periods of this length in a row. Months count from January."""
    if span.months:
        codes, days = pd.factorize(moments.astype(DATE).view("int64"))  # Finding a day's month is the slow part.
        return (days.view(DATE).astype("datetime64[M]").astype("int64") // span.months)[codes]
    return (moments - _A_WEEKS_START[weeks]) // (span.minutes * MINUTE)


def period_starts(numbers: np.ndarray, span: Duration, weeks: WeekSystem = "iso") -> np.ndarray:
    if span.months:
        return (numbers * span.months).astype("datetime64[M]").astype(MOMENT)
    return _A_WEEKS_START[weeks] + numbers * span.minutes * MINUTE
