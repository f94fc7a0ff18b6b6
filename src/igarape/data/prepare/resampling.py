"""The work of the `resample` step.

The rows are summarised in parts, which are then joined. A part holds all the events of its periods and series, or all
the readings of its series. A table in memory is one part.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.errors import listed
from igarape.core.findings import Finding
from igarape.core.text import joined, text
from igarape.data.prepare.cells import kind_of, text_bytes
from igarape.data.prepare.context import StepContext
from igarape.data.prepare.coverage import Minimum
from igarape.data.prepare.edges import Edges, Silence
from igarape.data.prepare.gaps import Gaps
from igarape.data.prepare.periodic import Periodic
from igarape.data.prepare.spacing import DAY, MOMENT, gaps_of, whole_months
from igarape.data.prepare.summaries import NEARLY_WHOLE, Copies, Summarised, joined_parts, shown, summarise
from igarape.data.prepare.timeline import OTHER_SPACING, Timeline, period_numbers, period_starts, time_column

MOST_PERIODS = 50_000_000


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
        found = summarise(step, rows)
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
    found, edges = joined_parts([each for each, _ in made]), [each for _, each in made if each]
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
    made = list(parts(lambda rows: (summarise(step, rows), np.unique(rows.distinct.astype("datetime64[m]")))))
    time, group = time_column(step.time, work), work.columns(step.group or ())
    _require_rows(any(len(each.table) for each, _ in made), [time, *group], work)
    found = _with_empty_periods(step, work, joined_parts([each for each, _ in made]), time, group)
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
    starts = shown(table[time][unfinished])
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


def _repeats(found: Copies, starts: pd.Series, *, numbered: bool) -> Finding:
    said = text(
        "Found {n:copy|copies} of other rows, more than chance explains, in the periods that start on {starts}. "
        "If they were loaded twice, put `drop_duplicates` before `resample`.",
        n=found.count,
        starts=shown(starts),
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


def _end_on_a_full_period(full: np.ndarray, group: list[str], work: StepContext) -> None:
    """A fresh file mostly ends within a period, and the forecast that is wanted is the one from the last full one."""
    index = work.table.index
    series = [work.table[name] for name in group] or index * 0
    last_full = index.to_series().where(full).groupby(series).transform("max")
    work.remove(index > last_full, text("unfinished periods at the end of the file"))
