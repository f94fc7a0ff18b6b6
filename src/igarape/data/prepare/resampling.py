"""The work of the `resample` step.

The rows are summarised in parts, which are then joined. A part holds all the events of its periods and series, or all
the readings of its series. A table in memory is one part.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np
import pandas as pd

from igarape.core.errors import listed
from igarape.core.findings import Finding
from igarape.core.spellings import fold
from igarape.core.text import Text, joined, text
from igarape.data.prepare.cells import countable, kind_of, text_bytes, without_float_noise
from igarape.data.prepare.context import StepContext
from igarape.data.prepare.coverage import Minimum
from igarape.data.prepare.edges import Edges, Silence
from igarape.data.prepare.gaps import Gaps
from igarape.data.prepare.periodic import Periodic
from igarape.data.prepare.repeats import copies
from igarape.data.prepare.spacing import DAY, MOMENT, gaps_of, whole_months
from igarape.data.prepare.timeline import OTHER_SPACING, Timeline, period_numbers, period_starts, time_column

MOST_PERIODS = 50_000_000
NEARLY_WHOLE = 0.9
"""The share of its readings from which `min_coverage` alone judges a first or last period."""
FEWEST_BLANKS = 3


@dataclass(frozen=True)
class Copies:
    """Rows that were loaded twice: how many, the first and last one's numbers, and the period that has most."""

    count: int
    first: int
    last: int
    most: int
    effect: Text | None
    """What they do to that period's sum."""


@dataclass(frozen=True)
class Summarised:
    """`table` has the time, the groups and the statistics of each period and series that has rows."""

    table: pd.DataFrame
    readings: pd.DataFrame
    """For each of its rows, how many values each statistic rests on. Counts need none."""
    fading: pd.DataFrame
    """Likewise, whether the last of the rows behind it are blank."""
    sizes: np.ndarray
    """For each of its rows, how many rows it summarises."""
    repeated: np.ndarray
    """Which of its rows hold copies."""
    copies: Copies | None
    rows: int
    unplaced: int
    """Of the `rows` that were given, those with no time or group."""

    def take(self, rows: np.ndarray) -> Self:
        table, readings, fading = (
            each.take(rows).reset_index(drop=True) for each in (self.table, self.readings, self.fading)
        )
        return replace(
            self, table=table, readings=readings, fading=fading, sizes=self.sizes[rows], repeated=self.repeated[rows]
        )


Parts = Callable[[Callable[[Timeline], Any]], Iterable[Any]]
"""Gives what a function makes of each part's sorted rows."""


def resample(step: Periodic, work: StepContext, parts: Parts) -> None:
    """`work.table` need only have the columns."""
    (_resample_events if step.counts_events else _resample_readings)(step, work, parts)


def _resample_readings(step: Periodic, work: StepContext, parts: Parts) -> None:
    def surveyed(rows: Timeline) -> tuple[np.ndarray, Gaps, bool]:
        if step.counts_readings:  # A time given twice would inflate the coverage along with the sum.
            rows.refuse_repeats()
        return rows.distinct, gaps_of(rows.times, rows.series), bool(np.diff(rows.keys).all())

    def summarised(rows: Timeline) -> tuple[Summarised, Edges | None]:
        found = _summarise(step, rows)
        regular = unrepeated and timeline.spacing.even and len(found.table)
        return found, _edges(step, timeline, rows.times, rows.series, found.sizes) if regular else None

    times, gaps, unrepeated = reduce(
        lambda one, other: (np.union1d(one[0], other[0]), one[1] + other[1], one[2] and other[2]), parts(surveyed)
    )
    time, group = time_column(step.time, work), work.columns(step.group or ())
    _require_rows(len(times), [time, *group], work)
    (timeline := _together(step, work, times)).measure(gaps)
    if step.min_coverage and step.min_coverage.percent:
        timeline.explain([] if timeline.spacing.weekly else [step.every])
    respaced = step.counts_readings and timeline.note_other_spacing()
    made = list(parts(summarised))
    found, edges = _joined([each for each, _ in made]), [each for _, each in made if each]
    cells = Timeline(step, replace(work, table=found.table), [step.every], measured=False)
    bounds = _bounds(step, cells.moments)
    needed = timeline.readings_needed(step.min_coverage or Minimum(1), *bounds)
    unfinished = _unfinished(step, timeline, found.table, Edges.joined(edges) if edges else None)
    if edges and step.counts_readings and any(statistic != "count" for statistic, _ in step.summaries.values()):
        # What lacks its coverage is blanked like any thin period, and what is nearly whole may have it.
        unfinished &= (found.sizes >= needed) & (
            found.sizes < NEARLY_WHOLE * timeline.calendar.readings_between(*bounds)
        )
    order = cells.rows
    _conclude(step, work, found.take(order), group, needed[order], unfinished[order], respaced=respaced)


