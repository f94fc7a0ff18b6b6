"""Giving types to a table that is too large to hold, a block of rows at a time.

Each block goes through the same reader as a whole table does, and so does a sample from all along the table, for what
shows only across blocks. Where all come to the same reading of a column, that is the whole column's. Where they differ,
or one stops or is in doubt, that column alone is read whole.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from igarape.core.errors import DataError
from igarape.core.text import text
from igarape.core.threads import in_order
from igarape.data.reading.capacity import require_memory
from igarape.data.reading.centuries import first_year_after
from igarape.data.reading.column_chunk import ParseStats
from igarape.data.reading.columns import ColumnReader
from igarape.data.reading.raw_table import ColumnFormat, RawTable, Request
from igarape.data.reading.typed_columns import TypedColumns, column_readers
from igarape.storage.packing import packed
from igarape.storage.spill import Spill

BLOCK_CELLS = 3_000_000
STRETCHES, STRETCH_ROWS = 100, 50
"""The sample has so many stretches of each long file, and as many of all the short ones together."""
_GUESSES = {"bracketed", "lost-zeros", "mixed-column", "monthly-dates", "number-format", "short-years"}
"""Findings of what one block had to guess, and the whole column may prove."""


@dataclass(frozen=True)
class _Piece:
    """One column of one block. `values` is `None` if it could not be read, and else is `dtype` packed small."""

    values: pa.ChunkedArray | None
    dtype: pa.DataType
    size: int
    """In bytes, unpacked."""
    kind: str
    rule: ColumnFormat
    stats: ParseStats

    @property
    def blank(self) -> bool:
        return self.values is not None and self.values.null_count == len(self.values)


@dataclass(frozen=True)
class _Column:
    """`values` has an entry for each block, which may be of a narrower type than `dtype`, or blank and of any."""

    values: list[Any]
    dtype: pa.DataType
    size: int
    rule: ColumnFormat
    stats: ParseStats

    def block(self, number: int) -> pa.Array | pa.ChunkedArray:
        values = self.values[number]
        return (
            pa.nulls(len(values), self.dtype)
            if values.null_count == len(values)
            else values.cast(self.dtype, safe=False)
        )


def read_blockwise(
    parts: list[RawTable], rules: Mapping[str, ColumnFormat], request: Request, spill: Spill
) -> TypedColumns:
    rows = max(1, BLOCK_CELLS // len(rules))
    total = sum(part.rows for part in parts)
    samples = [
        _sample(part, STRETCHES if part.rows > rows else STRETCHES * part.rows // (total or 1) + 2, spill)
        for part in parts
    ]
    sampled = _read_block(samples, rules, request, spill)
    blocks = list(blocks_of(parts, rows))
    stretches = ([stretch for _, stretch in block] for block in blocks)
    read = list(in_order(partial(_read_block, rules=rules, request=request, spill=spill), stretches))
    for block in blocks:
        for own, stretch in block:
            own.decimals |= stretch.decimals
            own.day_orders |= stretch.day_orders
    starts = [0, *accumulate(sum(stretch.rows for _, stretch in block) for block in blocks)]
    columns = {}
    for name, rule in rules.items():
        pieces = [each[name] for each in read]
        if _agree([*pieces, sampled[name]]):
            columns[name] = _joined(pieces, sampled[name], starts)
        else:
            reader, values = _read_whole(name, parts, rule, request, spill)
            columns[name] = _Column(
                [values[start:stop] for start, stop in pairwise(starts)], values.type, values.nbytes, rule, reader.stats
            )
    return _as_table(columns, starts, spill)


def _sample(part: RawTable, count: int, spill: Spill) -> RawTable:
    """Return so many stretches from all along a table. What they prove, it is taken to have proved."""
    if part.rows <= count * STRETCH_ROWS:
        return part
    stretches = [
        part.stretch(start, start + STRETCH_ROWS)
        for start in np.linspace(0, part.rows - STRETCH_ROWS, count).astype(int)
    ]
    columns = [
        pa.chunked_array([pa.concat_arrays([chunk for each in stretches for chunk in each.columns[at].chunks])])
        for at in range(len(part.columns))
    ]
    sample = replace(part, columns=columns, lines=np.concatenate([each.lines for each in stretches]))
    spill.release()
    return sample


def blocks_of(parts: list[RawTable], rows: int) -> Iterator[list[tuple[RawTable, RawTable]]]:
    """Cut long tables and gather short ones. Each stretch comes with the table that it is from."""
    block: list[tuple[RawTable, RawTable]] = []
    held = 0
    for part in parts:
        for start in range(0, max(part.rows, 1), rows):
            stretch = part.stretch(start, start + rows)
            if held and held + stretch.rows > rows:
                yield block
                block, held = [], 0
            block.append((part, stretch))
            held += stretch.rows
    yield block


def _read_block(
    block: list[RawTable], rules: Mapping[str, ColumnFormat], request: Request, spill: Spill
) -> dict[str, _Piece]:
    readers = column_readers(block, deepcopy(dict(rules)), request)
    parsed = {reader.name: reader.chunks[0].column for reader in readers}
    for reader in readers:
        reader.survey()
    arrays = {}
    for reader in readers:
        with suppress(DataError):
            arrays[reader.name] = _arrow(reader.read())
    # Numbers that stay as they were parsed are on disk already.
    new = spill.keep(packed(pa.table({name: values for name, values in arrays.items() if values != parsed[name]})))
    kept = {name: new[name] if name in new.column_names else parsed[name] for name in arrays}
    pieces = {}
    for each in readers:
        values = arrays.get(each.name, pa.nulls(0))
        pieces[each.name] = _Piece(kept.get(each.name), values.type, values.nbytes, each.kind, each.rule, each.stats)
    return pieces


def _read_whole(
    name: str, parts: list[RawTable], rule: ColumnFormat, request: Request, spill: Spill
) -> tuple[ColumnReader, pa.ChunkedArray]:
    (reader,) = column_readers(parts, {name: rule}, request)
    needed = sum(chunk.column.nbytes + 24 * chunk.part.rows for chunk in reader.chunks)
    where = text("Column '{column}', which is not written alike all along the source,", column=name)
    require_memory(where, needed, request.settings)
    reader.survey()
    return reader, spill.keep(pa.table({name: _arrow(reader.read())}))[name]


def _arrow(values: Any) -> pa.ChunkedArray:
    converted = pa.array(values, from_pandas=True)
    return converted if isinstance(converted, pa.ChunkedArray) else pa.chunked_array([converted])


def _written(pieces: Sequence[_Piece]) -> Sequence[_Piece]:
    """A blank block says nothing of its column's type, unless all are blank."""
    return [each for each in pieces if not each.blank] or pieces


