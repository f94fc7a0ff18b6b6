"""A table's header, given or guessed, and the names and layout that follow from it."""

from dataclasses import dataclass

from igarape.core.errors import DataError
from igarape.core.findings import note, warning
from igarape.core.text import text
from igarape.data.reading.head import Head
from igarape.data.reading.header_guess import are_units, first_wide, guess_header
from igarape.data.reading.labels import distinct_names, tidy, unnamed
from igarape.data.reading.publishers import TABNET, is_tabnet
from igarape.data.reading.raw_table import RawTable, Request, Row
from igarape.data.reading.shapes import (
    excerpt,
    filled,
    is_keyed,
    is_period,
    is_value,
    spell,
    trimmed,
    usual_length,
)

HEAD_ROWS = 400
"""How many rows are looked at to find the layout."""


@dataclass(frozen=True)
class Layout:
    """Where a table's rows start, and what they look like."""

    header: list[Row]
    start: int
    """The position of the first row after the header."""
    length: int
    """The number of fields in a row, with any empty ones that a closing separator makes."""
    named: int
    """The number of fields up to the last one that has a name."""
    typed: frozenset[int]
    """The positions of the columns that hold numbers or dates."""


def find_layout(rows: list[Row], part: RawTable, request: Request) -> Layout:
    """Name the part's columns, and return where and how its rows follow."""
    head, given = Head(rows), request.settings.header
    if not any(head.counts):
        raise DataError(f"{part.name} is empty: it has neither a header nor rows. Download or export it again.")
    chosen = guess_header(head, part, request) if given is None else _given(head, given, part)
    start = chosen[-1] + 1 if chosen else 0 if given == [] else first_wide(head, headerless=True)
    header = [rows[at] for at in chosen]
    part.titles = [row for row in rows[: chosen[0] if chosen else start] if filled(row)]
    naming = header if given or len(chosen) < 2 else _naming_rows(head, chosen, part)
    headers = _joined(naming) if naming else [unnamed(position) for position in range(head.length)]
    named = max((position + 1 for position, name in enumerate(headers) if tidy(name)), default=1)
    length = _row_length(rows[start:], named, len(headers), request)
    part.headerless, part.headers = not header, (headers + [""] * length)[:length]
    if length > request.settings.limits.columns:
        raise too_wide(part, length, request)
    part.names, findings = distinct_names(part.headers)
    part.remarks.findings += findings
    _say_where(header, part, named)
    titles = [" ".join(filled(row)) for row in part.titles]
    if header and is_tabnet(titles, part.names[:named], [cells[0] for cells in head.cells[start:] if cells]):
        part.publisher = TABNET
    return Layout(header, start, length, named, head.typed)


def too_wide(part: RawTable, columns: int, request: Request) -> DataError:
    return DataError(
        f"{part.name} has {columns:,} columns, and the limit is {request.settings.limits.columns:,}. "
        "Check the 'separator', or raise 'source.limits.columns'."
    )


def _row_length(rows: list[Row], named: int, header_length: int, request: Request) -> int:
    """Rows may run past the header's last name by empty fields, or by those that the header leaves blank."""
    rows = [row for row in rows if any(map(trimmed, row.cells))]
    usual = usual_length(rows) if rows else named
    if len(request.settings.names or ()) == usual:
        return max(usual, named)
    alike = [row for row in rows if len(row.cells) == usual]
    if usual < named or any(trimmed(cell) for row in alike[:20] for cell in row.cells[header_length:]):
        return header_length if usual > named else named
    return usual


def _given(head: Head, lines: list[int], part: RawTable) -> list[int]:
    positions = {row.line: at for at, row in enumerate(head.rows) if head.counts[at]}
    if absent := [line for line in lines if line not in positions]:
        raise DataError(
            f"{part.name}: 'header' names {part.unit} {absent[0]}, where there is nothing. Count from 1, or remove "
            "'header' to have it found."
        )
    return sorted({positions[line] for line in lines})


def _naming_rows(head: Head, chosen: list[int], part: RawTable) -> list[Row]:
    """A row that names every column needs neither the groups above it nor the units below."""
    complete = [at for at in chosen if head.is_complete(at)]
    complete = complete[:1] + [at for at in complete[1:] if not are_units(head.cells[at]) and head.words(at)]
    if len(complete) != 1:
        lines = [str(head.rows[at].line) for at in chosen]
        part.remarks.findings.append(
            note("header-joined", "The columns' names join lines {lines}. If that is wrong, set 'header'.", lines=lines)
        )
        return [head.rows[at] for at in chosen]
    for at in sorted(set(chosen) - set(complete)):
        part.remarks.findings.append(
            note(
                "header-extra",
                "Line {line} ('{start}') was taken for units or groups of columns, and left out. To use it, set "
                "'header'.",
                line=str(head.rows[at].line),
                start=excerpt(head.cells[at]),
            )
        )
    return [head.rows[complete[0]]]


def _joined(rows: list[Row]) -> list[str]:
    """Join the rows of a header. A group's name, written once, reaches right until it or a group above it ends."""
    if len(rows) == 1:
        return [spell(cell) for cell in rows[0].cells]
    width = max(len(row.cells) for row in rows)
    levels = [[tidy(spell(cell)) for cell in row.cells] + [""] * (width - len(row.cells)) for row in rows]
    names, groups = [], [""] * len(levels)
    for column in zip(*levels, strict=True):
        written = [depth for depth, cell in enumerate(column) if cell]
        if written:
            groups[written[0] :] = column[written[0] :]
        names.append(" / ".join(dict.fromkeys(filter(None, groups))) if written else "")
    return names


def _say_where(header: list[Row], part: RawTable, named: int) -> None:
    if header:
        part.remarks.decisions.append(text("Header: line {lines}.", lines=[str(row.line) for row in header]))
    if part.titles:
        start = excerpt(filled(part.titles[0]))
        said = text("Skipped {n:line|lines} above the table, from '{start}'.", n=len(part.titles), start=start)
        part.remarks.decisions.append(said)
    if named == 1 and header and (marks := [mark for mark in ";,\t|" if part.headers[0].count(mark) > (mark == ",")]):
        part.remarks.findings.append(
            warning(
                "one-column",
                "A single column was found, though its name holds {mark}. Check 'separator', and that whole lines do "
                "not stand between quotes or in one cell.",
                mark=repr(marks[0]),
            )
        )
    if like_data := [str(row.line) for row in part.titles if _is_like_data(row, named)]:
        part.remarks.findings.append(
            warning(
                "values-above",
                "Values above the header were left out: line {lines}. If they are the table, set 'header' and "
                "'footer'.",
                lines=like_data,
            )
        )


def _is_like_data(row: Row, named: int) -> bool:
    cells = filled(row)
    values = sum(is_value(cell) and not is_period(cell) for cell in cells)
    return not is_keyed(row) and (values > 1 or (values == 1 and len(cells) >= named > 1))
