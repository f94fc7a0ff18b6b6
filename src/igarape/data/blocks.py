"""A table that is read a block of rows at a time, since it may be too large to hold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa


@dataclass(frozen=True)
class Blocks:
    """`read` gives the blocks in order, with some columns or with all for `None`. Their index numbers the rows."""

    read: Callable[[list[str] | None], Iterable[pd.DataFrame]]
    rows: int

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """Return a table that is in memory, as one block."""
        return cls(lambda columns: [table if columns is None else table[columns]], len(table))

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return iter(self.read(None))

    def first(self) -> pd.DataFrame:
        """Return the first block that has rows, if any has."""
        return next((block for block in self if len(block) or not self.rows), pd.DataFrame())

    def without(self, labels: np.ndarray) -> "Blocks":
        if not len(labels):
            return self
        return replace(self.mapped(lambda block: block[~block.index.isin(labels)]), rows=self.rows - len(labels))

    def mapped(self, change: Callable[[pd.DataFrame], pd.DataFrame]) -> "Blocks":
        return Blocks(lambda columns: map(change, self.read(columns)), self.rows)

    def at(self, labels: np.ndarray, columns: list[str] | None = None) -> pd.DataFrame:
        """Return the rows with these index labels, once each and in the table's order."""
        if not len(labels):
            return next(iter(self.read(columns))).iloc[:0]
        return pd.concat([block[block.index.isin(labels)] for block in self.read(columns)])

    def whole(self, columns: list[str] | None) -> pd.DataFrame:
        return pd.DataFrame(index=pd.RangeIndex(self.rows)) if columns == [] else pd.concat(list(self.read(columns)))


def as_arrow(block: pd.DataFrame) -> pa.Table:
    """Return a block with its index, for `stacked`."""
    table = pa.Table.from_pandas(block, preserve_index=False).replace_schema_metadata()
    columns = [pa.nulls(len(each)) if each.null_count == len(each) else each for each in table.columns]
    return pa.table([block.index.to_numpy("int64"), *columns], ["", *table.column_names])


def stacked(blocks: list[pa.Table], like: pd.DataFrame) -> pd.DataFrame:
    """Return blocks from `as_arrow` as one frame. Whole numbers become floats where another block has those, or gaps.

    A column with no value in any of them takes its type from the frame `like`.
    """
    schema = pa.unify_schemas([block.schema for block in blocks], promote_options="permissive")
    table = pa.concat_tables(block.cast(schema, safe=False) for block in blocks)
    frame = table.remove_column(0).to_pandas(split_blocks=True).set_axis(table.column(0).to_numpy())
    for name in (name for name, cells in frame.items() if cells.dtype == object):
        frame[name] = frame[name].astype("float64" if like[name].dtype.kind in "bi" else like[name].dtype)
    return frame
