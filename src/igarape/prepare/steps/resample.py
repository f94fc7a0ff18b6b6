"""The step that summarises rows by period."""

import re
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from igarape.errors import listed, nearest
from igarape.findings import Finding
from igarape.names import fold
from igarape.prepare.action import AlongTime
from igarape.prepare.spans import Coverage, Minimum, Span
from igarape.settings import Column
from igarape.text import text

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from igarape.prepare.timeline import Timeline
    from igarape.prepare.work import Work

STATISTICS = ("sum", "mean", "min", "max", "median", "std", "first", "last", "count")
MOST_PERIODS = 50_000_000


def _parts(summary: str) -> tuple[str, str | None]:
    """Split `max(temperature)` into the statistic and its column."""
    match = re.fullmatch(r'\s*(\w+)\s*(?:\(\s*(?:"(.+)"|\*|(.*?))\s*\))?\s*', summary, re.DOTALL)
    if not match:
        raise ValueError(f"expected a statistic, as in 'mean' or 'max(temperature)', but found '{summary}'.")
    statistic = {"avg": "mean", "average": "mean"}.get(match[1].lower(), match[1].lower())
    if statistic not in STATISTICS:
        raise ValueError(f"there is no statistic '{match[1]}'. {nearest(match[1], STATISTICS)}")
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

    @model_validator(mode="after")
    def _says_what_a_whole_period_is(self) -> Self:
        if self.min_coverage is None and any(statistic == "sum" for statistic, _ in self._summaries.values()):
            raise ValueError(
                "a sum over part of a period would pass for the whole. Say what a period needs with `min_coverage`: "
                "a number of readings such as 22, a share such as 90%, or 0 if the rows are events, such as sales."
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

    def apply(self, work: "Work") -> None:
        from igarape.prepare.timeline import Timeline

        timeline = Timeline(self, work, [self.every])
        self._check_rows(timeline, work)
        table, periods, needed = self._periods(timeline, work)
        thin = {}
        for name, (statistic, read) in self._summaries.items():
            if fold(name) in map(fold, [timeline.time, *timeline.group]):
                raise work.error(f"'{name}' is the time or a group, and stays as it is. Remove it from `columns`.")
            with work.making(name):
                summary, readings = _summary(work, read, statistic, timeline.rows, periods, len(table))
                if statistic == "count":
                    table[name] = summary
                else:
                    thin[name] = readings < needed
                    table[name] = summary.mask(thin[name])
        work.remove(~timeline.placed, text("no value in {columns}", columns=[timeline.time, *timeline.group]))
        work.rebuild(table, text("Summarised in periods of {period}", period=self.every.in_words()))
        if thin:
            self._account(thin, timeline.group, work)

    def _check_rows(self, timeline: "Timeline", work: "Work") -> None:
        """Coverage counts readings, which a time given twice would inflate along with the sum."""
        if not timeline.placed.any():
            raise work.error(f"no row has a value in each of {listed([timeline.time, *timeline.group])}.")
        minimum = self.min_coverage or Minimum(1)
        if minimum.percent or minimum.amount > 1:
            timeline.refuse_repeats()

    def _periods(self, timeline: "Timeline", work: "Work") -> tuple["pd.DataFrame", "np.ndarray", "np.ndarray"]:
        """Return the new rows' groups and times, the new row of each of the timeline's, and the readings each needs."""
        import numpy as np

        from igarape.prepare.cells import text_bytes
        from igarape.prepare.timeline import period_numbers, period_starts

        numbers = period_numbers(timeline.times, self.every)
        first, span = numbers.min(), numbers.max() - numbers.min() + 1
        cells = timeline.series * span + (numbers - first)
        kept, filled = cells[np.diff(cells, prepend=-1) != 0], self.min_coverage == Minimum(0)
        series, firsts = np.unique(timeline.series, return_index=True)
        size = len(series) * int(span) if filled else len(kept)
        way_out = "Lengthen `every`, filter out stray dates"
        if filled and size > MOST_PERIODS:
            raise work.error(
                f"with the empty periods there would be {size:,} rows; the limit is {MOST_PERIODS:,}. "
                f"{way_out}, or raise `min_coverage` above 0."
            )
        labels = sum(text_bytes(work.table[name], timeline.rows[firsts]) for name in timeline.group)
        work.require_room(size, 1 + len(timeline.group) + len(self.columns), labels * size / len(series), way_out)
        if filled:
            kept = (series[:, None] * span + np.arange(span)).ravel()
        starts, ends = (period_starts(kept % span + first + step, self.every) for step in (0, 1))
        table = work.table[timeline.group].take(timeline.rows[np.searchsorted(timeline.series, kept // span)])
        table = table.reset_index(drop=True)
        table.insert(0, timeline.time, timeline.as_column(starts, table.index))
        needed = timeline.readings_needed(self.min_coverage or Minimum(1), starts, ends)
        return table, np.searchsorted(kept, cells), needed

    def _account(self, thin: dict[str, "np.ndarray"], group: list[str], work: "Work") -> None:
        import numpy as np

        empty, gappy = np.logical_and.reduce(list(thin.values())), np.logical_or.reduce(list(thin.values()))
        if empty.all() and not work.predicting:
            raise work.error(
                f"no period of {self.every} has enough readings. Lower `min_coverage`, or lengthen `every`."
            )
        if work.predicting:
            for name, rows in thin.items():
                work.mark(rows & ~empty, f"too few readings for '{name}'")
            work.mark(empty, "too few readings to predict from")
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


def _end_on_a_full_period(full: "np.ndarray", group: list[str], work: "Work") -> None:
    """A fresh file mostly ends within a period, and the forecast that is wanted is the one from the last full one."""
    index = work.table.index
    series = [work.table[name] for name in group] or index * 0
    last_full = index.to_series().where(full).groupby(series).transform("max")
    work.remove(index > last_full, text("unfinished periods at the end of the file"))


def _summary(
    work: "Work", column: str | None, statistic: str, rows: "np.ndarray", periods: "np.ndarray", size: int
) -> tuple["pd.Series", "np.ndarray"]:
    """Return a statistic for each of `size` periods, and the number of readings behind it."""
    import numpy as np
    import pandas as pd

    from igarape.prepare.cells import countable, without_float_noise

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
