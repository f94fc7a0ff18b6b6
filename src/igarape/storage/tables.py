"""Frames as Parquet."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

ROW_GROUP = 500_000


def write_parquet(frame: pd.DataFrame, target: Any) -> None:
    """Equal frames give equal bytes, so that a table's digest says whether later stages must run."""
    table = pa.Table.from_pandas(frame).combine_chunks()
    pq.write_table(table, target, row_group_size=ROW_GROUP, **_options(table.schema))


def write_blocks(empty: pd.DataFrame, blocks: Iterable[pd.DataFrame], target: Any) -> None:
    """Write a table whose rows are numbered from 0, given its types and `attrs` in an `empty` frame."""
    schema = pa.Table.from_pandas(empty, preserve_index=False).schema
    with pq.ParquetWriter(target, schema, **_options(schema)) as writer, ThreadPoolExecutor(1) as thread:
        writing = thread.submit(int)
        for block in blocks:  # Each is made while the one before is written.
            table = pa.Table.from_pandas(block, schema, preserve_index=False)
            writing.result()
            writing = thread.submit(writer.write_table, table, len(block) or None)
        writing.result()


def _options(schema: pa.Schema) -> dict[str, Any]:
    # Measured values hardly repeat or compress, and trying takes as long as the rest of the writing.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    compression = {name: "snappy" if name in repeating else "none" for name in schema.names}
    return {"use_dictionary": repeating, "compression": compression, "write_statistics": False}


def read_blocks(source: Any, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
    """Give the blocks that `write_blocks` wrote, each with its rows' numbers.

    Those of a few columns come joined, up to the cells of a whole one, unless they hold text, which may be of any size.
    """
    with pq.ParquetFile(source, pre_buffer=False) as file:
        start, schema, groups = 0, file.schema_arrow, range(file.num_row_groups)
        sized = columns and all(pa.types.is_primitive(schema.field(name).type) for name in columns)
        together = len(schema) // len(columns) if columns and sized else 1
        for first in groups[::together]:
            table = file.read_row_groups(list(groups[first : first + together]), columns)
            yield table.to_pandas(split_blocks=True).set_axis(pd.RangeIndex(start, start + len(table)))
            start += len(table)


def read_parquet(source: Any, columns: list[str] | None = None) -> pd.DataFrame:
    # Each column is freed as it is converted, which halves the peak memory.
    return pq.ParquetFile(source).read(columns).to_pandas(split_blocks=True, self_destruct=True)


def read_head(source: Any, rows: int) -> pd.DataFrame:
    with pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False) as file:
        return pa.Table.from_batches(islice(file.iter_batches(rows), 1), file.schema_arrow).to_pandas()


def shape_of(source: Any) -> tuple[int, int]:
    """Return a file's rows and columns, without reading them."""
    file = pq.ParquetFile(source)
    return file.metadata.num_rows, sum(not name.startswith("__index_level_") for name in file.schema_arrow.names)


def from_bytes(data: bytes) -> pd.DataFrame:
    return read_parquet(pa.BufferReader(data))
