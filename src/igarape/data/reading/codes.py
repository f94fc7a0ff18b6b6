"""Telling codes that are written like numbers, such as 01.10, 1E10 and +5592991234567, from quantities."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from igarape.core.names import is_code_name, is_quantity_name, words_of
from igarape.data.reading.cells import matches, spread

_DOTTED, _PADDED = r"\d+(?:\.\d+)?", r"0\d+\.\d+"
_LETTERED, _POWER_OF_TEN = r"\d+[eE]\d+", r"1e\d+"
_TELEPHONE = r"\+\d{10,15}"
_NUMBERINGS = re.compile("item|subitem|version|versao|section|secao|chapter|capitulo|class|classe|diag|diagnosis")
_FEW, _MOST_PARTS = 20, 53
"""The number after the point counts items, months or weeks."""


def code_among(name: str, numerals: pa.Array | pa.ChunkedArray) -> str | None:
    """Return a value whose spelling a number would lose, or `None` if there is none or the column is a quantity.

    `numerals` are the column's values that are written like numbers, without blanks.

    >>> code_among("item", pa.array(["1.1", "1.10", "1.2"]))
    '1.10'
    >>> code_among("x", pa.array(["2.5", "2.50", "0.75"]))
    """
    shape = f"{_DOTTED}|{_LETTERED}|{_TELEPHONE}"
    # A sign, a comma or a currency shows a quantity, and most quantities with a point are told by a sample too.
    if not len(numerals) or is_quantity_name(name) or not matches(sample := spread(numerals, 400), shape).all():
        return None
    if not is_code_name(name) and len(numerals) > len(sample) and _is_measured(pc.unique(sample)):
        return None
    values = pc.unique(numerals)
    if not matches(values, shape).all():
        return None
    if (telephones := matches(values, _TELEPHONE)).any():
        return _first(values, telephones)
    if (lettered := matches(values, _LETTERED)).any():
        return _first(values, lettered) if _are_lettered_codes(name, values, lettered) else None
    return _dotted_code(name, values)


def may_be_codes(name: str, first: pa.Array) -> bool:
    """Whether a column that starts with these values may turn out to hold codes such as 1.10."""
    if is_quantity_name(name) or not matches(first, _DOTTED).all():
        return False
    return is_code_name(name) or _is_numbering(name) or not _has_true_fractions(first)


def _is_numbering(name: str) -> bool:
    return any(map(_NUMBERINGS.fullmatch, words_of(name)))


def _are_lettered_codes(name: str, values: pa.Array, lettered: np.ndarray) -> bool:
    if is_code_name(name):
        return True
    if matches(values, r".*\..*").any() or matches(values.filter(lettered), _POWER_OF_TEN).all():
        return False
    return bool(lettered.mean() >= 0.5) or len(pc.unique(pc.binary_length(values))) == 1


def _dotted_code(name: str, values: pa.Array) -> str | None:
    padded, zero_ended = matches(values, _PADDED), matches(values, r"\d+\.\d*0")
    if is_code_name(name):
        # A program that holds whole codes as floats writes them as 12.0.
        return None if matches(values, r"[1-9]\d*(?:\.0+)?|0\.0+").all() else _first(values, padded | zero_ended)
    if padded.any():
        return None if _is_measured(values) else _first(values, padded)
    shortest = pc.replace_substring_regex(values.filter(zero_ended), r"\.0+$|(\.\d*?)0+$", r"\1")
    numbers = pc.replace_with_mask(values, pa.array(zero_ended), shortest).dictionary_encode().indices.to_numpy()
    merged = zero_ended & (np.bincount(numbers)[numbers] > 1)
    if not merged.any() or matches(values.filter(merged), r"\d+\.0").all():
        return None
    halves = matches(values.filter(merged), r"\d+\.50+").all()
    return _first(values, merged) if _is_numbering(name) or not (halves or _has_true_fractions(values)) else None


def _has_true_fractions(values: pa.Array) -> bool:
    """Whether some value, such as 0.5, 3.0 or 1.05, cannot be a numbered item, or many are too high for one."""
    if matches(values, r"0\..*|\d+\.0.*").any():
        return True
    parts = pc.replace_substring_regex(values, r"^\d+\.?", "0").cast(pa.float64())
    return len(values) > _FEW and pc.max(parts).as_py() > _MOST_PARTS


def _is_measured(values: pa.Array) -> bool:
    """Whether many distinct values are spelt as measurements are: padded ones to tenths or to many places."""
    if len(values) <= 5 * _FEW or not matches(values, _DOTTED).all():
        return False
    if matches(values, _PADDED).any():
        return bool(matches(values, r"\d+\.\d").all() or matches(values, r"\d+\.\d{3,}").all())
    return bool(matches(values, r"0\..*|\d+\.0\d+").any())


def _first(values: pa.Array, chosen: np.ndarray) -> str | None:
    return values[int(chosen.argmax())].as_py() if chosen.any() else None
