"""The rows that close a table and are not data: notes, sources and totals."""

import re
from collections.abc import Sequence

from igarape.core.findings import note, warning
from igarape.data.reading.header import Layout
from igarape.data.reading.raw_table import RawTable, Row
from igarape.data.reading.shapes import excerpt, filled, is_comment, is_value, is_word, trimmed

TAIL_ROWS = 300
"""How many closing rows are looked at."""
_NOTE = re.compile(r"(fontes?|sources?|fuentes?|notas?|notes?|obs|legenda?|elaboração)\s*([:.(]|$)|\(\d+\)|[*©`]", re.I)
_TOTAL = re.compile(r"(grand |sub-?)?(total|totais|totals|soma|sum)( geral| general)?\W*", re.I)
_SUMMARY = re.compile(
    r"(tota(l|is)\b.*|m[ée]dia(na?)?|mean|average|m[áa]x(im[oa]|imum)?|m[íi]n(im[oa]|imum)?)\W*", re.I
)


def split_footer(rows: Sequence[Row], layout: Layout, part: RawTable, given: int | None) -> int:
    """Return how many of the closing non-blank `rows` are data, and keep the others as the part's notes."""
    total = _own_total(rows, layout) if given is None and part.publisher.tabulates else None
    if total is not None:
        end, notes = total, total + 1
        part.remarks.findings.append(note("closing-total", "The closing row 'Total' was left out."))
    else:
        end = notes = _notes_start(rows, layout) if given is None else max(0, len(rows) - given)
        while given is None and end > 1 and _is_summary(rows[end - 1], rows[: end - 1], layout):
            end -= 1
    part.notes = list(rows[end:])
    if end < notes and total is None:
        part.remarks.findings.append(
            warning(
                "summary-rows",
                "Left out {n:closing row|closing rows} taken for a summary of the others: {labels}. To keep such "
                "rows, set 'footer: {notes}'.",
                n=notes - end,
                labels=[f"'{filled(row)[0]}'" for row in rows[end:notes]],
                notes=str(len(rows) - notes),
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


def _own_total(rows: Sequence[Row], layout: Layout) -> int | None:
    """Return the position of the total with which a publisher closes every table, whatever its notes look like."""
    full = [at for at, row in enumerate(rows) if len(filled(row)) >= layout.named and not is_word(filled(row)[-1])]
    return full[-1] if full and filled(rows[full[-1]])[0].casefold() == "total" else None


def _notes_start(rows: Sequence[Row], layout: Layout) -> int:
    """Return the position of the first note that no row of data follows."""
    start, only_lone_cells = len(rows), True
    for at in reversed(range(len(rows))):
        if _is_note(rows, at, layout) or (only_lone_cells and _is_out_of_place(rows, at, layout)):
            start = at
        elif _holds_data([trimmed(cell) for cell in rows[at].cells], layout):
            break
        else:
            only_lone_cells &= len(filled(rows[at])) == 1
    return start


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
        return bool(layout.typed) and (_NOTE.match(cells[0]) is not None or (is_comment(row) and " " in cells[0]))
    short, valued = len(row.cells) < layout.named, any(map(is_value, cells))
    if not short and not any(len(filled(other)) > len(cells) for other in rows[:at]):
        return _NOTE.match(cells[0]) is not None and bool(layout.typed) and not valued
    if _NOTE.match(cells[0]) or is_comment(row):
        return short or not valued
    apart = at > 0 and row.line > rows[at - 1].line + 1 + sum(str(cell).count("\n") for cell in rows[at - 1].cells)
    return apart and len(cells) * 2 <= layout.named and (short or not valued)


def _is_out_of_place(rows: Sequence[Row], at: int, layout: Layout) -> bool:
    """Whether a lone cell is unlike its column. If not, it is a row that is otherwise blank, or that was cut short."""
    row, cells = rows[at], filled(rows[at])
    if len(cells) > 1 or layout.named == 1 or not is_word(cells[0]):
        return False
    position = [trimmed(cell) for cell in row.cells].index(cells[0])
    above = [len(trimmed(cell)) for other in rows[:at] for cell in other.cells[position : position + 1]]
    longest = max(above, default=0)
    if position in layout.typed or (
        len(row.cells) < layout.named and " " in cells[0] and len(cells[0]) > max(15, longest)
    ):
        return True
    return at > 0 and len(filled(rows[at - 1])) > 1 and len(cells[0]) > max(30, 1.5 * longest)


def _is_summary(row: Row, above: Sequence[Row], layout: Layout) -> bool:
    """A label such as Total closes the table, unless it is one of the column's ordinary values."""
    cells = [trimmed(cell) for cell in row.cells]
    words = [cell for cell in cells if is_word(cell)]
    if not words or not any(map(is_value, cells)):
        return False
    position = cells.index(words[0])
    if any(trimmed(cell) == words[0] for other in above for cell in other.cells[position : position + 1]):
        return False
    if position in layout.typed:
        return bool(_TOTAL.fullmatch(words[0]) or _SUMMARY.fullmatch(words[0]))
    return len(set(words)) == 1 and not any(cells[:position]) and _TOTAL.fullmatch(words[0]) is not None
