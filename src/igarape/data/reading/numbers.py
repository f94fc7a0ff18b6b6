"""Numbers as people write them: decimal commas, thousands marks, currency signs and footnotes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from igarape.data.reading.cells import PACKED, flags, matches, spread, unpacked

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥])"
_FOOTNOTE = (
    r"(?: ?\(\d{1,2}\)| ?[*#]+| [bcdefprsuz]{1,3}| [in][bcdefprsuz]{0,2}| [cdefprsuz]{1,2}[in]| ?[¹²³⁴⁵⁶⁷⁸⁹⁰⁽⁾]+)"
)
_DECORATIONS = (
    (rf"(\d){_FOOTNOTE}$", r"\1"),
    ("[−–]", "-"),
    (rf"\s*(?:{_CURRENCY}|%)\s*", ""),
    (r"^\((.+)\)$", r"-\1"),
    (r"^([^-]+)-$", r"-\1"),
    (r"^([-+]) ", r"\1"),
)
_SPACED = r"[-+]?[1-9]\d{0,2}(?:[ '’]\d{3})+(?:[.,]\d+)?"
_BARE = r"[-+]?[\d.,]+(?:[eE][-+]?\d{1,3})?"
_WHOLE = r"[-+]?\d+"
_WITH_MARK = {
    ".": r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)",
    ",": r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?|(?:\d+,?\d*|,\d+)(?:[eE][-+]?\d{1,3})?)",
}
_PLAIN = {
    "": r"0|-?[1-9]\d{0,14}",
    ".": r"-?(?:0\.\d+|\d+\.(?:\d\d?|\d{4,}))",
    ",": r"-?(?:0,\d+|\d+,(?:\d\d?|\d{4,}))",
}
"""Whole numbers, and those that prove each decimal mark."""
_CODE = r"0\d+|\d{16,}"
"""Leading zeros, or more digits than a number can keep."""


@dataclass
class Numerals:
    """Which of some values are numbers, under each decimal mark."""

    bare: pa.Array
    """The values without signs of currency, footnotes and the like."""
    valid: dict[str, np.ndarray]
    whole: np.ndarray
    """Digits alone, which read the same under either mark."""
    codes: np.ndarray
    decorated: pa.Array
    """The values that needed more than their marks read, as they were written."""

    @classmethod
    def of(cls, values: pa.Array, stored: np.ndarray | None = None) -> "Numerals":
        """`stored` has the values that a sheet kept as numbers. They prove no mark, so a zero stands in for each."""
        if stored is not None:
            values = pc.if_else(np.isnan(stored), values, pa.scalar("0", values.type))
        # Most values of a long column are plain, and one pass sets them aside.
        sample = spread(values, 100)
        usual = max(_PLAIN, key=lambda kind: matches(sample, _PLAIN[kind]).sum())
        plain = matches(values, _PLAIN[usual])
        valid = {mark: plain & (usual in (mark, "")) for mark in ".,"}
        whole, codes, odd = plain & (not usual), np.zeros_like(plain), np.zeros_like(plain)
        left = ~plain & flags(values.is_valid())
        rest = values.filter(left)
        codes[left], odd[left] = matches(rest, _CODE), ~matches(rest, _BARE)
        bare = pc.replace_with_mask(values, pa.array(odd), _undecorated(values.filter(odd))) if odd.any() else values
        rest = bare.filter(left)
        whole[left] = matches(rest, _WHOLE)
        for mark, pattern in _WITH_MARK.items():
            valid[mark][left] = matches(rest, pattern)
        return cls(bare, valid, whole, codes, values.filter(odd & (valid["."] | valid[","])))

    @property
    def any(self) -> np.ndarray:
        return self.valid["."] | self.valid[","]

    def proving(self, mark: str) -> np.ndarray:
        """Which values are numbers under this decimal mark alone."""
        return self.valid[mark] & ~self.valid["," if mark == "." else "."]

    def doubtful(self) -> np.ndarray:
        """Which values are like `1.234`: numbers under both marks, a thousand times apart."""
        both = self.valid["."] & self.valid[","] & ~self.whole
        return both & matches(self.bare, ".*[.,].*") if both.any() else both

    def currencies(self) -> list[str]:
        signs = pc.struct_field(pc.extract_regex(self.decorated, f"(?P<sign>{_CURRENCY})"), "sign")
        return sorted(pc.unique(signs.drop_null()).to_pylist())

    def percent(self) -> bool:
        return bool(matches(self.decorated, ".*%.*").any())

    def footnoted(self) -> list[str]:
        return self.decorated.filter(matches(self.decorated, rf".*\d{_FOOTNOTE}")).to_pylist()

    def read(self, mark: str) -> tuple[np.ndarray, bool]:
        """Return the numbers, NaN for the other values, and whether all are written as whole numbers."""
        valid = self.valid[mark]
        digits = pc.replace_substring(self.bare.filter(valid), "," if mark == "." else ".", "")
        digits = pc.replace_substring(digits, ",", ".") if mark == "," else digits
        numbers = np.full(len(valid), np.nan)
        numbers[valid] = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
        fractions = pc.any(pc.match_substring(digits, ".")).as_py()
        return numbers, not fractions and bool((numbers[valid] == np.floor(numbers[valid])).all())


def _undecorated(values: pa.Array) -> pa.Array:
    for position, (pattern, replacement) in enumerate(_DECORATIONS):
        values = pc.replace_substring_regex(values, pattern, replacement)
        if not position:  # Once raised footnotes are gone, full-width digits and narrow spaces become plain ones.
            values = pc.if_else(matches(values, ".*[¹²³¼½¾⁰-₉].*"), values, pc.utf8_normalize(values, "NFKC"))
    joined = pc.replace_substring_regex(values, "[ '’]", "")
    return pc.if_else(matches(values, _SPACED), joined, values)


def plain_integers(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The fast path: return a column of text as whole numbers if that loses nothing of its spelling."""
    if column.type == PACKED:
        if len(column) and plain_integers(column[:100].cast(pa.string())) is None:
            return None
        values, codes = unpacked(column)
        return None if (whole := plain_integers(pa.chunked_array([values]))) is None else whole.take(codes)
    chunks = []
    for chunk in column.chunks:
        lengths = pc.binary_length(chunk)
        extremes = pc.min_max(lengths).as_py()
        if (extremes["max"] or 0) > 15:
            return None
        if extremes["min"] == 0:
            chunk = pc.if_else(pc.equal(lengths, 0), pa.scalar(None, chunk.type), chunk)
        if pc.any(pc.and_(pc.starts_with(chunk, "0"), pc.greater(lengths, 1))).as_py():
            return None
        try:
            chunk[:100].cast(pa.int64())  # A cast that fails takes as long as its failures are many.
            chunks.append(chunk.cast(pa.int64()))
        except pa.ArrowInvalid:
            return None
    return pa.chunked_array(chunks, pa.int64())
