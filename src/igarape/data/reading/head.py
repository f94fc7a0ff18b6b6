"""A table's first rows, and what tells its data from the labels above it."""

from statistics import median_low

from igarape.data.reading.raw_table import Row
from igarape.data.reading.shapes import is_comment, is_keyed, is_period, is_value, is_word, trimmed, usual_length


class Head:
    """The first rows, and what the data among them looks like."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.cells = [[trimmed(cell) for cell in row.cells] for row in rows]
        self.counts = [sum(map(bool, cells)) for cells in self.cells]
        self.length = usual_length(rows)
        fitting = [at for at, row in enumerate(rows) if self.counts[at] and self.fits(at) and not is_keyed(row)]
        fullest = max((self.counts[at] for at in fitting), default=0)
        valued = [at for at in fitting if any(map(is_value, self.cells[at]))]
        self.body = ([at for at in valued if self.counts[at] * 2 >= fullest] or valued)[:80]
        self.usual_count = median_low([self.counts[at] for at in self.body or fitting] or [0])
        self.typed = frozenset(position for position in range(self.length) if self._is_typed(position))
        firsts = [cell for cell in self.column(0, self.body) if is_value(cell)]
        self.dated = 0 in self.typed and sum(map(is_period, firsts)) * 2 > len(firsts)
        """Whether the first column holds years or dates."""

    def fits(self, at: int) -> bool:
        length = len(self.cells[at])
        return length >= self.length or (length == self.length - 1 > 1) or length * 3 > self.length * 2

    def column(self, position: int, rows: list[int]) -> list[str]:
        return [self.cells[at][position] for at in rows if position < len(self.cells[at]) and self.cells[at][position]]

    def _is_typed(self, position: int) -> bool:
        cells = self.column(position, self.body)
        return sum(map(is_value, cells)) >= max(1, sum(map(is_word, cells)))

    def words(self, at: int) -> int:
        """Count the words that stand where numbers or dates belong."""
        return sum(is_word(cell) for position, cell in enumerate(self.cells[at]) if position in self.typed)

    def values(self, at: int) -> dict[int, str]:
        return {position: cell for position, cell in enumerate(self.cells[at]) if cell and is_value(cell)}

    def has_periods(self, at: int) -> bool:
        """Whether a row's values are years, dates or 1, 2, 3 above columns that hold something else."""
        values = self.values(at)
        below = [other for other in self.body if other > at][:20]
        if list(values.values()) in ([str(n) for n in range(first, first + len(values))] for first in (0, 1)):
            return len(values) > (6 if any(self.words(above) > 1 for above in range(at)) else 3)
        if any(
            len(values) > each and list(values.values()) == [str(n % each + 1) for n in range(len(values))]
            for each in (4, 12)
        ):
            return True
        unlike = [
            position
            for position, name in values.items()
            if not any(
                is_period(cell) and (name.isdigit() or not cell.isdigit()) for cell in self.column(position, below)[:5]
            )
        ]
        return all(map(is_period, values.values())) and len(unlike) * 2 > len(values)

    def shares_corner(self, at: int) -> bool:
        """Whether a row repeats the first cell of the header above it, as when that cell was merged downwards."""
        if (
            at < 1
            or not self.body
            or not (self.counts[at] and self.counts[at - 1])
            or self.cells[at] == self.cells[at - 1]
        ):
            return False
        corner = self.cells[at][0]
        if corner != self.cells[at - 1][0] or is_value(corner) or not all(map(is_period, self.values(at).values())):
            return False
        goes_on = at + 1 < len(self.rows) and self.cells[at + 1][:1] == [corner] and self.words(at + 1) > 0
        if not (self.words(at) or (self.values(at) and (goes_on or self.has_periods(at)))):
            return False
        later = [self.cells[other][0] for other in self.body if other > at + 4] or [self.cells[self.body[-1]][0]]
        top = next(other for other in range(at, -1, -1) if not other or self.cells[other - 1][:1] != [corner])
        return at - top < 5 and corner not in later and self.words(top) > 0

    def is_complete(self, at: int) -> bool:
        """Whether a row could name every column by itself."""
        cells = self.cells[at]
        used = [position for position in range(self.length) if self.column(position, self.body)]
        names = [cells[position] if position < len(cells) else "" for position in used]
        return all(names[1:]) and len(set(names)) == len(names)

    def first_data(self, start: int) -> int | None:
        """Return the first well-filled row that has values where they belong, and no words there."""
        for at in range(start, len(self.rows)):
            if self.counts[at] >= self.usual_count and self.values(at) and self.fits(at) and not self.words(at):
                above = next((other for other in reversed(range(at)) if self.counts[other]), None)
                under_header = above is not None and self.is_label(above) and self.is_complete(above)
                if not (self.is_aside(at) or (self.has_periods(at) and not under_header) or self.shares_corner(at)):
                    return at
        return None

    def is_aside(self, at: int) -> bool:
        if self.length == 1 and any(cell.startswith(("# ", "// ", "```")) for cell in self.cells[at]):
            return True
        return is_keyed(self.rows[at]) or (is_comment(self.rows[at]) and not self.fits(at))

    def is_label(self, at: int) -> bool:
        wide = self.counts[at] > 1 or self.usual_count < 2 or (self.length == 2 and not any(self.cells[at][:1]))
        return bool(self.counts[at] and wide and not self.is_aside(at) and (self.words(at) or self.has_periods(at)))
