"""64-bit hashes of rows that depend on their values alone.

Splits and ledgers outlive the machine and the libraries that made them, and pandas promises nothing of its own hashes.
These do not change with the order of rows or columns, with whole numbers being stored as floats, or with a date's unit.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_integer_dtype, is_numeric_dtype
from xxhash import xxh64_intdigest

from igarape.core.arrays import blocks
from igarape.core.spellings import fold
from igarape.core.threads import in_order

LARGEST_EXACT_FLOAT = 2**53


def hash_rows(table: pd.DataFrame, columns: Iterable[str]) -> np.ndarray:
    """Return one hash per row: the sum of its cells' hashes, in which a blank counts for nothing."""
    hashes = np.zeros(len(table), np.uint64)
    for cells in hash_columns(table, dict.fromkeys(columns)):
        hashes += cells
    return hashes


def hash_columns(table: pd.DataFrame, columns: Iterable[str]) -> Iterator[np.ndarray]:
    return in_order(lambda named: hash_cells(*named), ((table[name], name) for name in columns), len(table))


def hash_cells(column: pd.Series, name: str) -> np.ndarray:
    hashes = mix(_bits(column) ^ hash_texts([fold(name)])[0])
    hashes[column.isna().to_numpy()] = 0
    return hashes


def hash_texts(texts: Iterable[str]) -> np.ndarray:
    return np.fromiter((xxh64_intdigest(value.encode()) for value in texts), np.uint64)


def number_repeats(hashes: np.ndarray) -> np.ndarray:
    """Make equal hashes differ by their order of appearance. The first of each keeps its value."""
    repeated = pd.Series(hashes, copy=False).duplicated().to_numpy()
    if not repeated.any():
        return hashes
    repeats = hashes[repeated]
    turn = pd.Series(repeats).groupby(repeats, sort=False).cumcount().to_numpy(np.uint64) + np.uint64(1)
    numbered = hashes.copy()
    numbered[repeated] = mix(repeats + mix(turn))
    return numbered


def among(hashes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return which of `hashes` stand in `others`, by a hash table: `numpy.isin` would sort them all."""
    return pd.Series(hashes, copy=False).isin(others).to_numpy()


def mix(values: np.ndarray) -> np.ndarray:
    """Scramble unsigned 64-bit integers, one to one, as the SplitMix64 generator does."""
    mixed = values + np.uint64(0x9E3779B97F4A7C15)
    for part in (mixed[block] for block in blocks(len(mixed))):  # each stays in the processor's cache
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            part ^= part >> np.uint64(shift)
            part *= np.uint64(factor)
        part ^= part >> np.uint64(31)
    return mixed


def _bits(column: pd.Series) -> np.ndarray:
    if is_datetime64_any_dtype(column):
        return column.to_numpy("datetime64[us]").view(np.uint64)
    if is_numeric_dtype(column):
        numbers = column.to_numpy(np.float64, na_value=np.nan) + 0.0  # Adding zero turns -0.0 into 0.0.
        bits = numbers.view(np.uint64)
        if is_integer_dtype(column) and (long := np.abs(numbers) >= LARGEST_EXACT_FLOAT).any():
            bits[long] = column[long].to_numpy(np.int64).view(np.uint64)
        return bits
    codes, values = pd.factorize(column)
    return hash_texts([*map(str, values.tolist()), ""])[codes]
