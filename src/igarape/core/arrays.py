"""Bounding the work on many rows: by blocks, or by a sample."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np
import pandas as pd

Rows = TypeVar("Rows", np.ndarray, pd.DataFrame)
BLOCK_CELLS = 2_000_000
"""The most numbers in one dense block of work."""


def blocks(count: int, width: int = 40) -> Iterator[slice]:
    """Cut `count` rows of `width` numbers each into slices of at most `BLOCK_CELLS` numbers."""
    step = max(BLOCK_CELLS // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, count, step))


def sample_positions(count: int, most: int, seed: int = 0) -> np.ndarray:
    """Return at most `most` of the positions 0 to `count` - 1, drawn at random and sorted."""
    return np.sort(np.random.default_rng(seed).choice(count, min(count, most), replace=False))


def sample(rows: Rows, most: int, seed: int = 0) -> Rows:
    """Return at most `most` rows, drawn at random and kept in order.

    >>> sample(np.arange(100), 3).tolist()
    [51, 63, 83]
    """
    return rows if len(rows) <= most else rows.take(sample_positions(len(rows), most, seed), axis=0)


def sorting_order(keys: np.ndarray) -> np.ndarray:
    """Return the stable `argsort` of whole numbers from 0 up. Sorting them with their positions is much quicker.

    >>> sorting_order(np.array([5, 0, 5, 2])).tolist()
    [1, 3, 0, 2]
    """
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    return np.sort(keys.astype(np.int64) << bits | np.arange(len(keys))) & (1 << bits) - 1
