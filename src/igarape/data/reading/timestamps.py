"""A column of dates: whether its day comes first, its century and its clock."""

import numpy as np
import pandas as pd
import pyarrow as pa

from igarape.core.errors import DataError
from igarape.core.findings import note, warning
from igarape.core.text import Text, text
from igarape.data.reading.cells import matches
from igarape.data.reading.centuries import first_year_after, in_their_centuries
from igarape.data.reading.column_chunk import HALF_CONVERTED, ColumnChunk, ParseStats
from igarape.data.reading.dates import TIMESTAMP
from igarape.data.reading.offsets import on_one_clock, second_hour
from igarape.data.reading.raw_table import ColumnFormat, Request


def proved_order(chunk: ColumnChunk) -> bool | None:
    """Return whether the day comes first, as most of the chunk's own cells prove it."""
    if chunk.stored:
        return None
    counts = {order: chunk.cells.count(chunk.dates.proving(order)) for order in (True, False)}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def read_timestamps(chunks: list[ColumnChunk], rule: ColumnFormat, request: Request, stats: ParseStats) -> np.ndarray:
    given = rule.day_first
    proved = [proved_order(chunk) for chunk in chunks]
    arrays = []
    for chunk, own in zip(chunks, proved, strict=True):
        if chunk.stored == "date":
            arrays.append(chunk.column.to_pandas().dt.tz_localize(None).to_numpy())
        else:
            order = given if given is not None else own
            order = _order_from_elsewhere(chunk, set(proved) - {None}, stats) if order is None else order
            rule.day_first = rule.day_first if order is None else order
            arrays.append(_read(chunk, order is not False, stats))
    written = _with_centuries(np.concatenate(arrays).astype(TIMESTAMP, copy=False), chunks, rule, request, stats)
    offsets = np.concatenate([_offsets(chunk, own) for chunk, own in zip(chunks, arrays, strict=True)])
    timestamps, findings = on_one_clock(chunks[0].name, written, offsets, rule, request)
    stats.findings += findings
    if rule.offsets is not None and rule.clock is None:
        stats.second_hour = second_hour(timestamps, np.where(timestamps == written, offsets, np.nan))
    return timestamps


def _with_centuries(
    timestamps: np.ndarray, chunks: list[ColumnChunk], rule: ColumnFormat, request: Request, stats: ParseStats
) -> np.ndarray:
    short = np.concatenate([_short_years(chunk) for chunk in chunks])
    if short.any() and (short := short & ~np.isnat(timestamps)).any():
        if rule.first_year or not request.predicting:
            timestamps = in_their_centuries(timestamps, short, rule.first_year)
        first, last = (str(end.astype("datetime64[Y]")) for end in (timestamps[short].min(), timestamps[short].max()))
        stats.findings.append(
            note(
                "short-years",
                "Column '{column}' writes years with two digits, which were read as {first} to {last}.",
                column=chunks[0].name,
                first=first,
                last=last,
            )
        )
    if len(timestamps) and not request.predicting:
        rule.first_year = first_year_after(timestamps)
    return timestamps


def _short_years(chunk: ColumnChunk) -> np.ndarray:
    if chunk.stored == "date" or chunk.dates.short_years is None:
        return np.zeros(chunk.part.rows, bool)
    return chunk.cells.per_row(chunk.dates.short_years)


def _offsets(chunk: ColumnChunk, written: np.ndarray) -> np.ndarray:
    """Return each row's offset from UTC in minutes, or NaN where it has none."""
    if chunk.stored == "date" and chunk.column.type.tz:
        return np.round((written - chunk.column.cast(pa.timestamp("us")).to_numpy()) / np.timedelta64(1, "m"))
    if chunk.stored != "date" and chunk.dates.offsets is not None:
        return chunk.cells.per_row(chunk.dates.offsets)
    return np.full(len(written), np.nan, np.float32)


def _order_from_elsewhere(chunk: ColumnChunk, in_other_files: set[bool | None], stats: ParseStats) -> bool | None:
    doubtful = chunk.dates.doubtful() & chunk.meant
    if not doubtful.any():
        return None
    if len(orders := chunk.part.day_orders or in_other_files) == 1:
        return next(iter(orders))
    if (order := chunk.dates.monthly_order()) is None:
        raise DataError(
            text(
                "{name}: the dates of column '{column}' can be read with the day or the month first: {places}. Set "
                "'day_first: true' or 'day_first: false'.",
                name=chunk.part.label,
                column=chunk.name,
                places=chunk.cells.places(doubtful),
            )
        )
    stats.findings.append(
        warning(
            "monthly-dates",
            "The dates of column '{column}' can be read both ways, and were taken for the first days of successive "
            "months. Confirm or change that with 'day_first'.",
            column=chunk.name,
        )
    )
    return order


def _read(chunk: ColumnChunk, day_first: bool, stats: ParseStats) -> np.ndarray:
    dates = chunk.dates
    if chunk.rule.type == "date" and not chunk.rule.format and (chunk.meant & ~dates.shaped).any():
        numbers = chunk.numerals.read(".")[0]
        dates.add_numbers(numbers if chunk.cells.numbers is None else np.fmax(chunk.cells.numbers, numbers))
    if (strays := chunk.meant & ~dates.valid(day_first)).any():
        raise chunk.refusal(
            _expected(chunk, day_first),
            strays,
            text(
                "Mend the file, add what means a missing date to 'missing', or say how the dates are written, with "
                "'day_first' or with a format as in 'types: {{{column}: \"%d/%m/%Y\"}}'.",
                column=chunk.name,
            ),
        )
    if _is_half_converted(chunk, day_first):
        raise chunk.refusal(text("dates"), dates.proving(day_first), HALF_CONVERTED)
    stats.gaps.update(chunk.cells.stats(chunk.gaps))
    return chunk.cells.per_row(np.where(chunk.meant, dates.timestamps[day_first], np.datetime64("NaT", "us")))


def _is_half_converted(chunk: ColumnChunk, day_first: bool) -> bool:
    """Whether just those dates that can be read both ways are stored as dates, and so have day and month swapped."""
    dates = chunk.dates
    if not dates.proving(day_first).any() or dates.doubtful().any():
        return False
    days = pd.DatetimeIndex(dates.timestamps[day_first][matches(chunk.cells.values, r"\d{4}-.*")]).dropna()
    if (days.day != days.month).sum() < 3 or days.day.max() > 12:
        return False
    # Swapped back, they fall in the months of the others.
    months = pd.DatetimeIndex(dates.timestamps[day_first][dates.proving(day_first)]).strftime("%Y%m")
    return bool(days.strftime("%Y%d").isin(months).mean() > 0.8)


def _expected(chunk: ColumnChunk, day_first: bool) -> Text:
    dates = chunk.dates
    if chunk.rule.format:
        return text("dates such as {format}", format=chunk.rule.format)
    if not (dates.proving(day_first) | dates.proving(not day_first) | dates.doubtful()).any():
        return text("dates")
    return text("dates with the day first") if day_first else text("dates with the month first")
