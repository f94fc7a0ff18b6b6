"""One file's share of a column, and what its cells could be."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from igarape.core.errors import DataError
from igarape.core.findings import Finding
from igarape.core.text import Text, joined, text
from igarape.data.reading.cells import Cells, spread
from igarape.data.reading.dates import Dates, are_seasons, may_be_dates
from igarape.data.reading.numbers import Numerals
from igarape.data.reading.raw_table import ColumnFormat, RawTable
from igarape.data.reading.shapes import GAPS, TRUTHS, is_value

_FLAGGED_GAPS = {f": {one}{other}" for one in "bcdemnpuz@" for other in ("", *"cdemnpuz")}
"""Eurostat adds the reason to its sign for no value."""
HALF_CONVERTED = text(
    "A spreadsheet set to another country seems to have left these as text and misread the others. Use the file as it "
    "was published, or import it with that column as text."
)
_LOOK = 400
_MARKS = 5


@dataclass
class ParseStats:
    """What reading one column met. Like things are said once for the whole table."""

    gaps: Counter[str] = field(default_factory=Counter)
    """The marks taken for missing values without being told."""
    zeros: Counter[str] = field(default_factory=Counter)
    doubts: Counter[str] = field(default_factory=Counter)
    """Numbers that were kept, though they may stand for missing values."""
    lone: dict[str, int] = field(default_factory=dict)
    """The row of each number, such as -9999, that was taken for a gap in a single cell."""
    second_hour: list[int] = field(default_factory=list)
    """The rows in the hour that the clock repeats when summer time ends."""
    findings: list[Finding] = field(default_factory=list)


@dataclass
class ColumnChunk:
    part: RawTable
    name: str
    column: pa.ChunkedArray
    rule: ColumnFormat

    @property
    def stored(self) -> str | None:
        """The type that the column already has; `None` for text."""
        if self.column.type in (pa.int64(), pa.float64()):
            return "number"
        return (
            "date" if pa.types.is_timestamp(self.column.type) else "boolean" if self.column.type == pa.bool_() else None
        )

    @cached_property
    def cells(self) -> Cells:
        return Cells.of(self.part, self.column)

    @cached_property
    def declared(self) -> np.ndarray:
        """Which values the study says are missing."""
        return self.cells.among(self.rule.missing)

    @cached_property
    def zeros(self) -> np.ndarray:
        return self.cells.among(self.zero_marks) & ~self.declared

    @property
    def zero_marks(self) -> list[str]:
        return self.rule.zero if self.rule.zero is not None else list(self.part.publisher.zeros)

    @cached_property
    def gaps(self) -> np.ndarray:
        """Which other values mean a missing one, should the column hold numbers or dates."""
        marks = self.cells.among(GAPS | _FLAGGED_GAPS, any_case=True) | self.cells.among(self.part.publisher.gaps)
        return marks & ~self.declared & ~self.zeros

    @cached_property
    def meant(self) -> np.ndarray:
        """Which values are neither blank nor a mark."""
        return self.cells.written & ~self.declared & ~self.zeros & ~self.gaps

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals.of(self.cells.values, self.cells.numbers)

    @cached_property
    def dates(self) -> Dates:
        return Dates.formatted(self.cells.values, self.rule.format) if self.rule.format else Dates.of(self.cells.values)

    @cached_property
    def truths(self) -> np.ndarray:
        return self.cells.among(TRUTHS, any_case=True)

    def like(self, kind: str) -> np.ndarray:
        """Return which values are written like numbers, dates or truth values. Plain text is told by a sample."""
        values = self.cells.values
        if kind == "boolean":
            return self.truths & self.meant
        sample = spread(values.filter(self.meant) if not self.meant.all() else values, _LOOK)
        if kind == "date" and may_be_dates(sample) and not are_seasons(sample) and Dates.of(sample).mostly_possible():
            return self.dates.shaped & self.meant
        if kind == "number" and (len(values) <= _LOOK or Numerals.of(sample).any.sum() * 10 >= len(sample)):
            return self.numerals.any & self.meant
        return np.zeros(len(values), bool)

    def count(self, kind: str | None = None) -> int:
        """Count the rows that hold something, or something of one kind."""
        if self.stored:
            return len(self.column) - self.column.null_count if kind in (None, self.stored) else 0
        return self.cells.count(self.meant if kind is None else self.like(kind))

    def refusal(self, expected: Text, strays: np.ndarray, remedy: Text | None = None) -> DataError:
        rows = np.flatnonzero(self.cells.per_row(strays))
        advice = [self.part.advice.get(int(self.part.lines[row])) for row in rows[: _LOOK if self.part.advice else 0]]
        remedies = []
        if self.part.sheet_in_doubt:
            remedies.append(text("The sheet was a guess: if you meant another, set 'sheet'."))
        remedies += {said.say(): said for said in advice if said}.values()
        remedies.append(remedy or self._remedy_for(list(self.cells.stats(strays))))
        if len(rows) and rows[0] == 0 and self.part.rows > 1 and not any(advice):
            remedies.append(text("If the first rows belong to the header, set 'header'."))
        return DataError(
            text(
                "{name}: column '{column}' holds {expected}, but {places}. {remedies}",
                name=self.part.label,
                column=self.name,
                expected=expected,
                places=self.cells.places(strays),
                remedies=joined(*remedies),
            )
        )

    def _remedy_for(self, marks: list[str]) -> Text:
        if all(map(is_value, marks)):  # Calling a value that is only spelt otherwise missing would lose it.
            return text(
                "Mend the file's spelling there. If the column is text, set 'types: {{{column}: text}}'.",
                column=self._key,
            )
        listing = text("set 'missing: {marks}'", marks=json.dumps(self.rule.missing + marks, ensure_ascii=False))
        return text(
            "If that means a missing value, {declare}; if the column is text, set 'types: {{{column}: text}}'; or "
            "mend the file.",
            declare=listing if len(marks) <= _MARKS else text("add it to 'missing'"),
            column=self._key,
        )

    @property
    def _key(self) -> str:
        """The column's name as YAML must have it."""
        return self.name if re.fullmatch(r"[^\W\d][\w ]*", self.name) else json.dumps(self.name, ensure_ascii=False)
