"""Text whose fields are parted by spaces, where prose and remarks split into fields too."""

import re
from collections.abc import Iterable, Iterator, Sequence

from igarape.core.findings import note
from igarape.data.reading.header import Layout
from igarape.data.reading.header_guess import are_units
from igarape.data.reading.raw_table import RawTable, Row
from igarape.data.reading.shapes import excerpt, is_value, is_word, usual_length


def with_prose_whole(rows: list[Row], lines: Sequence[str]) -> list[Row]:
    """Make each line of prose above the table one cell, and put a short row of units under its columns."""
    length = usual_length([row for row in rows if _is_data(row)] or rows)
    data = next((at for at, row in enumerate(rows) if len(row.cells) == length and _is_data(row)), 0)
    above = [at for at in range(data) if rows[at].cells]
    if not above or rows[data].line > len(lines):
        return rows
    full = [at for at in above if len(rows[at].cells) == length]
    names = next((at for at in reversed(full) if not are_units(rows[at].cells)), None)
    for at in above:
        (number, cells), line = rows[at], lines[rows[at].line - 1].strip()
        if names is not None and at > names:
            if 0 < len(cells) < length and not any(map(is_value, cells)):
                rows[at] = _placed(rows[at], lines[number - 1], lines[rows[data].line - 1], rows[data])
        elif at != names and len(cells) > 1:
            is_sentence = line.endswith(".") or len(cells) > 2 * length
            is_loose = len(cells) != length or not re.search(r"\s\s|\t", line)
            if (is_loose and (names is not None or at != above[-1])) or (is_sentence and len(cells) != length):
                rows[at] = Row(number, [" ".join(cells)])
    return rows


def _is_data(row: Row) -> bool:
    return sum(map(is_value, row.cells)) >= max(1, sum(map(is_word, row.cells)))


def _placed(row: Row, line: str, model_line: str, model: Row) -> Row:
    """Give each cell the column whose middle is nearest to its own, if all then stand above numbers of their own."""
    middles = _middles(model, model_line)
    places = [min(range(len(middles)), key=lambda at: abs(middles[at] - own)) for own in _middles(row, line)]
    if len(set(places)) < len(places) or any(is_word(model.cells[at]) for at in places):
        return row
    cells = dict(zip(places, row.cells, strict=True))
    return Row(row.line, [cells.get(at, "") for at in range(len(middles))])


def _middles(row: Row, line: str) -> list[float]:
    line, end, middles = line.expandtabs(), 0, []
    for cell in row.cells:
        end = line.find(cell, end) + len(cell)
        middles.append(end - len(cell) / 2)
    return middles


def without_remarks(rows: Iterable[Row], layout: Layout, part: RawTable) -> Iterator[Row]:
    """Cut the words that follow a whole row of numbers, such as `Provisional`."""
    length, remarks = layout.length, {}
    for row in rows:
        if len(row.cells) > length > 1 and length - 1 in layout.typed and is_word(row.cells[length]):
            kept = [row.cells[at] for at in layout.typed if at < length]
            if any(map(is_value, kept)) and not any(map(is_word, kept)):
                remarks[str(row.line)] = excerpt(row.cells[length:])
                yield Row(row.line, row.cells[:length])
                continue
        yield row
    if remarks:
        part.remarks.findings.append(
            note(
                "row-remarks",
                "Left out the words after the last column, such as '{start}', on line {lines}. The rows were kept.",
                start=next(iter(remarks.values())),
                lines=list(remarks),
            )
        )
