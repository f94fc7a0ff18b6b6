"""The rows that close a table and are not data: notes, sources and totals."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from igarape.core.findings import note, warning
from igarape.core.text import text
from igarape.data.reading.closing_rows import summaries_start, summary_name
from igarape.data.reading.header import Layout
from igarape.data.reading.publishers import PSL
from igarape.data.reading.raw_table import RawTable, Row
from igarape.data.reading.shapes import (
    column_of,
    excerpt,
    filled,
    is_apart,
    is_comment,
    is_keyed,
    is_rule,
    is_value,
    is_word,
    trimmed,
)

TAIL_ROWS = 300
"""How many closing rows are looked at."""
NOTE = re.compile(r"(fontes?|sources?|fuentes?|notas?|notes?|obs|legenda?|elaboração)\s*([:.(]|$)|\(\d+\)|[*©`]", re.I)


def split_footer(
    rows: Sequence[Row], layout: Layout, part: RawTable, given: int | None, *, whole: bool, below: Iterable[Row] = ()
) -> int:
    """Return how many of the closing non-blank `rows` are data, and keep the others as the part's notes.

    `whole` says that they are all of the table's rows. `below` are the non-blank rows of a second table and of all
    under it. They are read only if a `footer` is suggested, which must count them: with one, no second table is sought.
    """
    to_the_end = cache(lambda: len(rows) + sum(1 for _ in below))
    last_year = _last_year(rows, layout, part) if part.publisher.name == PSL.name else None
    total = _own_total(rows, layout) if part.publisher.tabulates else None
    if given is not None:
        end = notes = max(0, len(rows) - given)
    elif last_year is not None:
        end = notes = last_year + 1
    elif total is not None:
        end, notes = total, total + 1
        part.remarks.findings.append(note("closing-total", "The closing row 'Total' was left out."))
    else:
        notes = _notes_start(rows, layout)
        end = summaries_start(rows[:notes], layout, whole=whole)
        _advise_on_odd_end(rows, end, layout, part, whole, to_the_end)
    part.notes = list(rows[end:])
    if total is None and (labels := [f"'{summary_name(row)}'" for row in rows[end:notes] if not is_rule(row)]):
        part.remarks.findings.append(
            warning(
                "summary-rows",
                "Left out {n:closing row|closing rows} taken for a summary of the others: {labels}. To keep such "
                "rows, set 'footer: {notes}'.",
                n=len(labels),
                labels=labels,
                notes=str(to_the_end() - notes),
            )
        )
    if notes < len(rows):
        part.remarks.findings.append(
            note(
                "footer",
                "Left out {n:line|lines} of notes below the table, from '{start}'.",
                n=len(rows) - notes,
                start=excerpt(filled(rows[notes])),
            )
        )
    return end


def _advise_on_odd_end(
    rows: Sequence[Row], end: int, layout: Layout, part: RawTable, whole: bool, to_the_end: Callable[[], int]
) -> None:
    """Closing rows that hold values are never left out on looks alone, but a reading that stops there says how."""
    start = end
    for at in reversed(range(1, end)):
        cells = [trimmed(cell) for cell in rows[at].cells]
        words = {cell for position, cell in enumerate(cells) if position in layout.typed and is_word(cell)}
        fits = layout.named <= len(cells) <= layout.length
        if fits and not (len(words) > 1 or (0 in layout.typed and is_word(cells[0]) and layout.named > 1)):
            break
        if words or is_apart(rows[at - 1], rows[at]):
            start = at
    else:
        return
    if start < end:
        count = to_the_end() - summaries_start(rows[:start], layout, whole=whole)
        advice = text(
            "If the table ends above {line}, set 'footer: {count:d}'.", line=part.line(rows[start].line), count=count
        )
        part.advice |= {row.line: advice for row in rows[start:end]}


def _last_year(rows: Sequence[Row], layout: Layout, part: RawTable) -> int | None:
    """Find the last year of the span in the first line, and take the number under it for the mark of a gap."""
    year = " ".join(filled(part.titles[0])).split()[-1]
    at = next((at for at, row in enumerate(rows[:-1]) if filled(row)[0] == year), None)
    if at is None or len(rows[at].cells) != layout.length or len(filled(rows[at + 1])) == layout.length:
        return None
    if is_value(mark := filled(rows[at + 1])[0]):
        spellings = {cell for row in rows[: at + 1] for cell in filled(row)[1:] if _same_number(cell, mark)}
        part.publisher = replace(part.publisher, gaps=tuple(sorted({mark, *spellings})))
    return at


def _same_number(one: str, other: str) -> bool:
    try:
        return float(one) == float(other)
    except ValueError:
        return False


def _own_total(rows: Sequence[Row], layout: Layout) -> int | None:
    """Return the position of the total with which a publisher closes every table, whatever its notes look like."""
    full = [at for at, row in enumerate(rows) if len(filled(row)) >= layout.named and not is_word(filled(row)[-1])]
    return full[-1] if full and filled(rows[full[-1]])[0].casefold() == "total" else None


def _notes_start(rows: Sequence[Row], layout: Layout) -> int:
    """Return the position of the first note that no row of data follows."""
    start, only_lone_cells = _last_rule(rows, layout), True
    for at in reversed(range(start)):
        if _is_note(rows, at, layout) or (only_lone_cells and _is_out_of_place(rows, at, layout)):
            start = at
        elif _holds_data([trimmed(cell) for cell in rows[at].cells], layout):
            break
        else:
            only_lone_cells &= len(filled(rows[at])) == 1
    return start


def _last_rule(rows: Sequence[Row], layout: Layout) -> int:
    """Return the position of a rule under which nothing has the form of a row of data, or else the end."""
    for at in reversed(range(1, len(rows) if layout.named > 1 else 0)):
        cells = [trimmed(cell) for cell in rows[at].cells]
        if is_rule(rows[at]):
            return at
        is_sized = layout.named - 1 <= len(cells) <= layout.length and len(filled(rows[at])) > 1
        if is_sized and _holds_data(cells, layout) and not is_keyed(rows[at]):
            break
    return len(rows)


def _holds_data(cells: list[str], layout: Layout) -> bool:
    written = [cell for cell in cells if cell]
    if len(written) == 2 and len(written[0]) <= 2 and len(written[1]) > 50:  # A sign and its meaning, in a legend.
        return False
    if layout.typed:
        return any(is_value(cell) for position, cell in enumerate(cells) if position in layout.typed)
    return sum(map(bool, cells)) >= min(3, layout.named)


def _is_note(rows: Sequence[Row], at: int, layout: Layout) -> bool:
    """Whether a row opens the way notes do, or is nearly empty and stands apart from the table."""
    row, cells = rows[at], filled(rows[at])
    if not is_word(cells[0]):
        return False
    if layout.named == 1:
        return bool(layout.typed) and (NOTE.match(cells[0]) is not None or (is_comment(row) and " " in cells[0]))
    short, valued = len(row.cells) < layout.named, any(map(is_value, cells))
    if not short and not any(len(filled(other)) > len(cells) for other in rows[:at]):
        return NOTE.match(cells[0]) is not None and bool(layout.typed) and not valued
    if NOTE.match(cells[0]) or is_comment(row):
        return short or not valued
    apart = at > 0 and is_apart(rows[at - 1], row)
    return apart and len(cells) * 2 <= layout.named and (short or not valued)


def _is_out_of_place(rows: Sequence[Row], at: int, layout: Layout) -> bool:
    """Whether a lone cell is unlike its column. If not, it is a row that is otherwise blank, or that was cut short."""
    row, cells = rows[at], filled(rows[at])
    if len(cells) > 1 or layout.named == 1 or not is_word(cells[0]):
        return False
    position = [trimmed(cell) for cell in row.cells].index(cells[0])
    longest = max(map(len, column_of(rows[:at], position)), default=0)
    if position in layout.typed or (
        len(row.cells) < layout.named and " " in cells[0] and len(cells[0]) > max(15, longest)
    ):
        return True
    return at > 0 and len(filled(rows[at - 1])) > 1 and len(cells[0]) > max(30, 1.5 * longest)
