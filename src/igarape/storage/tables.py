"""Frames as Parquet."""

from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

ROW_GROUP = 500_000


def write_parquet(frame: pd.DataFrame, target: Any) -> None:
    """Equal frames give equal bytes, so that a table's digest says whether later stages must run."""
    table = pa.Table.from_pandas(frame).combine_chunks()
    # Measured values hardly repeat or compress, and trying takes as long as the rest of the writing.
    repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    pq.write_table(
        table,
        target,
        row_group_size=ROW_GROUP,
        use_dictionary=repeating,
        compression={name: "snappy" if name in repeating else "none" for name in table.column_names},
        write_statistics=False,
    )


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
