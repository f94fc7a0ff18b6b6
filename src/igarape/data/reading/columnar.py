"""Tables that come with their types: Parquet files, a caller's own frames, and what other such formats share."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from igarape.core.arrays import blocks
from igarape.core.errors import DataError
from igarape.core.names import is_quantity_name
from igarape.core.text import text
from igarape.data.reading.body import column_of
from igarape.data.reading.capacity import Sampler, require_memory
from igarape.data.reading.cells import is_text, matches
from igarape.data.reading.header import too_wide
from igarape.data.reading.labels import distinct_names
from igarape.data.reading.raw_table import RawTable, Request
from igarape.storage.spill import Spill


def read_parquet(name: str, path: Path, request: Request, sampler: Sampler) -> RawTable:
    part = RawTable(name, unit="", usual_decimal=".")
    part.remarks.decisions.append(text("Parquet. Its text is examined for numbers and dates."))
    try:
        with pq.ParquetFile(path, pre_buffer=not request.spill) as file:
            # pandas stores the labels of its rows under such a name; they are not data.
            headers = [header for header in file.schema_arrow.names if not header.startswith("__index_level_")]
            choose_columns(part, headers, request)
            _read_batches(file, part, request, sampler)
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):  # The system's, such as a full disk. Arrow's own have no number.
            raise
        raise DataError(
            text("{name} is a damaged Parquet file ({error}). Download or write it again.", name=name, error=error)
        ) from None
    return part


def frame_part(frame: pd.DataFrame) -> RawTable:
    part = RawTable("", unit="", usual_decimal=".", lines=np.arange(1, len(frame) + 1))
    _name(part, [str(header) for header in frame.columns])
    for _, series in frame.items():
        if series.dtype == object:
            cells = series.where(series.notna(), None)
            part.columns.append(column_of([cell.item() if isinstance(cell, np.generic) else cell for cell in cells]))
        else:
            part.columns.append(_plain(pa.chunked_array(pa.table({"cells": series}).column(0))))
    return part


def choose_columns(part: RawTable, headers: list[str], request: Request) -> list[int]:
    """Name the columns of a format that lists them, and return the positions of those that are to be read."""
    if len(headers) > request.settings.limits.columns:
        raise too_wide(part, len(headers), request)
    _name(part, headers)
    part.keep_names(positions := request.wanted(part.names))
    return positions


def looks_like_codes(name: str, column: pa.ChunkedArray) -> bool:
    """Whether a column that was stored as text, though its format has numbers, holds plain digits and no quantity."""
    if not is_text(column) or is_quantity_name(name):
        return False
    values = pc.unique(column)
    return bool(matches(values, r"\s*\d+\s*").any() and not matches(values, r"\s*(-\d+|-?[\d.,]*[.,]\d+)\s*").any())


def keep_as_codes(part: RawTable, names: list[str]) -> None:
    """Have these columns read as text, unless `types` says otherwise."""
    if names:
        part.publisher = replace(part.publisher, codes=f"^({'|'.join(map(re.escape, names))})$")


def _name(part: RawTable, headers: list[str]) -> None:
    part.headers = headers
    part.names, findings = distinct_names(headers)
    part.remarks.findings += findings


def _read_batches(file: pq.ParquetFile, part: RawTable, request: Request, sampler: Sampler) -> None:
    rows, headers = file.metadata.num_rows, list(dict.fromkeys(part.headers))
    sampler.expect(rows)
    first = next(file.iter_batches(1000, columns=headers), None)
    if request.spill and first is not None and len(headers) == len(part.headers):
        # Whole numbers too large for int64 make one batch's type differ from the others'. It is then read whole.
        with suppress(pa.ArrowInvalid):
            _spill_batches(file, part, request.spill)
            return
    if first is not None:
        row_bytes = max(first.nbytes / len(first), 8 * len(headers))
        require_memory(part.name, 1.5 * rows * sampler.share * row_bytes, request.settings)
    lines = np.arange(1, rows + 1)
    drawn = sampler.likely(lines)
    if drawn.all():
        table = file.read(headers)
    else:
        batches, start = [], 0
        for batch in file.iter_batches(columns=headers):
            batches.append(batch.filter(drawn[start : start + len(batch)]))
            start += len(batch)
        table = pa.Table.from_batches(batches)
    if table.column_names != part.headers:
        _name(part, table.column_names)
    part.columns, part.lines = [_plain(column) for column in table.columns], lines[drawn]


def _spill_batches(file: pq.ParquetFile, part: RawTable, spill: Spill) -> None:
    batches = (pa.Table.from_batches([batch]) for batch in file.iter_batches(columns=part.headers))
    table = pa.concat_tables(spill.keep(pa.table(list(map(_plain, each.columns)), part.headers)) for each in batches)
    lines = (np.arange(each.start, min(each.stop, len(table))) + 1 for each in blocks(len(table), 1))
    part.columns, part.lines = table.columns, spill.numbers(lines, len(table))


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a column as whole numbers, numbers, truth values, moments or text."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _plain(column.cast(kind.value_type))
    if pa.types.is_integer(kind):
        try:
            return column.cast(pa.int64())
        except pa.ArrowInvalid:
            return column.cast(pa.large_string())
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.float64())
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
    if kind in (pa.bool_(), pa.string(), pa.large_string()):
        return column
    if pa.types.is_string_view(kind) or pa.types.is_null(kind):
        return column.cast(pa.large_string())
    cells = column.to_pylist()
    return column_of([cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else cell for cell in cells])
