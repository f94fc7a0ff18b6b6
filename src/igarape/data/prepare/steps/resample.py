"""The step that summarises rows by period."""

import re
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from igarape.core.durations import Span, WeekSystem
from igarape.core.errors import listed, nearest
from igarape.core.findings import Finding
from igarape.core.settings import Column
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.prepare.action import AlongTime
from igarape.data.prepare.coverage import Coverage, Minimum

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from igarape.data.prepare.context import StepContext
    from igarape.data.prepare.timeline import Timeline

STATISTICS = ("sum", "mean", "min", "max", "median", "std", "first", "last", "count")
MOST_PERIODS = 50_000_000
NEARLY_WHOLE = 0.9
"""The share of its readings from which `min_coverage` alone judges a first or last period."""


def _parts(summary: str) -> tuple[str, str | None]:
    """Split `max(temperature)` into the statistic and its column."""
    match = re.fullmatch(r'\s*(\w+)\s*(?:\(\s*(?:"(.+)"|\*|(.*?))\s*\))?\s*', summary, re.DOTALL)
    if not match:
        raise ValueError(
            text("expected a statistic, as in 'mean' or 'max(temperature)', but found '{summary}'.", summary=summary)
        )
    statistic = {"avg": "mean", "average": "mean"}.get(match[1].lower(), match[1].lower())
    if statistic not in STATISTICS:
        raise ValueError(
            text("there is no statistic '{name}'. {hint}", name=match[1], hint=nearest(match[1], STATISTICS))
        )
    return statistic, match[2] or match[3] or None


def _checked(summary: str) -> str:
    _parts(summary)
    return summary