def _resample_events(step: Periodic, work: StepContext, parts: Parts) -> None:
    """Go on with every period of every series."""
    made = list(parts(lambda rows: (_summarise(step, rows), np.unique(rows.distinct.astype("datetime64[m]")))))
    time, group = time_column(step.time, work), work.columns(step.group or ())
    _require_rows(any(len(each.table) for each, _ in made), [time, *group], work)
    found = _with_empty_periods(step, work, _joined([each for each, _ in made]), time, group)
    # When the table begins and ends is told by all the series' events together.
    timeline = _together(step, work, reduce(np.union1d, (minutes for _, minutes in made)))
    timeline.measure(gaps_of(timeline.times, timeline.series))
    needed = found.sizes.clip(max=1)  # No row is a zero, but a row with no value is not.
    _conclude(step, work, found, group, needed, _unfinished(step, timeline, found.table))


def _together(step: Periodic, work: StepContext, times: np.ndarray) -> Timeline:
    """Return the distinct times of all the series as one, which is yet to be measured."""
    time, moments = time_column(step.time, work), pd.Series(times.astype(MOMENT))
    table = pd.DataFrame({time: moments if kind_of(work.table[time]) == "dates" else moments.dt.year})
    return Timeline(step.model_copy(update={"group": []}), replace(work, table=table), [step.every], measured=False)


def _require_rows(any_placed: object, columns: list[str], work: StepContext) -> None:
    if not any_placed:
        raise work.error(text("no row has a value in each of {columns}.", columns=listed(columns)))


def _summarise(step: Periodic, timeline: Timeline) -> Summarised:
    work, numbers = timeline.work, period_numbers(timeline.times, step.every, step.weeks)
    opens = (np.diff(timeline.series, prepend=-1) != 0) | (np.diff(numbers, prepend=numbers[:1]) != 0)
    periods, numbers = opens.cumsum() - 1, numbers[opens]
    table = work.table[timeline.group].take(timeline.rows[opens]).reset_index(drop=True)
    table.insert(0, timeline.time, timeline.as_column(period_starts(numbers, step.every, step.weeks), table.index))
    repeated, copied = _copies(step, timeline, table, periods)
    readings, fading = pd.DataFrame(index=table.index), pd.DataFrame(index=table.index)
    sizes = np.bincount(periods, minlength=len(table))
    for name, (statistic, read) in step.summaries.items():
        if fold(name) in map(fold, [timeline.time, *timeline.group]):
            raise work.error(
                text("'{name}' is the time or a group, and stays as it is. Remove it from `columns`.", name=name)
            )
        with work.making(name):
            table[name], count = _summary(work, read, statistic, timeline.rows, periods, len(table))
            if statistic != "count":
                readings[name], fading[name] = count, False
                if (count < sizes).any():
                    fading[name] = _ends_in_blanks(
                        work.table[work.column(str(read))].notna().to_numpy()[timeline.rows], sizes
                    )
    rows = len(timeline.placed)
    return Summarised(table, readings, fading, sizes, repeated, copied, rows, rows - len(periods))


def _joined(parts: Sequence[Summarised]) -> Summarised:
    copied = [part.copies for part in parts if part.copies]
    worst = max(copied, key=lambda each: each.most, default=None)
    filled = [part for part in parts if len(part.table)]
    return Summarised(
        pd.concat([part.table for part in filled], ignore_index=True),
        pd.concat([part.readings for part in filled], ignore_index=True),
        pd.concat([part.fading for part in filled], ignore_index=True),
        np.concatenate([part.sizes for part in filled]),
        np.concatenate([part.repeated for part in filled]),
        worst
        and replace(
            worst,
            count=sum(each.count for each in copied),
            first=min(each.first for each in copied),
            last=max(each.last for each in copied),
        ),
        sum(part.rows for part in parts),
        sum(part.unplaced for part in parts),
    )


