"""The statistics of each period and series, in a part of the rows of a `resample` step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from igarape.core.spellings import fold
from igarape.core.text import Text, text
from igarape.data.prepare.cells import countable, without_float_noise
from igarape.data.prepare.context import StepContext
from igarape.data.prepare.periodic import Periodic
from igarape.data.prepare.repeats import copies
from igarape.data.prepare.timeline import Timeline, period_numbers, period_starts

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


def summarise(step: Periodic, timeline: Timeline) -> Summarised:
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


def joined_parts(parts: Sequence[Summarised]) -> Summarised:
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


def _ends_in_blanks(filled: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return which periods, of so many rows each, have no value in their last tenth, and in three rows at least."""
    tails, ends = np.maximum((1 - NEARLY_WHOLE) * sizes, FEWEST_BLANKS).astype(int), sizes.cumsum()
    so_far = np.append(0, filled.cumsum())
    return (sizes > tails) & (so_far[ends] == so_far[(ends - tails).clip(0)])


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
                start=shown(table[timeline.time].iloc[[worst]]),
                single=single,
                inflated=inflated,
            )
            break
    return counts > 0, Copies(int(copied.sum()), int(numbers.min()), int(numbers.max()), int(counts[worst]), effect)


def shown(starts: pd.Series) -> list[object]:
    """Return distinct times for a sentence, where a year takes no thousands mark."""
    return [str(start) if isinstance(start, int) else start for start in sorted(starts.drop_duplicates().tolist())]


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
