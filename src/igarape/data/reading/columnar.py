"""Tables that come with their types: Parquet files, and a caller's own frames."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from igarape.core.errors import DataError
from igarape.core.text import text
from igarape.data.reading.body import column_of
from igarape.data.reading.capacity import Sampler, require_memory
from igarape.data.reading.header import too_wide
from igarape.data.reading.labels import distinct_names
from igarape.data.reading.raw_table import RawTable, Request


def read_parquet(name: str, path: Path, request: Request, sampler: Sampler) -> RawTable:
    part = RawTable(name, unit="", usual_decimal=".")
    part.remarks.decisions.append(text("Parquet. Its text is examined for numbers and dates."))
    try:
        with pq.ParquetFile(path) as file:
            # pandas stores the labels of its rows under such a name; they are not data.
            _name(part, [header for header in file.schema_arrow.names if not header.startswith("__index_level_")])
            if len(part.names) > request.settings.limits.columns:
                raise too_wide(part, len(part.names), request)
            part.keep_names(request.wanted(part.names))
            _read_batches(file, part, request, sampler)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{name} is a damaged Parquet file ({error}). Download or write it again.") from None
    return part


def frame_part(frame: pd.DataFrame) -> RawTable:
    part = RawTable("the data", unit="", usual_decimal=".", lines=np.arange(1, len(frame) + 1))
    _name(part, [str(header) for header in frame.columns])
    for _, series in frame.items():
        if series.dtype == object:
            cells = series.where(series.notna(), None)
            part.columns.append(column_of([cell.item() if isinstance(cell, np.generic) else cell for cell in cells]))
        else:
            part.columns.append(_plain(pa.chunked_array(pa.table({"cells": series}).column(0))))
    return part


def _name(part: RawTable, headers: list[str]) -> None:
    part.headers = headers
    part.names, findings = distinct_names(headers)
    part.remarks.findings += findings


def _read_batches(file: pq.ParquetFile, part: RawTable, request: Request, sampler: Sampler) -> None:
    rows, headers = file.metadata.num_rows, list(dict.fromkeys(part.headers))
    sampler.expect(rows)
    first = next(file.iter_batches(1000, columns=headers), None)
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
