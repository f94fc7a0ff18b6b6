"""Delimited and space-aligned text."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

from igarape.core.text import text
from igarape.data.reading.body import read_body
from igarape.data.reading.bulk import read_bulk
from igarape.data.reading.capacity import Sampler, require_memory
from igarape.data.reading.decoding import TextFile
from igarape.data.reading.fields import EXCEL_HINT, Dialect, guess_separator, split_rows
from igarape.data.reading.header import HEAD_ROWS, find_layout, too_wide
from igarape.data.reading.raw_table import RawTable, Request, Row
from igarape.data.reading.settings import ALIGNED, SPACES
from igarape.data.reading.shapes import is_comment, is_value
from igarape.data.reading.spaced import with_prose_whole, without_remarks

BULK_FROM = 1 << 18
"""The size in bytes from which the fast path is worth trying."""
_HEAD_CHARACTERS = 1 << 18


def read_delimited(file: TextFile, request: Request, sampler: Sampler) -> RawTable:
    settings, part = request.settings, RawTable(file.name)
    with closing(file.lines()) as lines:
        first_lines = _first_lines(lines, HEAD_ROWS + max(settings.header or [0]))
        dialect = Dialect(settings.separator or guess_separator(first_lines, settings.quote), settings.quote)
        part.usual_decimal = "." if dialect.separator in (",", SPACES, ALIGNED) else None
        _say_how(file, dialect, part)
        rows = split_rows(chain(first_lines, lines), dialect)
        head = _without_marks(list(islice(rows, len(first_lines))), dialect)
        spaced = dialect.separator in (SPACES, ALIGNED)
        head = with_prose_whole(head, first_lines) if spaced else head
        if (widest := max((len(row.cells) for row in head), default=0)) > 4 * settings.limits.columns:
            raise too_wide(part, widest, request)
        layout = find_layout(head, part, request)
        size = file.path.stat().st_size
        sampler.expect(expected := _expected_rows(file, size))
        body = [row for row in head[layout.start :] if len(row.cells) == layout.length]
        needed = expected * sampler.share * _row_bytes(body, request.wanted(part.names))
        require_memory(file.name, 0 if request.spill else needed, settings)
        by_rows = size < BULK_FROM or part.publisher.tabulates
        if by_rows or not read_bulk(file, dialect, head, layout, part, request, sampler):
            require_memory(file.name, needed, settings)
            below: Iterable[Row] = chain(head[layout.start :], rows)
            read_body(without_remarks(below, layout, part) if spaced else below, layout, part, request, sampler)
    return part


def _first_lines(lines: Iterator[str], count: int) -> list[str]:
    """Take `count` lines besides comments and blank ones, or fewer if they are very long."""
    taken, characters = [], 0
    for line in lines:
        taken.append(line)
        characters += len(line)
        count -= bool(line.strip()) and not line.startswith("#")
        if count <= 0 or (characters > _HEAD_CHARACTERS and count < HEAD_ROWS - 20) or len(taken) > 100_000:
            break
    return taken


def _without_marks(rows: list[Row], dialect: Dialect) -> list[Row]:
    """Blank Excel's `sep=` line, and make each comment at the top one cell, but for a last one that is the header."""
    if rows and dialect.separator and EXCEL_HINT.fullmatch(dialect.separator.join(rows[0].cells)):
        rows[0] = Row(rows[0].line, [])
    end = next((at for at, row in enumerate(rows) if any(row.cells) and not is_comment(row)), 0)
    comments = [at for at in range(end) if any(rows[at].cells)]
    for at in comments:
        (line, cells), below = rows[at], rows[end].cells
        names = cells[1:] if dialect.separator in (SPACES, ALIGNED) and cells[0] == "#" else cells
        if at == comments[-1] and len(names) == len(below) and any(is_value(cell.strip()) for cell in below):
            rows[at] = Row(line, [names[0].removeprefix("# ") if len(comments) > 1 else names[0], *names[1:]])
        elif len(cells) != len(below) or cells[0].startswith("# ") or names is not cells:
            rows[at] = Row(line, [" ".join(cells)])
    return rows


def _expected_rows(file: TextFile, size: int) -> float:
    """Estimate the number of lines from a few places across the file."""
    chunks = []
    with file.path.open("rb") as stream:
        for tenth in range(10):
            stream.seek(size * tenth // 10)
            chunks.append(stream.read(1 << 15))
    sample = b"".join(chunks)
    return size * max(sample.count(b"\n"), sample.count(b"\r"), 1) / max(len(sample), 1)


def _row_bytes(rows: Iterable[Row], positions: list[int]) -> float:
    """A cell is held as text or as eight bytes, and part of the table is held twice while it takes its types."""
    sizes = [sum(8 + len(row.cells[at]) for at in positions) for row in islice(rows, 50)]
    return 1.5 * sum(sizes) / max(len(sizes), 1)


def _say_how(file: TextFile, dialect: Dialect, part: RawTable) -> None:
    if dialect.separator is None:
        said = text("Text in {encoding}, with a single column.", encoding=file.encoding)
    else:
        separator = {"\t": "tab", SPACES: SPACES, ALIGNED: ALIGNED}.get(dialect.separator, f"'{dialect.separator}'")
        said = text("Text in {encoding}, with the separator {separator}.", encoding=file.encoding, separator=separator)
    part.remarks.decisions.append(said)
