"""The fast path for a long file whose every line is one row: pyarrow parses it in slabs, on several threads.

It gives up on anything irregular, and the row-by-row reader then does the work, with its messages.
"""

import re
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from igarape.core.threads import in_order
from igarape.data.reading.capacity import Sampler
from igarape.data.reading.codes import may_be_codes
from igarape.data.reading.decoding import TextFile
from igarape.data.reading.fields import Dialect, split_rows
from igarape.data.reading.footer import TAIL_ROWS, split_footer
from igarape.data.reading.header import Layout
from igarape.data.reading.labels import tidy
from igarape.data.reading.raw_table import RawTable, Request, Row
from igarape.data.reading.shapes import is_blank, is_word, trimmed
from igarape.storage.spill import Spill

SLAB = 4 << 20
_TAIL = 1 << 15
_GAPS = 20
_NULLS = ["", "NA", "NaN", "nan", "null", "NULL", "N/A", "n/a"]
_FRACTION = {mark: re.compile(rf" *-?(?=\{mark}?\d)(0|[1-9]\d*|)(\{mark}\d+)?([eE][-+]?\d+)? *") for mark in ".,"}
_PROOF = {mark: re.compile(rf" *-?(0?\{mark}\d+|\d+\{mark}(\d\d?|\d{{4,}})) *") for mark in ".,"}


class _Irregular(Exception):
    """The body is not one plain row a line."""


