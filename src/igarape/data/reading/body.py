"""Rows as columns, with every row that is not plain data dropped and reported, or refused."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, filterfalse, islice
from typing import Any

import numpy as np
import pyarrow as pa

from igarape.core.errors import DataError
from igarape.core.findings import note, warning
from igarape.core.text import text
from igarape.data.reading.capacity import Sampler
from igarape.data.reading.footer import TAIL_ROWS, split_footer
from igarape.data.reading.header import Layout
from igarape.data.reading.labels import tidy
from igarape.data.reading.raw_table import RawTable, Request, Row
from igarape.data.reading.second_table import first_table
from igarape.data.reading.shapes import (
    TITLE_ROWS,
    excerpt,
    filled,
    is_blank,
    is_comment,
    is_rule,
    is_value,
    is_word,
    spell,
    trimmed,
)

_BATCH_CELLS = 400_000


class RaggedRow(DataError):
    """A row has another number of fields than its table."""


def read_body(rows: Iterable[Row], layout: Layout, part: RawTable, request: Request, sampler: Sampler) -> None:
    """Fill the part's columns from the rows below its header."""
    whole = part.publisher.tabulates  # Its subtotals show only by the labels of all its rows.
    positions = list(range(len(part.names))) if whole else request.wanted(part.names)
    data = _Sifter(layout, part, request).sift(_without_footer(rows, layout, part, request.settings.footer))
    batches: list[list[Any]] = []
    lines = [np.empty(0, np.int64)]
    while batch := list(islice(data, _BATCH_CELLS // layout.length + 1)):
        numbers = np.array([row.line for row in batch])
        drawn = sampler.likely(numbers) | whole
        columns = list(zip(*(row.cells for row, kept in zip(batch, drawn, strict=True) if kept), strict=False))
        if columns:
            # Only a whole column of a sheet shows whether its cells share a type.
            batches.append(
                [pa.array(columns[at], pa.string()) if part.unit == "line" else columns[at] for at in positions]
            )
            lines.append(numbers[drawn])
    part.keep_names(positions)
    part.lines = np.concatenate(lines)
    if layout.length == 1 and sampler.share == 1:
        _say_where_blank(part, layout)
    for chunks in ([batch[at] for batch in batches] for at in range(len(positions))):
        cells = None if part.unit == "line" else [cell for chunk in chunks for cell in chunk]
        part.columns.append(pa.chunked_array(chunks, pa.string()) if cells is None else column_of(cells))


def _say_where_blank(part: RawTable, layout: Layout) -> None:
    """In a table of one column, a missing value and a blank line look the same."""
    lines = np.insert(part.lines, 0, [row.line for row in layout.header[-1:]])
    gaps = np.flatnonzero(np.diff(lines) > 1)
    if len(gaps):
        line = str(lines[gaps[0]] + 1)
        part.remarks.findings.append(
            note("blank-lines", "Blank lines among the values were left out, from line {line}.", line=line)
        )


def column_of(cells: Sequence[Any]) -> pa.ChunkedArray:
    """Hold the cells of a sheet or of JSON. Among text, true numbers stand apart: their `1.234` is never in doubt."""
    cells = [None if cell == "" else cell for cell in cells]
    types = set(map(type, cells)) - {type(None)}
    if types and types <= {date, datetime} and not any(getattr(cell, "tzinfo", None) for cell in cells):
        timestamps = [datetime(cell.year, cell.month, cell.day) if type(cell) is date else cell for cell in cells]
        return pa.chunked_array([pa.array(timestamps, pa.timestamp("us"))])
    if types == {bool}:
        return pa.chunked_array([pa.array(cells, pa.bool_())])
    numbers = [float(cell) if _is_number(cell) else None for cell in cells]
    if types and numbers.count(None) == cells.count(None):
        whole = all(number is None or (number.is_integer() and abs(number) <= 2**53) for number in numbers)
        return pa.chunked_array([pa.array(numbers, pa.float64()).cast(pa.int64() if whole else pa.float64())])
    texts = pa.array([spell(cell).encode(errors="replace") for cell in cells], pa.string())
    if numbers.count(None) == len(cells):
        return pa.chunked_array([texts])
    return pa.chunked_array([pa.StructArray.from_arrays([texts, pa.array(numbers, pa.float64())], ["text", "number"])])


def _is_number(cell: Any) -> bool:
    """A whole number too long for a float is a code."""
    return type(cell) in (float, Decimal) or (type(cell) is int and abs(cell) <= 2**53)


def _without_footer(rows: Iterable[Row], layout: Layout, part: RawTable, footer: int | None) -> Iterator[Row]:
    tail: deque[Row] = deque()
    written, most = filterfalse(is_blank, rows), max(TAIL_ROWS, footer or 0)
    taken: list[Row] = []
    for row in first_table(written, layout, part, taken) if footer is None else written:
        tail.append(row)
        if len(tail) > most:
            yield tail.popleft()
    end = split_footer(list(tail), layout, part, footer, whole=len(tail) < most, below=chain(taken, written))
    yield from islice(tail, end)


class _Sifter:
    """Passes on the rows of data, each with the table's number of fields."""

    def __init__(self, layout: Layout, part: RawTable, request: Request) -> None:
        self.layout, self.part, self.ragged = layout, part, request.settings.ragged
        self.headers = {tuple(filled(row)) for row in layout.header}
        self.first_names = {filled(row)[0] for row in layout.header} | {""}
        self.repeats: list[int] = []
        self.asides: list[int] = []
        self.mended: list[int] = []

    def sift(self, rows: Iterable[Row]) -> Iterator[Row]:
        held: list[Row] = []  # Odd rows, which are titles if a repeated header comes next.
        length = self.layout.length
        for row in rows:
            if trimmed(row.cells[0]) in self.first_names and tuple(filled(row)) in self.headers:
                self.repeats.append(row.line)
                yield from self._mended(other for other in held if not self._is_title(other))
                self.asides += [other.line for other in held if self._is_title(other)]
                held.clear()
            elif len(row.cells) != length or (length > 1 and not row.cells[-1] and self._is_title(row)):
                held.append(row)
                if len(held) > TITLE_ROWS:
                    yield from self._mended([held.pop(0)])
            else:
                if held:
                    yield from self._mended(held)
                    held.clear()
                yield row
        yield from self._mended(held)
        self._report()

    def _is_title(self, row: Row) -> bool:
        cells = filled(row)
        lone = len(cells) == 1 and self.layout.named > 1
        return is_word(cells[0]) and (lone or (len(cells) == 2 and cells[0].endswith(":")))

    def _mended(self, rows: Iterable[Row]) -> Iterator[Row]:
        length = self.layout.length
        for row in rows:
            if len(row.cells) == length or self._differs_by_closing_separators(row):
                yield Row(row.line, (row.cells + [""] * length)[:length])
            elif is_rule(row) or (is_comment(row) and not is_value(trimmed(row.cells[-1]))):
                self.asides.append(row.line)
            elif self.ragged == "drop":
                self.mended.append(row.line)
            elif self.ragged == "pad" and len(row.cells) < length:
                self.mended.append(row.line)
                # Its cells may have shifted, and a word that landed among numbers is no value.
                cells = ["" if self._is_misplaced(at, cell) else cell for at, cell in enumerate(row.cells)]
                yield Row(row.line, cells + [""] * (length - len(cells)))
            else:
                raise self._refusal(row)

    def _is_misplaced(self, position: int, cell: Any) -> bool:
        return position in self.layout.typed and is_word(trimmed(cell))

    def _differs_by_closing_separators(self, row: Row) -> bool:
        """A lost or extra separator further left would leave the last named field blank, or fill the one after it."""
        named = self.layout.named
        cells = [trimmed(cell) for cell in row.cells]
        if len(cells) < named or any(cells[named:]) or not cells[named - 1]:
            return False
        return not any(self._is_misplaced(position, cell) for position, cell in enumerate(cells))

    def _refusal(self, row: Row) -> DataError:
        closing = self.layout.length - self.layout.named
        found = len(row.cells) - closing * (not tidy(row.cells[-1]))
        if row.line in self.part.advice:
            advice = text("{advice} If it is a row of data, mend the line.", advice=self.part.advice[row.line])
        elif self.layout.typed and not any(map(is_value, filled(row))) and len(" ".join(row.cells).split()) > 3:
            advice = text(
                "It reads like a remark: set 'ragged: drop' to leave it out. If it is a row of data, mend the line."
            )
        elif len(row.cells) < self.layout.length:
            advice = text(
                "Set 'ragged: pad' if only its last fields are missing, or 'ragged: drop' to leave it out; or mend "
                "the line."
            )
        else:
            advice = text(
                "A value that holds the separator, such as 1,5, needs quotes around it. Mend the line, or set "
                "'ragged: drop' to leave it out."
            )
        return RaggedRow(
            text(
                "{name}, line {line:d}: found {found:field|fields} where the table has {expected} ('{start}'). "
                "{advice} If the table itself was misjudged, set 'separator', 'header' or 'footer'.",
                name=self.part.name,
                line=row.line,
                found=found,
                expected=self.layout.named,
                start=excerpt([" | ".join(row.cells)], 100),
                advice=advice,
            )
        )

    def _report(self) -> None:
        findings = self.part.remarks.findings
        if self.repeats:
            lines = [str(line) for line in self.repeats]
            findings.append(
                warning("header-repeated", "The header is repeated on line {lines}, which was left out.", lines=lines)
            )
        if self.asides:
            lines = [str(line) for line in sorted(self.asides)]
            findings.append(warning("asides", "Left out titles or comments among the rows: line {lines}.", lines=lines))
        lines = [str(line) for line in self.mended]
        if lines and self.ragged == "drop":
            findings.append(
                warning(
                    "ragged-dropped",
                    "Left out {n:row|rows} with the wrong number of fields: line {lines}.",
                    n=len(lines),
                    lines=lines,
                )
            )
        elif lines:
            findings.append(
                warning(
                    "ragged-padded",
                    "Filled {n:short row|short rows} with missing values: line {lines}. Their values may stand in the "
                    "wrong columns.",
                    n=len(lines),
                    lines=lines,
                )
            )
