"""Giving all the columns of some stacked tables their types."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from igarape.core.threads import WORTH_THREADS, cores
from igarape.data.reading.column_chunk import ColumnChunk, ParseStats
from igarape.data.reading.columns import ColumnReader
from igarape.data.reading.raw_table import ColumnFormat, RawTable, Request


@dataclass(frozen=True)
class TypedColumns:
    """`table`, `blocks` and `size` are as in a `Reading`."""

    table: pd.DataFrame
    rules: dict[str, ColumnFormat]
    stats: dict[str, ParseStats]
    blocks: Callable[[], Iterator[pd.DataFrame]] | None = None
    size: int = 0


def read_columns(parts: list[RawTable], rules: Mapping[str, ColumnFormat], request: Request) -> TypedColumns:
    """Complete the `rules`. The parts give up their cells."""
    readers = column_readers(parts, rules, request)
    for part in parts:
        part.columns = []  # The readers hold them now, and free each once it is read.
    rows = sum(part.rows for part in parts)
    with ThreadPoolExecutor(cores()) as pool:
        each: Any = pool.map if rows * len(rules) >= WORTH_THREADS else map
        list(each(ColumnReader.survey, readers))
        columns = dict(zip(rules, each(_read_and_release, readers), strict=True))
    table = pd.DataFrame(columns, index=pd.RangeIndex(rows), copy=False)
    return TypedColumns(table, dict(rules), {reader.name: reader.stats for reader in readers})


def column_readers(parts: list[RawTable], rules: Mapping[str, ColumnFormat], request: Request) -> list[ColumnReader]:
    return [
        ColumnReader(name, [_chunk(part, name, rule) for part in parts], rule, request) for name, rule in rules.items()
    ]


def _read_and_release(reader: ColumnReader) -> Any:
    values = reader.read()
    if len(values) > 2_000_000:  # Arrow would keep the freed cells for itself, while NumPy asks for more.
        pa.default_memory_pool().release_unused()
    return values


def _chunk(part: RawTable, name: str, rule: ColumnFormat) -> ColumnChunk:
    if name in part.names:
        return ColumnChunk(part, name, part.columns[part.names.index(name)], rule)
    return ColumnChunk(part, name, pa.chunked_array([pa.nulls(part.rows, pa.string())]), rule)
