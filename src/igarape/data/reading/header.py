"""A table's header, given or guessed, and the names and layout that follow from it."""

import json
import re
from dataclasses import dataclass
from itertools import pairwise, takewhile

from igarape.core.errors import DataError
from igarape.core.findings import note, warning
from igarape.core.text import text
from igarape.data.reading.head import Head
from igarape.data.reading.header_guess import are_units, details_under, first_wide, guess_header
from igarape.data.reading.labels import distinct_names, tidy, unnamed
from igarape.data.reading.publishers import PSL, TABNET, is_psl, is_tabnet
from igarape.data.reading.raw_table import RawTable, Request, Row
from igarape.data.reading.shapes import (
    excerpt,
    filled,
    is_keyed,
    is_period,
    is_value,
    is_word,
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
        raise DataError(
            text("{where} is empty: it has neither a header nor rows. Download or export it again.", where=part.where)
        )
    chosen = guess_header(head, part, request) if given is None else _given(head, given, part)
    start = chosen[-1] + 1 if chosen else 0 if given == [] else first_wide(head, headerless=True)
    header = [rows[at] for at in chosen]
    if given:
        head = _own_head(head, chosen)
    part.titles = [row for row in rows[: chosen[0] if chosen else start] if filled(row)]
    naming = header if given or len(chosen) < 2 else _naming_rows(head, chosen, part)
    headers = _joined(naming) if naming else [unnamed(position) for position in range(head.length)]
    named = max((position + 1 for position, name in enumerate(headers) if tidy(name)), default=1)
    details = details_under(head, start) if chosen else []
    start = details[-1] + 1 if details else start
    length = _row_length(head.rows[start:], named, len(headers), request)
    part.headerless, part.headers = not header, (headers + [""] * length)[:length]
    if length > request.settings.limits.columns:
        raise too_wide(part, length, request)
    part.names, findings = distinct_names(part.headers)
    part.remarks.findings += findings
    _say_where(header, part, named)
    titles = [" ".join(filled(row)) for row in part.titles]
    below = [cells for cells in head.cells[start:] if any(cells)]
    if header and is_tabnet(titles, part.names[:named], [cells[0] for cells in below]):
        part.publisher = TABNET
    elif below and is_psl(titles, below[0]):
        part.publisher = PSL
    _set_aside([rows[at] for at in details], part)
    if chosen:
        _advise_on_odd_start(head, chosen, start, part)
        _advise_on_row_names(head.rows[start:], length, part)
    return Layout(header, start, length, named, head.typed)


def _own_head(head: Head, chosen: list[int]) -> Head:
    """Look only at the table whose header was given, and not at others above or below it."""
    ends = (
        at
        for at in range(chosen[-1] + 3, len(head.rows))
        if not head.counts[at - 1] and head.counts[at] and all(map(is_word, filled(head.rows[at])))
        if any(map(head.values, range(chosen[-1] + 1, at)))
    )
    rows = head.rows[: next(ends, None)]
    return Head([Row(row.line, []) if at < chosen[0] else row for at, row in enumerate(rows)])


def _set_aside(details: list[Row], part: RawTable) -> None:
    if details:
        part.titles += details
        part.remarks.findings.append(
            note(
                "header-details",
                "Left out {n:line|lines} of details under the header, from '{start}'. 'above' can make columns of "
                "them.",
                n=len(details),
                start=excerpt(filled(details[0])),
            )
        )


def _advise_on_row_names(rows: list[Row], length: int, part: RawTable) -> None:
    """R writes no header over its rows' names. A number that a decimal comma split also makes a field too many."""
    rows = [row for row in rows if row.cells]
    split = any(
        str(one).isdecimal() and str(other).isdecimal() for row in rows for one, other in pairwise(row.cells[1:])
    )
    if len(rows) > 1 and all(len(row.cells) == length + 1 for row in rows) and not split:
        names = json.dumps(["row", *part.names], ensure_ascii=False)
        part.advice[rows[0].line] = text(
            "Every row has one more. If the first names the rows, set 'names: {names}'.", names=names
        )


def _advise_on_odd_start(head: Head, chosen: list[int], start: int, part: RawTable) -> None:
    """Rows of words under the header are kept as data, but a reading that stops there says how to leave them out."""

    def is_odd(at: int) -> bool:
        first = head.cells[at][0]
        if 0 in head.typed:
            return is_word(first) or (not first and not head.values(at))
        return not head.values(at) and head.words(at) > bool(first)

    written = (at for at in range(start, len(head.rows)) if head.counts[at])
    odd = list(takewhile(is_odd, written)) if head.length > 1 else []
    if odd:
        first, last = (head.rows[at].line for at in (chosen[0], odd[-1]))
        lines = [head.rows[at].line for at in (*chosen, *odd)]
        span = f"{first}-{last}" if len(lines) == last - first + 1 else str(lines)
        advice = text("If the data starts under {line}, set 'header: {span}'.", line=part.line(last), span=span)
        part.advice |= {head.rows[at].line: advice for at in odd}


def too_wide(part: RawTable, columns: int, request: Request) -> DataError:
    return DataError(
        text(
            "{name} has {columns:,} columns, and the limit is {most:,}. Check the 'separator', or raise "
            "'source.limits.columns'.",
            name=part.name,
            columns=columns,
            most=request.settings.limits.columns,
        )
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
            text(
                "{where}: 'header' names {line}, where there is nothing. Count from 1, or remove 'header' to "
                "have it found.",
                where=part.where,
                line=part.line(absent[0]),
            )
        )
    return sorted({positions[line] for line in lines})


def _naming_rows(head: Head, chosen: list[int], part: RawTable) -> list[Row]:
    """A row that names every column needs neither the groups above it nor the units below."""
    complete = [at for at in chosen if head.is_complete(at)]
    complete = complete[:1] + [at for at in complete[1:] if _says_more(head, at)]
    if len(complete) != 1 or _are_keys(head.cells[complete[0]]):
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


def _says_more(head: Head, at: int) -> bool:
    return not are_units(head.cells[at]) and bool(head.words(at) or head.shares_corner(at))


def _are_keys(cells: list[str]) -> bool:
    """Whether most cells are like `(a)` or `(b/a)`, which tell columns apart without naming them."""
    return sum(re.fullmatch(r"\(.{1,9}\)", cell) is not None for cell in cells) * 2 > len(cells)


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
