"""Recognising the rows that a model was fitted on, whose errors say nothing of new rows."""

from dataclasses import dataclass
from math import prod
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype

from igarape.core.row_hashes import hash_cells
from igarape.storage.codec import stored

MOST_COLUMNS = 10
FEWEST_ROWS, NEARLY_ALL, BY_CHANCE = 100, 0.99, 0.001
_FEATURES, _IDENTITY, _OUTCOME = (np.uint64(mask) for mask in (0xFFFFFFFF << 32, 0xFFFF << 16, 0xFFFF))


@stored("training-rows")
@dataclass
class TrainingRows:
    """`marks` is sorted, with 64 bits per row: hashes of its most varied features, its identity and its outcome."""

    features: list[str]
    identity: list[str]
    outcome: str
    marks: np.ndarray
    by_features: bool = False
    by_outcome: bool = False
    """Whether a new row is unlikely to equal one by chance: in its features alone, and in those with its outcome."""

    @classmethod
    def of(cls, rows: pd.DataFrame, features: list[str], identity: list[str], outcome: str) -> Self:
        agreement = {name: _agreement(rows[name]) for name in (*features, outcome)}
        varied = sorted(features, key=agreement.__getitem__)[:MOST_COLUMNS]
        known = cls(varied, identity, outcome, np.empty(0, np.uint64))
        known.marks = np.sort(known._marks(rows))

        def tell_apart(mask: np.uint64, columns: list[str]) -> bool:
            """Copies in a table are no sign of chance, where its columns are too varied to agree by it."""
            different = len(pd.unique(known.marks & mask))
            chance = len(rows) * prod(agreement[name] for name in columns)
            return chance < BY_CHANCE or (len(rows) >= FEWEST_ROWS and different >= NEARLY_ALL * len(rows))

        known.by_features = tell_apart(_FEATURES, varied)
        known.by_outcome = tell_apart(_FEATURES | _OUTCOME, [*varied, outcome])
        return known

    def among(self, rows: pd.DataFrame) -> np.ndarray:
        """Return which rows were trained on, going by as much as they have: their identity, else their outcome."""
        if self.identity and set(self.identity) <= set(rows):
            masks = np.full(len(rows), _FEATURES | _IDENTITY)
        else:
            masks = np.full(len(rows), _FEATURES if self.by_features else np.uint64(0))
            if self.by_outcome and self.outcome in rows and not self.identity:
                masks[rows[self.outcome].notna().to_numpy()] = _FEATURES | _IDENTITY | _OUTCOME
        if not masks.any():
            return np.zeros(len(rows), bool)
        marks = self._marks(rows) & masks
        nearest = self.marks[np.searchsorted(self.marks, marks).clip(max=len(self.marks) - 1)]
        return (masks != 0) & (nearest & masks == marks)

    def _marks(self, rows: pd.DataFrame) -> np.ndarray:
        parts = ((self.features, _FEATURES), (self.identity, _IDENTITY), ([self.outcome], _OUTCOME))
        marks = np.zeros(len(rows), np.uint64)
        for columns, mask in parts:
            cells = (hash_cells(_rounded(rows[name]), name) for name in columns if name in rows)
            marks |= sum(cells, np.zeros(len(rows), np.uint64)) & mask
        return marks


def _agreement(column: pd.Series) -> float:
    """Estimate the chance that two rows have the same value."""
    counts = column.iloc[:: max(1, len(column) // 2000)].value_counts(dropna=False).to_numpy(np.float64)
    return float(((counts * (counts - 1)).sum() + 1) / (counts.sum() * (counts.sum() - 1) + 1))


def _rounded(cells: pd.Series) -> pd.Series:
    """A moving mean's last digits depend on where the file begins. Whole numbers stay as they are."""
    if not is_float_dtype(cells):
        return cells
    numbers = cells.to_numpy(np.float64, na_value=np.nan)
    with np.errstate(over="ignore"):
        return pd.Series(np.where(numbers == numbers.round(), numbers, numbers.astype(np.float32)), copy=False)
