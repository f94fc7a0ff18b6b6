"""Where a table ends because another one starts under it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

from igarape.core.findings import warning
from igarape.data.reading.footer import NOTE
from igarape.data.reading.header import Layout
from igarape.data.reading.raw_table import RawTable, Row
from igarape.data.reading.shapes import (
    TITLE_ROWS,
    excerpt,
    filled,
    is_apart,
    is_keyed,
    is_period,
    is_value,
    is_word,
    trimmed,
)

_KEYS = 2000
"""How many first cells are remembered, to tell a table's next page from another table with the same header."""
_AHEAD = 8


def first_table(rows: Iterable[Row], layout: Layout, part: RawTable, taken: list[Row]) -> Iterator[Row]:
    """Pass on the non-blank `rows` up to the title of a second table, and report that table.

    `taken` gets the rows from that title on which were read to find it. The later ones are still in `rows`.
    """
    if not layout.typed or layout.named == 1:
        yield from rows
        return
    watch, source = _Watch(layout), iter(rows)
    ahead = list(islice(source, _AHEAD))
    held: list[Row] = []  # Lone cells, which are titles if a header comes next.
    for following in chain(source, [None] * len(ahead)):
        row = ahead.pop(0)
        if following:
            ahead.append(following)
        if not watch.is_plain(row):
            if len(cells := filled(row)) == 1 and is_word(cells[0]):
                held.append(row)
                if len(held) > TITLE_ROWS:
                    yield held.pop(0)
                continue
            titles = _titles(held)
            if header := watch.header_from(row, ahead, titled=bool(titles)):
                yield from held[: len(held) - len(titles)]
                taken += [*titles, row, *ahead]
                _report(taken[0], header, part)
                return
        if held:
            yield from held
            held.clear()
        watch.see(row)
        yield row
    yield from held


class _Watch:
    """Knows the table so far, and tells the header of another from its rows."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.probe = layout, max(layout.typed)
        self.headers = [filled(row) for row in layout.header]
        self.names = {cell for cells in self.headers for cell in cells if is_word(cell)}
        self.corner = trimmed(layout.header[0].cells[0]) if layout.header else None
        self.keys: list[str] = []
        self.last: Row | None = None
        self.spacing = 0

    def see(self, row: Row) -> None:
        if len(self.keys) < _KEYS:
            if len(self.keys) == 1 and self.last:
                self.spacing = row.line - self.last.line - 1
            self.keys.append(trimmed(row.cells[0]))
        self.last = row

    def is_plain(self, row: Row) -> bool:
        """A glance that clears nearly every row of data."""
        if len(row.cells) != self.layout.length or self.probe >= len(row.cells) or row.cells[0] == self.corner:
            return False
        cell = row.cells[self.probe]
        return type(cell) is not str or (cell[-1:].isdigit() and not cell[0].isalpha())

    def header_from(self, row: Row, ahead: list[Row], *, titled: bool) -> list[Row]:
        """Return the rows of another table's header, if one starts here."""
        if self.last is None or not self._has_names(row):
            return []
        header = [row, *takewhile(lambda other: self._has_names(other) or _continues(row, other), ahead)]
        below = ahead[len(header) - 1 :]
        repeats = any(filled(other) in self.headers[:1] for other in header[1:])
        if not below or not any(map(is_value, filled(below[0]))) or repeats:
            # What stands above the table's own header is a title, so the decision falls there.
            return []
        apart = titled or is_apart(self.last, row, self.spacing)
        if self._is_own(row):
            return header if apart and self._holds_others(below, titled=titled) else []
        cells = [trimmed(cell) for cell in row.cells]
        words = {cell for position, cell in enumerate(cells) if position in self.layout.typed and is_word(cell)}
        if len(self.names & set(cells)) > 1 and words:
            return header
        unlike = len(cells) != self.layout.length or len(words) > 1 or cells[0] == self.corner
        return header if apart and (unlike or (words and (titled or 0 in self.layout.typed))) else []

    def _is_own(self, row: Row) -> bool:
        return filled(row) in self.headers

    def _has_names(self, row: Row) -> bool:
        """Years and dates may be names, but only after a first cell like the header's."""
        cells, first = filled(row), trimmed(row.cells[0])
        if len(cells) < 2 or is_keyed(row):
            return False
        if first == self.corner and (first or any(is_period(cell) for names in self.headers for cell in names)):
            return all(is_word(cell) or is_period(cell) for cell in cells)
        return all(map(is_word, cells))

    def _holds_others(self, below: list[Row], *, titled: bool) -> bool:
        """Whether the rows under the same header are of another kind, or give the same rows again under a new title."""
        keys = [trimmed(row.cells[0]) for row in takewhile(lambda row: any(map(is_value, filled(row))), below)]
        if not keys or len(self.keys) < 2:
            return False
        ours, theirs = ({re.sub(r"\d", "9", key) for key in each} for each in (self.keys, keys))
        if len(ours) == len(theirs) == 1 and ours != theirs and all(shape.count("9") > 3 for shape in ours | theirs):
            return True
        return titled and len(set(self.keys)) == len(self.keys) and set(keys) <= set(self.keys)


def _continues(first: Row, row: Row) -> bool:
    """Whether a row under a header's first, with no first cell of its own, holds only names and years."""
    merged = trimmed(row.cells[0]) in ("", trimmed(first.cells[0]))
    return merged and all(is_word(cell) or is_period(cell) for cell in filled(row))


def _titles(held: list[Row]) -> list[Row]:
    """Of the lone cells between two tables, those after the last blank line or note belong to the second."""
    start = len(held)
    while start and not NOTE.match(filled(held[start - 1])[0]):
        start -= 1
        if start and is_apart(held[start - 1], held[start]):
            break
    return held[start:]


def _report(first: Row, header: list[Row], part: RawTable) -> None:
    part.remarks.findings.append(
        warning(
            "second-table",
            "Another table starts on line {line} ('{start}'), and was left out with all below it. To read it "
            "instead, set 'header: {header}'; if it only continues the first, set 'footer: 0'.",
            line=str(first.line),
            start=excerpt(filled(first)),
            header="-".join(dict.fromkeys(str(row.line) for row in (header[0], header[-1]))),
        )
    )
