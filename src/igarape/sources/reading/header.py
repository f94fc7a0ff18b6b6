"""Finding the header among a table's first rows, and the names that it gives."""

import re
from dataclasses import dataclass

from igarape.errors import DataError
from igarape.findings import note, warning
from igarape.names import fold
from igarape.sources.reading.head import Head
from igarape.sources.reading.labels import distinct_names, tidy, unnamed
from igarape.sources.reading.part import Part, Request, Row
from igarape.sources.reading.shapes import (
    excerpt,
    filled,
    is_comment,
    is_keyed,
    is_period,
    is_value,
    spell,
    trimmed,
    usual_length,
)
from igarape.text import text

HEAD_ROWS = 400
"""How many rows are looked at to find the layout."""
_UNIT = re.compile(
    r"[(\[].*[)\]]|#\S+|:?[-=]{2,}:?|[^\W\d]{0,3}[%$°º²³/].{0,8}|[kmc]?[gmlt]|ha|h|s|units?|unid(ade)?s?\.?", re.I
)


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


def find_layout(rows: list[Row], part: Part, request: Request) -> Layout:
    """Name the part's columns, and return where and how its rows follow."""
    head, given = Head(rows), request.settings.header
    if not any(head.counts):
        raise DataError(f"{part.name} is empty: it has neither a header nor rows. Download or export it again.")
    chosen = _guess(head, part, request) if given is None else _given(head, given, part)
    start = chosen[-1] + 1 if chosen else 0 if given == [] else _first_wide(head, headerless=True)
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
    return Layout(header, start, length, named, head.typed)


def too_wide(part: Part, columns: int, request: Request) -> DataError:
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


def _given(head: Head, lines: list[int], part: Part) -> list[int]:
    positions = {row.line: at for at, row in enumerate(head.rows) if head.counts[at]}
    if absent := [line for line in lines if line not in positions]:
        raise DataError(
            f"{part.name}: 'header' names {part.unit} {absent[0]}, where there is nothing. Count from 1, or remove "
            "'header' to have it found."
        )
    return sorted({positions[line] for line in lines})


def _guess(head: Head, part: Part, request: Request) -> list[int]:
    chosen = _above_data(head) if head.first_data(0) is not None else _among_words(head)
    if request.predicting:
        return _as_in_training(head, chosen, request)
    if not chosen and not request.settings.names:
        part.remarks.findings.append(
            warning(
                "no-header",
                "No header was found, so the columns are called 'column 1', 'column 2' and so on. Name them with "
                "'names', or give the header's line as 'header'.",
            )
        )
    return chosen


def _as_in_training(head: Head, guessed: list[int], request: Request) -> list[int]:
    """Training's names tell the header better than its looks do."""
    matches = [sum(fold(cell) in request.known for cell in set(cells)) for cells in head.cells[:100]]
    best = max(range(len(matches)), key=matches.__getitem__)
    if matches[best] * 2 > head.counts[best] and not head.is_aside(best):
        return guessed if best in guessed and head.body else [best]
    return [] if (request.settled or {}).get("headerless") and not (guessed and head.words(guessed[-1])) else guessed


def _above_data(head: Head) -> list[int]:
    top = _after_preamble(head)
    data = head.first_data(top) or 0
    labels = [at for at in range(top, data) if head.is_label(at)]
    if not labels:
        wide = [at for at in range(top, data) if head.counts[at] >= max(2, head.usual_count) and not head.is_aside(at)]
        return [at for at in wide if not head.values(at)][:1]
    # Of equally full rows the last is the header, unless one stray word is all that sets it apart from the data.
    first = last = max(
        labels,
        key=lambda at: (
            head.counts[at],
            head.is_complete(at),
            head.words(at),
            at if head.words(at) > 1 and not head.values(at) else -at,
        ),
    )
    while first > top and _heads_groups(head, first - 1):
        first -= 1
    while last + 1 < data and _continues_header(head, last + 1):
        last += 1
    return list(range(first, last + 1))


def _after_preamble(head: Head) -> int:
    """Return where a header stands under a blank row and a shorter block, such as the details of an export."""
    for at in range(1, min(len(head.rows) - 1, 60)):
        if not head.counts[at - 1] and head.is_label(at) and head.cells[at] not in head.cells[:at]:
            before = sum(other < at for other in head.body)
            fullest = min(head.length, max(head.counts[:at]))
            if head.counts[at] >= fullest and head.first_data(at) and before * 2 <= len(head.body):
                return at
    return 0


def _heads_groups(head: Head, at: int) -> bool:
    if not head.fits(at) or head.is_aside(at) or is_comment(head.rows[at]) or not any(head.cells[at][1:]):
        return False
    if head.values(at) and not head.has_periods(at):
        return False
    return any(head.cells[at][2:]) or not head.cells[at][0] or not head.is_complete(at + 1) or head.length == 2


def _continues_header(head: Head, at: int) -> bool:
    if not head.is_complete(at - 1) and head.is_label(at):
        return not head.values(at) or head.has_periods(at)
    cells = head.cells[at]
    if head.values(at) or not head.counts[at] or cells == head.cells[at - 1]:
        return False
    if all(re.fullmatch("(:?[-=]+:?)?", cell) for cell in cells):
        return True
    # Words among the numbers may as well be strays in the first row of data, which would also fill the other columns.
    among_values = [cell for position, cell in enumerate(cells) if position in head.typed]
    alone = sum(map(bool, among_values)) == head.counts[at]
    return head.words(at) > (1 if alone else 3) or (head.words(at) > 0 and _are_units(among_values))


def _are_units(cells: list[str]) -> bool:
    return sum(_UNIT.fullmatch(cell) is not None for cell in cells) * 2 >= sum(map(bool, cells))


def _among_words(head: Head) -> list[int]:
    """With no numbers to go by, the first full row is the header, unless one of its cells recurs below it."""
    at = _first_wide(head, headerless=False)
    others = [cells for cells in head.cells[at + 1 :] if cells != head.cells[at] and len(cells) == len(head.cells[at])]
    recurring = (
        cell and sum(cells[position] == cell for cells in others) > 1 for position, cell in enumerate(head.cells[at])
    )
    return [] if any(recurring) else [at]


def _first_wide(head: Head, *, headerless: bool) -> int:
    written = [at for at, count in enumerate(head.counts) if count]
    for at in written:
        if head.fits(at) and not head.is_aside(at) and not (head.length == 1 and is_comment(head.rows[at])):
            if headerless and head.values(at) and not head.words(at):
                return at
            if head.counts[at] + (not head.cells[at][0]) >= head.usual_count:
                return at
    return written[0]


def _naming_rows(head: Head, chosen: list[int], part: Part) -> list[Row]:
    """A row that names every column needs neither the groups above it nor the units below."""
    complete = [at for at in chosen if head.is_complete(at)]
    complete = complete[:1] + [at for at in complete[1:] if not _are_units(head.cells[at]) and head.words(at)]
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


def _say_where(header: list[Row], part: Part, named: int) -> None:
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