def _agree(pieces: Sequence[_Piece]) -> bool:
    if any(each.values is None or each.stats.doubts or each.stats.second_hour for each in pieces):
        return False
    if any(finding.code in _GUESSES for each in pieces for finding in each.stats.findings):
        return False
    written = _written(pieces)
    rules = [each.rule for each in written]
    forms = {(each.kind, bool(each.rule.code_widths), str(each.rule.offsets), each.rule.clock) for each in written}
    if len(forms) > 1:
        return False
    if any(len({getattr(rule, key) for rule in rules} - {None}) > 1 for key in ("decimal", "day_first")):
        return False
    if written[0].kind != "number":
        # A mark for a gap among numbers is a value among texts.
        return written[0].kind != "text" or not any(
            each.blank and (each.stats.gaps or each.stats.zeros) for each in pieces
        )
    # A -9999 is a gap only if it is far below the values of every block.
    marks = pd.to_numeric(
        pd.Series([mark for each in pieces for mark in each.stats.gaps], dtype=object), errors="coerce"
    )
    lowest = min((rule.lowest for rule in rules if rule.lowest is not None), default=0)
    return not ((marks < 0) & (lowest < marks / 3)).any() and len({rule.percent for rule in rules}) == 1


def _joined(pieces: Sequence[_Piece], sampled: _Piece, starts: Sequence[int]) -> _Column:
    """Return the column of blocks that agree. Whole numbers and truth values become floats if any block has a gap."""
    written = _written(pieces)
    rules, types = [each.rule for each in written], {each.dtype for each in written}
    dtype = types.pop()
    if types or (len(written) < len(pieces) and dtype in (pa.int64(), pa.bool_())):
        dtype = pa.float64()

    def known(key: str) -> list[Any]:
        return [value for rule in rules if (value := getattr(rule, key)) is not None]

    dated = pa.types.is_timestamp(dtype) and not written[0].blank
    widths = [width for rule in rules for width in rule.code_widths]
    rule = replace(
        rules[-1],
        type=rules[-1].type if written[0].blank else "integer" if dtype == pa.int64() else written[0].kind,
        decimal=next(iter(known("decimal")), None),
        day_first=next(iter(known("day_first")), None),
        lowest=min(known("lowest"), default=None),
        size=median(known("size")),
        code_widths=[min(widths), max(widths)] if widths else [],
        like_numbers=sampled.rule.like_numbers or any(known("like_numbers")),
        first_year=first_year_after(_extremes(written)) if known("first_year") and dated else None,
    )
    stats = ParseStats(
        sum((each.stats.gaps for each in pieces), Counter()), sum((each.stats.zeros for each in pieces), Counter())
    )
    for each, start in zip(pieces, starts, strict=False):
        stats.lone |= {mark: start + row for mark, row in each.stats.lone.items()}
    findings = [found for each in (sampled, *pieces) for found in each.stats.findings]
    stats.findings = [
        next(each for each in findings if each.code == code) for code in dict.fromkeys(each.code for each in findings)
    ]
    return _Column([each.values for each in pieces], dtype, sum(each.size for each in pieces), rule, stats)


def _extremes(pieces: Sequence[_Piece]) -> np.ndarray:
    """Return each block's first and last moment."""
    ends = (pa.array(pc.min_max(each.values).values()).cast(each.dtype) for each in pieces)
    return np.concatenate([each.to_numpy() for each in ends])


def _as_table(columns: Mapping[str, _Column], starts: Sequence[int], spill: Spill) -> TypedColumns:
    schema = pa.schema({name: column.dtype for name, column in columns.items()})

    def blocks() -> Iterator[pd.DataFrame]:
        for number, (start, stop) in enumerate(pairwise(starts)):
            table = pa.table([column.block(number) for column in columns.values()], schema=schema)
            yield table.to_pandas(split_blocks=True).set_axis(pd.RangeIndex(start, stop))
            spill.release()

    return TypedColumns(
        schema.empty_table().to_pandas(),
        {name: column.rule for name, column in columns.items()},
        {name: column.stats for name, column in columns.items()},
        blocks,
        sum(column.size for column in columns.values()),
    )