def _with_empty_periods(
    step: Periodic, work: StepContext, found: Summarised, time: str, group: list[str]
) -> Summarised:
    cells = Timeline(step, replace(work, table=found.table), [step.every], measured=False)
    numbers = period_numbers(cells.times, step.every, step.weeks)
    first, span = numbers.min(), int(numbers.max() - numbers.min() + 1)
    firsts = cells.rows[np.diff(cells.series, prepend=-1) != 0]
    size, way_out = len(firsts) * span, text("Lengthen `every`, filter out stray dates")
    if size > MOST_PERIODS:
        raise work.error(
            text(
                "with the empty periods there would be {size:,} rows; the limit is {most:,}. {way_out}, "
                "or raise `min_coverage` above 0.",
                size=size,
                most=MOST_PERIODS,
                way_out=way_out,
            )
        )
    labels = sum(text_bytes(found.table[name], firsts) for name in group)
    work.require_room(size, found.table.shape[1], labels * span, way_out)
    places, every = np.empty(len(cells.rows), np.int64), pd.RangeIndex(size)
    places[cells.rows] = cells.series * span + numbers - first
    table = found.table[group].take(firsts.repeat(span)).reset_index(drop=True)
    starts = period_starts(np.tile(np.arange(span), len(firsts)) + first, step.every, step.weeks)
    table.insert(0, time, cells.as_column(starts, every))
    for name in found.table.columns.drop([time, *group]):
        values = found.table[name].set_axis(places)
        table[name] = (
            values.reindex(every, fill_value=0)
            if step.summaries[name][0] in ("sum", "count")
            else values.reindex(every)
        )
    readings = found.readings.set_axis(places).reindex(every, fill_value=0)
    fading, sizes = (
        found.fading.set_axis(places).reindex(every, fill_value=False),
        np.bincount(places, found.sizes, size),
    )
    return replace(
        found, table=table, readings=readings, fading=fading, sizes=sizes, repeated=every.isin(places[found.repeated])
    )


def _conclude(
    step: Periodic,
    work: StepContext,
    found: Summarised,
    group: list[str],
    needed: np.ndarray,
    unfinished: np.ndarray,
    *,
    respaced: bool = False,
) -> None:
    """Blank the periods with too few readings, drop the unfinished ones, and account for all of it."""
    table, time = found.table, found.table.columns[0]
    unfinished = unfinished & (work.predicting or not unfinished.all())
    judged = [name for name in found.readings if not step.counts_events or step.summaries[name][0] == "sum"]
    thin = {name: found.readings[name].to_numpy() < needed for name in judged}
    for name in () if step.counts_readings else thin:
        thin[name] |= _unreported(table[time], found.readings[name], found.sizes, found.fading[name])
    for name, rows in thin.items():
        table[name] = table[name].mask(rows)
    if found.copies:
        work.findings.append(_repeats(found.copies, table[time][found.repeated], numbered=work.aligned))
    work.dropped(found.unplaced, found.rows, text("no value in {columns}", columns=[time, *group]))
    work.rebuild(table, text("Summarised in periods of {period}", period=step.every.in_words()))
    work.mark(np.full(len(table), respaced), OTHER_SPACING)
    work.mark(found.repeated, text("the period holds repeated rows"))
    starts = _shown(table[time][unfinished])
    work.remove(unfinished, text("the data covers only part of the period that starts on {starts}", starts=starts))
    if thin:
        _account(step, {name: rows[~unfinished] for name, rows in thin.items()}, group, work)


def _unreported(times: pd.Series, readings: pd.Series, sizes: np.ndarray, fading: pd.Series) -> np.ndarray:
    """Return which new rows lie beyond a column's values, in a table whose later rows are there but still blank.

    So do those of the last period with any value that are `fading`, if the column is otherwise nearly always filled.
    """
    last = times[readings > 0].max()
    earlier, later = (times < last).to_numpy(), (times > last).to_numpy()
    filled = earlier.any() and readings[earlier].sum() >= NEARLY_WHOLE * sizes[earlier].sum()
    return (later & sizes[later].any()) | (fading.to_numpy() & ~earlier & filled)


