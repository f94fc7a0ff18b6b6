"""One file's column of text, reduced to its distinct values so that each is examined once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from igarape.core.text import Text, joined, text
from igarape.data.reading.raw_table import RawTable
from igarape.data.reading.shapes import BLANKS, spell

PACKED = pa.dictionary(pa.int32(), pa.string())
"""Text whose distinct values are each stored once."""
_SHOWN = 4
_NO_BREAK_SPACE = "\xa0".encode()
_FIRST_COMBINING_BYTE = "\u0300".encode()[0]
_NONE, _ZERO = pa.scalar(None, pa.large_string()), pa.scalar(0)


def matches(values: pa.Array, pattern: str) -> np.ndarray:
    """Return which values match the whole of an RE2 pattern."""
    return flags(pc.match_substring_regex(values, f"^(?:{pattern})$"))


def flags(truths: pa.Array) -> np.ndarray:
    return (truths.fill_null(False) if truths.null_count else truths).to_numpy(zero_copy_only=False)


def spread(column: pa.Array | pa.ChunkedArray, count: int) -> pa.Array:
    """Return some cells from all along a column."""
    step = max(1, len(column) // 10)
    if len(column) <= count:
        return _whole(column)
    return pa.concat_arrays([_whole(column.slice(start, count // 10)) for start in range(0, len(column), step)])


def _whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def is_text(column: pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string(), PACKED)


def unpacked(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """Return the distinct texts of a `PACKED` column as they first come, and each row's position among them."""
    whole = column.combine_chunks()
    used = pc.dictionary_encode(whole.indices)
    return whole.dictionary.take(used.dictionary), used.indices.to_numpy()


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return any column as a person would type it."""
    if pa.types.is_struct(column.type):
        return pc.struct_field(column, "text")
    if is_text(column) or not (pa.types.is_floating(column.type) or pa.types.is_timestamp(column.type)):
        return column.cast(pa.large_string())
    distinct = pc.unique(column)
    spelt = pa.array([spell(cell) for cell in distinct.to_pylist()], pa.large_string())
    return spelt.take(pc.index_in(column, distinct))


@dataclass
class Cells:
    part: RawTable
    values: pa.Array
    """Trimmed, in composed Unicode form, and null where blank."""
    codes: np.ndarray | None = None
    """Each row's position in `values`. Where few values repeat, there is one for each row and no codes."""
    numbers: np.ndarray | None = None
    """For each of `values`, the number that a sheet or JSON stored as such; NaN for text."""

    @classmethod
    def of(cls, part: RawTable, column: pa.ChunkedArray) -> "Cells":
        if not is_text(column):
            stored = pc.struct_field(column, "number") if pa.types.is_struct(column.type) else column
            numeric = stored.type in (pa.int64(), pa.float64())
            numbers = stored.cast(pa.float64(), safe=False).to_numpy() if numeric else None
            return cls(part, _cleaned(as_text(column)), numbers=numbers)
        if column.type == PACKED:
            values, codes = unpacked(column)
            return cls(part, _cleaned(values), codes)
        sample = spread(column, 2000)
        if len(pc.unique(sample)) > 0.995 * len(sample) or not len(column):
            return cls(part, _cleaned(column))
        encoded = pc.dictionary_encode(column, null_encoding="encode")
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
        return cls(part, _cleaned(encoded.chunks[-1].dictionary), codes)

    @cached_property
    def written(self) -> np.ndarray:
        return flags(self.values.is_valid())

    def among(self, marks: Iterable[str], *, any_case: bool = False) -> np.ndarray:
        """Return which values are among `marks`."""
        wanted = pa.array(list(marks), pa.large_string())
        found = np.zeros(len(self.values), bool)
        if len(wanted):
            longest = pc.max(pc.binary_length(wanted))
            short = flags(pc.less_equal(pc.binary_length(self.values), longest))
            candidates = self.values.filter(short)
            found[short] = flags(pc.is_in(pc.utf8_lower(candidates) if any_case else candidates, wanted))
        return found

    def per_row(self, results: np.ndarray) -> np.ndarray:
        return results if self.codes is None else results[self.codes]

    def count(self, chosen: np.ndarray) -> int:
        """Count the rows that hold one of the chosen values."""
        if chosen.all():
            return self.part.rows
        return int(np.count_nonzero(self.per_row(chosen))) if chosen.any() else 0

    def stats(self, chosen: np.ndarray) -> dict[str, int]:
        """Count the rows that hold each of the chosen values."""
        if not chosen.any():
            return {}
        rows = np.flatnonzero(self.per_row(chosen))
        counts = pc.value_counts(self.values.take(rows if self.codes is None else self.codes[rows]))
        return {entry["values"]: entry["counts"] for entry in counts.to_pylist()}

    def places(self, chosen: np.ndarray) -> Text:
        """Name the first rows that hold one of the chosen values, with those values."""
        rows = np.flatnonzero(self.per_row(chosen))
        positions = rows if self.codes is None else self.codes[rows]
        shown = [
            text("{place} has '{value}'", place=self.part.place(row), value=self.values[position].as_py()[:40])
            for row, position in zip(rows[:_SHOWN], positions, strict=False)
        ]
        rest = text("and so do {n} more", n=len(rows) - _SHOWN) if len(rows) > _SHOWN else None
        return joined(*shown, rest, by=", ")

    def texts(self, missing: np.ndarray) -> pa.Array:
        values = pc.if_else(missing, _NONE, self.values) if missing.any() else self.values
        return values if self.codes is None else values.take(self.codes)


def _cleaned(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A look at the bytes spares plain and accented Latin text the slow steps."""
    values = _whole(column.cast(pa.large_string()))
    content = np.frombuffer(values.buffers()[2] or b"", np.uint8)
    highest = content.max(initial=0)
    if highest >= _FIRST_COMBINING_BYTE:
        values = pc.utf8_normalize(values, "NFC")
    if highest >= _FIRST_COMBINING_BYTE or (highest > 127 and _NO_BREAK_SPACE[0] in content):
        values = pc.replace_substring(pc.utf8_trim(values, BLANKS), _NO_BREAK_SPACE, " ")
    else:
        values = pc.ascii_trim(values, BLANKS.encode("ascii", "ignore").decode())
    return blanks_as_nulls(values)


def blanks_as_nulls(values: Any) -> Any:
    """Take an array or a chunked array of large strings."""
    blank = pc.equal(pc.binary_length(values), _ZERO)
    return pc.if_else(blank, _NONE, values) if pc.any(blank).as_py() else values