@dataclass(frozen=True)
class _Parser:
    encoding: str
    dialect: Dialect
    length: int
    positions: list[int]
    first_header: str | None
    typed: frozenset[int]
    decimal: str = "."
    fractions: frozenset[int] = frozenset()
    """The columns parsed straight to numbers. Whole numbers are not, as `007` would lose its zeros unseen."""
    repeating: frozenset[str] = frozenset()
    """The columns of text that are given as dictionaries, by their names in the parsed table."""

    def parse(self, slab: bytes) -> tuple[pa.Table, np.ndarray]:
        """Return a row for each line, and which of them are not blank."""
        plain = slab.isascii()
        if self.encoding != "utf-8" and not plain:
            slab = slab.decode(self.encoding).encode()
        quote = self.dialect.quote if self.dialect.quote.encode() in slab else ""
        if quote and f"{self.dialect.separator} {quote}".encode() in slab:
            raise _Irregular
        types = {str(at): pa.float64() if at in self.fractions else pa.string() for at in self.positions}
        table = csv.read_csv(
            pa.BufferReader(slab),
            csv.ReadOptions(
                column_names=list(map(str, range(self.length))), use_threads=False, block_size=len(slab) + 1
            ),
            csv.ParseOptions(
                delimiter=self.dialect.separator,
                quote_char=quote or False,
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(
                check_utf8=not plain,
                column_types=types,
                include_columns=list(types),
                null_values=_NULLS,
                decimal_point=self.decimal,
            ),
        )
        if quote and len(table) != slab.count(b"\n") + (not slab.endswith(b"\n")):
            raise _Irregular
        first = table.column(0)
        if self.first_header and first.type == pa.string() and pc.index(first, self.first_header).as_py() >= 0:
            raise _Irregular
        cells = [pc.dictionary_encode(table[name]) if name in self.repeating else table[name] for name in types]
        return pa.table(cells, list(types)), self._written(table)

    def packing(self, slab: bytes) -> "_Parser":
        """Return it set to store each distinct text once, in the columns where this slab repeats them."""
        table = self.parse(slab)[0]
        texts = [field.name for field in table.schema if field.type == pa.string()]
        return replace(self, repeating=frozenset(name for name in texts if 4 * len(table[name].unique()) < len(table)))

    def _written(self, table: pa.Table) -> np.ndarray:
        written = np.zeros(len(table), bool)
        for column in sorted(table.columns, key=lambda column: column.type == pa.string()):  # Numbers tell at once.
            cells = (
                pc.not_equal(pc.ascii_trim_whitespace(column), "") if column.type == pa.string() else column.is_valid()
            )
            written |= cells.to_numpy()
            if written.all():
                return written
        # What looks blank may be a row of data: its other columns were not read, or its cells say NA.
        if len(self.positions) < self.length or self.fractions:
            raise _Irregular
        # Words among the numbers soon after a blank line may head another table.
        near = (np.flatnonzero(~written)[:_GAPS, None] + np.arange(1, 5)).clip(max=len(table) - 1).ravel()
        for at in self.typed.intersection(self.positions):
            if any(is_word(trimmed(cell)) for cell in table[str(at)].take(near).to_pylist()):
                raise _Irregular
        return written


def read_bulk(
    file: TextFile,
    dialect: Dialect,
    head: list[Row],
    layout: Layout,
    part: RawTable,
    request: Request,
    sampler: Sampler,
) -> bool:
    """Fill the part's columns and return True, or leave it untouched and return False."""
    positions = request.wanted(part.names)
    rows = head[layout.start :]
    if not rows or not _is_one_byte(dialect.separator) or "\n".encode(file.encoding) != b"\n":
        return False
    header = layout.header[-1].cells if layout.header else []
    first_header = header[positions[0]] if positions[0] < len(header) else None
    plain = _Parser(file.encoding, dialect, layout.length, positions, first_header, layout.typed)
    for parser in (_with_fractions(plain, rows, part, request), plain):
        trial = RawTable(part.name)
        try:
            span = _start(file, rows[0].line), _end(file, dialect, layout, trial, request)
            with closing(_slabs(file, *span)) as slabs:  # Windows cannot delete an unpacked file that is still open.
                table, part.lines = _parse_all(slabs, parser, rows[0].line, sampler, request.spill)
        except (_Irregular, pa.ArrowInvalid, UnicodeError):
            if not parser.fractions:
                return False
        else:
            break
    part.keep_names(positions)
    part.columns, part.notes = table.columns, trial.notes
    part.remarks.findings += trial.remarks.findings
    part.decimals |= {parser.decimal} if parser.fractions else set()
    return True


def _is_one_byte(separator: str | None) -> bool:
    return len((separator or "").encode()) == 1


def _with_fractions(parser: _Parser, rows: list[Row], part: RawTable, request: Request) -> _Parser:
    """Mark the columns whose first rows prove a decimal mark. A later cell that disagrees makes pyarrow fail."""
    if request.as_spelt or request.predicting:
        return parser
    marks = {}
    for position in parser.positions:
        cells = {row.cells[position] for row in rows[:100] if len(row.cells) == parser.length} - set(_NULLS)
        if may_be_codes(part.names[position], pa.array(map(trimmed, cells), pa.string())):
            continue
        if tidy(part.headers[position]) and not request.may_mean(part.names[position], request.settings.types):
            for mark in request.settings.decimal_mark or ".,":
                if any(map(_PROOF[mark].fullmatch, cells)) and all(map(_FRACTION[mark].fullmatch, cells)):
                    marks[position] = mark
    if not marks:
        return parser
    decimal = Counter(marks.values()).most_common(1)[0][0]
    return replace(parser, decimal=decimal, fractions=frozenset(at for at, mark in marks.items() if mark == decimal))


def _start(file: TextFile, line: int) -> int:
    with file.path.open(encoding="latin-1", newline="") as lines:
        return sum(len(lines.readline()) for _ in range(line - 1))


def _end(file: TextFile, dialect: Dialect, layout: Layout, part: RawTable, request: Request) -> int:
    """Return the offset at which the rows of data end."""
    size = file.path.stat().st_size
    with file.path.open("rb") as stream:
        stream.seek(max(0, size - max(_TAIL, 400 * layout.length)))
        lines = stream.read().splitlines(keepends=True)[1:]
    rows = list(split_rows((line.decode(file.encoding) for line in lines), dialect, first=0))
    written = [row for row in rows if not is_blank(row)][-max(TAIL_ROWS, (request.settings.footer or 0) + 1) :]
    kept = split_footer(written, layout, part, request.settings.footer, whole=False)
    # The notes may start before the sample does, and advice needs the true numbers of the lines.
    if not kept or (part.notes and kept < 5) or part.advice:
        raise _Irregular
    after = next((row.line for row in rows if row.line > written[kept - 1].line), len(lines))
    return size - sum(map(len, lines[after:]))


def _slabs(file: TextFile, start: int, end: int) -> Generator[bytes, None, None]:
    with file.path.open("rb") as stream:
        while (left := end - start) > 0:
            size = min(SLAB, left)
            stream.seek(start + size)  # Finding the line's end first spares a copy of the slab.
            size += len(stream.readline(min(SLAB, left - size)))
            stream.seek(start)
            slab = stream.read(size)
            if not slab.endswith(b"\n") and len(slab) < left:
                raise _Irregular
            start += size
            yield slab


def _parse_all(
    slabs: Iterator[bytes], parser: _Parser, line: int, sampler: Sampler, spill: Spill | None
) -> tuple[pa.Table, np.ndarray]:
    tables, starts, masks = [], [], []
    if spill and (first := next(slabs, None)):
        parser, slabs = parser.packing(first), chain([first], slabs)
    for table, written in in_order(parser.parse, slabs):
        starts.append(line)
        masks.append(kept := written & sampler.likely(np.arange(line, line + len(table))))
        line += len(table)
        table = table if kept.all() else table.filter(kept)
        tables.append(spill.keep(table) if spill else table)
    if not tables:
        raise _Irregular
    whole = pa.concat_tables(tables)
    lines = (start + np.flatnonzero(kept) for start, kept in zip(starts, masks, strict=True))
    return whole, spill.numbers(lines, len(whole), line) if spill else np.concatenate(list(lines))