def _ends_in_blanks(filled: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return which periods, of so many rows each, have no value in their last tenth, and in three rows at least."""
    tails, ends = np.maximum((1 - NEARLY_WHOLE) * sizes, FEWEST_BLANKS).astype(int), sizes.cumsum()
    so_far = np.append(0, filled.cumsum())
    return (sizes > tails) & (so_far[ends] == so_far[(ends - tails).clip(0)])


def _bounds(step: Periodic, times: np.ndarray) -> list[np.ndarray]:
    """Return the start and the end of each time's period."""
    numbers = period_numbers(times, step.every, step.weeks)
    return [period_starts(numbers + later, step.every, step.weeks) for later in (0, 1)]


def _edges(step: Periodic, timeline: Timeline, times: np.ndarray, series: np.ndarray, sizes: np.ndarray) -> Edges:
    """Measure sorted rows, which fill periods of these `sizes`, on the clock of the whole table's `timeline`."""
    clock = whole_months if step.every.months and timeline.spacing.monthly else timeline.calendar.elapsed
    return Edges.of(clock(times), series, sizes, *map(clock, _bounds(step, times[sizes.cumsum() - 1])))


def _unfinished(step: Periodic, timeline: Timeline, table: pd.DataFrame, regular: Edges | None = None) -> np.ndarray:
    """Return which new rows are a first or last period that the data covers only in part.

    `regular` readings begin and end with each series. Events do with the table, as one series' silence is a zero.
    """
    work = timeline.work
    if work.facts is None:
        return np.zeros(len(table), bool)
    numbers, sizes = np.unique(period_numbers(timeline.times, step.every, step.weeks), return_counts=True)
    edges = regular or _edges(step, timeline, timeline.times, timeline.series, sizes)
    if not work.predicting:
        work.facts.silences[work.place.number] = Silence.of(edges)
    # A holiday just outside the file cannot be seen.
    leeway = 2 * DAY if timeline.spacing.holidays and step.every.months else 0
    found = work.facts.silences[work.place.number].unfinished(edges, leeway=leeway, trained=work.predicting)
    if regular:
        return found
    return (
        table[timeline.time].isin(timeline.as_column(period_starts(numbers[found], step.every, step.weeks))).to_numpy()
    )


def _copies(
    step: Periodic, timeline: Timeline, table: pd.DataFrame, periods: np.ndarray
) -> tuple[np.ndarray, Copies | None]:
    """Find copied rows, which cannot be seen once they are summarised. Also return which new rows hold any."""
    work = timeline.work
    copied = copies(
        work.table.drop(columns=[timeline.time, *timeline.group]), timeline.rows, timeline.keys, timeline.times, periods
    )
    counts = np.bincount(periods[copied], minlength=len(table))
    if not copied.any():
        return counts > 0, None
    worst, numbers, effect = counts.argmax(), work.table.index[timeline.rows[copied]] + 1, None
    for name, (statistic, read) in step.summaries.items():
        if statistic in ("sum", "count") and (read is None or work.present([read])):
            inflated, single = (
                _summary(work, read, statistic, timeline.rows[kept], periods[kept] * 0, 1)[0].iloc[0]
                for kept in (periods == worst, (periods == worst) & ~copied)
            )
            effect = text(
                "Without them, '{column}' for {start} is {single:,.12g} instead of {inflated:,.12g}.",
                column=name,
                start=_shown(table[timeline.time].iloc[[worst]]),
                single=single,
                inflated=inflated,
            )
            break
    return counts > 0, Copies(int(copied.sum()), int(numbers.min()), int(numbers.max()), int(counts[worst]), effect)


def _repeats(found: Copies, starts: pd.Series, *, numbered: bool) -> Finding:
    said = text(
        "Found {n:copy|copies} of other rows, more than chance explains, in the periods that start on {starts}. "
        "If they were loaded twice, put `drop_duplicates` before `resample`.",
        n=found.count,
        starts=_shown(starts),
    )
    rows = text("The first is row {first} and the last row {last}.", first=found.first, last=found.last)
    return Finding("rows-repeated", joined(said, rows if numbered else None, found.effect))


def _account(step: Periodic, thin: dict[str, np.ndarray], group: list[str], work: StepContext) -> None:

    empty, gappy = np.logical_and.reduce(list(thin.values())), np.logical_or.reduce(list(thin.values()))
    empty &= not step.counts_events
    if empty.all() and not work.predicting:
        raise work.error(
            text(
                "no period of {every} has enough readings. Lower `min_coverage`, or lengthen `every`.",
                every=step.every.in_words(),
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


def _shown(starts: pd.Series) -> list[object]:
    """Return distinct times for a sentence, where a year takes no thousands mark."""
    return [str(start) if isinstance(start, int) else start for start in sorted(starts.drop_duplicates().tolist())]


def _end_on_a_full_period(full: np.ndarray, group: list[str], work: StepContext) -> None:
    """A fresh file mostly ends within a period, and the forecast that is wanted is the one from the last full one."""
    index = work.table.index
    series = [work.table[name] for name in group] or index * 0
    last_full = index.to_series().where(full).groupby(series).transform("max")
    work.remove(index > last_full, text("unfinished periods at the end of the file"))


def _summary(
    work: StepContext, column: str | None, statistic: str, rows: np.ndarray, periods: np.ndarray, size: int
) -> tuple[pd.Series, np.ndarray]:
    """Return a statistic for each of `size` periods, and the number of readings behind it."""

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