class Resample(AlongTime):
    """One row for each period and series, stamped with the period's start. Other columns are dropped."""

    key = "resample"
    reads_other_rows = reshapes = True

    every: Span
    """The period, such as `day` or `15 minutes`."""
    columns: Annotated[dict[Column, Annotated[str, AfterValidator(_checked)]], Field(min_length=1)]
    """Each new column's statistic, as in `rain: sum` or `hottest: max(temperature)`. A bare `count` counts the rows."""
    min_coverage: Coverage | None = None
    """The number or percentage of readings that a period needs. With 0, empty periods are added, and sum to 0."""
    weeks: WeekSystem = "iso"
    """`iso` weeks start on Monday, and `epidemiological` ones on Sunday."""

    @model_validator(mode="after")
    def _says_what_a_whole_period_is(self) -> Self:
        if self.min_coverage is None and any(statistic == "sum" for statistic, _ in self._summaries.values()):
            raise ValueError(
                text(
                    "a sum over part of a period would pass for the whole. Say what a period needs with "
                    "`min_coverage`: a number of readings such as 22, a share such as 90%, or 0 if the rows are "
                    "events, such as sales."
                )
            )
        return self

    @property
    def _summaries(self) -> dict[str, tuple[str, str | None]]:
        """Each new column's statistic and the column that it reads, which is None when it counts the rows."""
        parts = {name: _parts(summary) for name, summary in self.columns.items()}
        return {name: (how, read or (None if how == "count" else name)) for name, (how, read) in parts.items()}

    def makes(self) -> dict[str, list[str]]:
        return {name: [read] if read else [] for name, (_, read) in self._summaries.items()}

    def name_after(self, column: str) -> str | None:
        return column if fold(column) in map(fold, [self.time, *(self.group or ())]) else None

    def apply(self, work: "StepContext") -> None:
        import numpy as np

        from igarape.data.prepare.timeline import OTHER_SPACING, Timeline

        timeline = Timeline(self, work, [self.every])
        self._check_rows(timeline, work)
        if self.min_coverage and self.min_coverage.percent:
            timeline.explain([] if timeline.spacing.weekly else [self.every])
        respaced = self._counts_readings and timeline.note_other_spacing()
        table, periods, needed = self._periods(timeline, work)
        unfinished = self._unfinished(timeline, table, periods, needed)
        repeated = self._name_repeats(timeline, table, periods)
        thin = {}
        for name, (statistic, read) in self._summaries.items():
            if fold(name) in map(fold, [timeline.time, *timeline.group]):
                raise work.error(
                    text("'{name}' is the time or a group, and stays as it is. Remove it from `columns`.", name=name)
                )
            with work.making(name):
                summary, readings = _summary(work, read, statistic, timeline.rows, periods, len(table))
                if statistic == "count":
                    table[name] = summary
                else:
                    thin[name] = readings < needed
                    table[name] = summary.mask(thin[name])
        work.remove(~timeline.placed, text("no value in {columns}", columns=[timeline.time, *timeline.group]))
        work.rebuild(table, text("Summarised in periods of {period}", period=self.every.in_words()))
        work.mark(np.full(len(table), respaced), OTHER_SPACING)
        work.mark(repeated, text("the period holds repeated rows"))
        starts = _shown(table[timeline.time][unfinished])
        work.remove(unfinished, text("the data covers only part of the period that starts on {starts}", starts=starts))
        if thin:
            self._account({name: rows[~unfinished] for name, rows in thin.items()}, timeline.group, work)

    @property
    def _counts_readings(self) -> bool:
        """Whether `min_coverage` asks for more than any one row."""
        return self.min_coverage is not None and (self.min_coverage.percent or self.min_coverage.amount > 1)

    def _check_rows(self, timeline: "Timeline", work: "StepContext") -> None:
        """Coverage counts readings, which a time given twice would inflate along with the sum."""
        if not timeline.placed.any():
            raise work.error(
                text("no row has a value in each of {columns}.", columns=listed([timeline.time, *timeline.group]))
            )
        if self._counts_readings:
            timeline.refuse_repeats()

    def _periods(self, timeline: "Timeline", work: "StepContext") -> tuple["pd.DataFrame", "np.ndarray", "np.ndarray"]:
        """Return the new rows' groups and times, the new row of each of the timeline's, and the readings each needs."""
        import numpy as np

        from igarape.data.prepare.cells import text_bytes
        from igarape.data.prepare.timeline import period_numbers, period_starts

        numbers = period_numbers(timeline.times, self.every, self.weeks)
        first, span = numbers.min(), numbers.max() - numbers.min() + 1
        cells = timeline.series * span + (numbers - first)
        kept, filled = cells[np.diff(cells, prepend=-1) != 0], self.min_coverage == Minimum(0)
        series, firsts = np.unique(timeline.series, return_index=True)
        size = len(series) * int(span) if filled else len(kept)
        way_out = text("Lengthen `every`, filter out stray dates")
        if filled and size > MOST_PERIODS:
            raise work.error(
                text(
                    "with the empty periods there would be {size:,} rows; the limit is {most:,}. {way_out}, "
                    "or raise `min_coverage` above 0.",
                    size=size,
                    most=MOST_PERIODS,
                    way_out=way_out,
                )
            )
        labels = sum(text_bytes(work.table[name], timeline.rows[firsts]) for name in timeline.group)
        work.require_room(size, 1 + len(timeline.group) + len(self.columns), labels * size / len(series), way_out)
        if filled:
            kept = (series[:, None] * span + np.arange(span)).ravel()
        starts, ends = (period_starts(kept % span + first + step, self.every, self.weeks) for step in (0, 1))
        table = work.table[timeline.group].take(timeline.rows[np.searchsorted(timeline.series, kept // span)])
        table = table.reset_index(drop=True)
        table.insert(0, timeline.time, timeline.as_column(starts, table.index))
        needed = timeline.readings_needed(self.min_coverage or Minimum(1), starts, ends)
        return table, np.searchsorted(kept, cells), needed

    def _unfinished(
        self, timeline: "Timeline", table: "pd.DataFrame", periods: "np.ndarray", needed: "np.ndarray"
    ) -> "np.ndarray":
        """Return which new rows are a first or last period that the data covers only in part.

        Regular readings begin and end with each series. Events do with the table, as one series' silence is a zero.
        """
        import numpy as np

        from igarape.data.prepare.edges import Rows, Silence
        from igarape.data.prepare.spacing import DAY
        from igarape.data.prepare.timeline import period_numbers, period_starts

        work, unfinished = timeline.work, np.zeros(len(table), bool)
        if work.facts is None:
            return unfinished
        regular = timeline.spacing.even and self.min_coverage != Minimum(0) and bool(np.diff(timeline.keys).all())
        times = timeline.times if regular else np.unique(timeline.times)
        numbers = period_numbers(times, self.every, self.weeks)
        clock = (
            timeline.calendar.elapsed(each)
            for each in (period_starts(numbers + n, self.every, self.weeks) for n in (0, 1))
        )
        rows = Rows(timeline.calendar.elapsed(times), timeline.series if regular else numbers * 0, *clock)
        if not work.predicting:
            work.facts.silences[work.place.number] = Silence.of(rows)
        # A holiday just outside the file cannot be seen.
        leeway = 2 * DAY if timeline.spacing.holidays and self.every.months else 0
        late, early = work.facts.silences[work.place.number].unfinished(rows, leeway=leeway, trained=work.predicting)
        if not regular:
            starts = timeline.as_column(period_starts(numbers[late | early], self.every, self.weeks))
            unfinished = table[timeline.time].isin(starts).to_numpy()
        else:
            unfinished[periods[late | early]] = True
            if self._counts_readings and any(statistic != "count" for statistic, _ in self._summaries.values()):
                # What lacks its coverage is blanked like any thin period, and what is nearly whole may have it.
                readings = np.bincount(periods)
                whole = timeline.calendar.readings_between(
                    *(period_starts(numbers + n, self.every, self.weeks) for n in (0, 1))
                )
                unfinished &= readings >= needed
                unfinished[periods[readings[periods] >= NEARLY_WHOLE * whole]] = False
        return unfinished & (work.predicting or not unfinished.all())

    def _name_repeats(self, timeline: "Timeline", table: "pd.DataFrame", periods: "np.ndarray") -> "np.ndarray":
        """Warn of copied rows, which cannot be seen once they are summarised. Return which new rows hold any."""
        import numpy as np

        from igarape.data.prepare.repeats import copies

        work = timeline.work
        cells = work.table.drop(columns=[timeline.time, *timeline.group]).take(timeline.rows)
        copied = copies(cells, timeline.keys, timeline.times, periods)
        holding = np.bincount(periods[copied], minlength=len(table)) > 0
        if not copied.any():
            return holding
        said = text(
            "Found {n:copy|copies} of other rows, more than chance explains, in the periods that start on {starts}. "
            "If they were loaded twice, put `drop_duplicates` before `resample`.",
            n=int(copied.sum()),
            starts=_shown(table[timeline.time][holding]),
        )
        if work.aligned:
            numbers = cells.index[copied] + 1
            said = text(
                "{finding} The first is row {first} and the last row {last}.",
                finding=said,
                first=numbers.min(),
                last=numbers.max(),
            )
        worst = np.bincount(periods[copied]).argmax()
        for name, (statistic, read) in self._summaries.items():
            if statistic in ("sum", "count") and (read is None or work.present([read])):
                inflated, single = (
                    _summary(work, read, statistic, timeline.rows[kept], periods[kept] * 0, 1)[0].iloc[0]
                    for kept in (periods == worst, (periods == worst) & ~copied)
                )
                said = text(
                    "{finding} Without them, '{column}' for {start} is {single:,.12g} instead of {inflated:,.12g}.",
                    finding=said,
                    column=name,
                    start=_shown(table[timeline.time].iloc[[worst]]),
                    single=single,
                    inflated=inflated,
                )
                break
        work.findings.append(Finding("rows-repeated", said))
        return holding

    def _account(self, thin: dict[str, "np.ndarray"], group: list[str], work: "StepContext") -> None:
        import numpy as np

        empty, gappy = np.logical_and.reduce(list(thin.values())), np.logical_or.reduce(list(thin.values()))
        if empty.all() and not work.predicting:
            raise work.error(
                text(
                    "no period of {every} has enough readings. Lower `min_coverage`, or lengthen `every`.",
                    every=self.every.in_words(),
                )
            )
        if work.predicting:
            for name, rows in thin.items():
                work.mark(rows & ~empty, text("too few readings for '{column}'", column=name))
            work.mark(empty, text("too few readings to predict from"))
            work.unusable = work.table.index[empty]
        if gappy.any():
            said = text(
                "Left {n:period|periods} of {total} unknown in one or more of {columns}, for too few readings.",
                n=int(gappy.sum()),
                total=len(gappy),
                columns=[name for name, rows in thin.items() if rows.any()],
            )
            work.findings.append(Finding("thin-periods", said, "warning" if gappy.mean() > 0.25 else "note"))
        if work.predicting:
            _end_on_a_full_period(~empty, group, work)


def _shown(starts: "pd.Series") -> list[object]:
    """Return distinct times for a sentence, where a year takes no thousands mark."""
    return [str(start) if isinstance(start, int) else start for start in sorted(starts.drop_duplicates().tolist())]


def _end_on_a_full_period(full: "np.ndarray", group: list[str], work: "StepContext") -> None:
    """A fresh file mostly ends within a period, and the forecast that is wanted is the one from the last full one."""
    index = work.table.index
    series = [work.table[name] for name in group] or index * 0
    last_full = index.to_series().where(full).groupby(series).transform("max")
    work.remove(index > last_full, text("unfinished periods at the end of the file"))


def _summary(
    work: "StepContext", column: str | None, statistic: str, rows: "np.ndarray", periods: "np.ndarray", size: int
) -> tuple["pd.Series", "np.ndarray"]:
    """Return a statistic for each of `size` periods, and the number of readings behind it."""
    import numpy as np
    import pandas as pd

    from igarape.data.prepare.cells import countable, without_float_noise

    if column is None:
        readings = np.bincount(periods, minlength=size)
        return pd.Series(readings), readings
    any_type = statistic in ("first", "last", "count")
    values = (work.table[work.column(column)] if any_type else work.numbers(column)).take(rows)
    grouped = countable(values).groupby(periods)
    readings = grouped.count().reindex(range(size), fill_value=0).to_numpy()
    summary = grouped.agg(statistic)
    if statistic in ("sum", "count"):
        return without_float_noise(summary).reindex(range(size), fill_value=0), readings
    return summary.reindex(range(size)), readings
