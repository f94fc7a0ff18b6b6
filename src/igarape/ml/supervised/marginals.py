"""How each feature's values were spread in training, which is what a row's effects are measured from.

A model travels, so it keeps no rows: only each column's own summary.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.data.columns.values import as_numbers
from igarape.ml.preprocessing.encoder import Encoder
from igarape.storage.codec import stored

SLICES, MOST_CATEGORIES, MOST_ROWS = 32, 1000, 20_000


@stored("marginal")
@dataclass(frozen=True)
class Marginal:
    """Values with their shares. Numbers and dates are the means of equal slices, and free text is empty."""

    values: list[Any]
    shares: np.ndarray
    dates: bool = False

    @classmethod
    def of(cls, column: pd.Series, encoding: str) -> Self:
        if encoding in ("counts", "tfidf"):
            return cls([""], np.ones(1))
        dates = column.dtype.kind == "M"
        if encoding != "number" and not dates:
            counts = column.value_counts(dropna=False)[:MOST_CATEGORIES]
            return cls(
                [None if pd.isna(each) else each for each in counts.index.tolist()], counts.to_numpy() / counts.sum()
            )
        numbers = (
            (column - pd.Timestamp(0).as_unit("s")).dt.total_seconds() if dates else pd.Series(as_numbers(column))
        ).to_numpy()
        known = numbers[np.isfinite(numbers)]
        slices = [each for each in np.array_split(np.sort(sample(known, MOST_ROWS)), SLICES) if len(each)]
        means, sizes = np.array([each.mean() for each in slices]), np.array([len(each) for each in slices], float)
        if len(known) > MOST_ROWS:
            means += known.mean() - np.average(means, weights=sizes)
        shares = np.append(sizes / max(sizes.sum(), 1) * len(known), len(numbers) - len(known)) / len(numbers)
        return cls([*means.tolist(), None], shares, dates)

    @property
    def is_of_numbers(self) -> bool:
        return not any(isinstance(value, bool | str) for value in self.values)

    def column(self, positions: np.ndarray, like: pd.Series) -> pd.Series:
        """Return the values at these positions, in a type that suits a column `like` this one."""
        values = pd.Series(self.values).take(positions).reset_index(drop=True)
        if self.dates:
            return pd.to_datetime(values.astype(float).round(), unit="s").dt.as_unit("us")
        return values.astype(like.dtype) if like.dtype == "str" and values.dtype == object else values

    def drawn(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Return the positions of so many values, which follow the shares as closely as they can, in a random order."""
        spread = (np.arange(count) + 0.5) / count
        return random.permutation(np.searchsorted(self.shares.cumsum(), spread).clip(max=len(self.values) - 1))


def marginals_of(rows: pd.DataFrame, encoder: Encoder) -> dict[str, Marginal]:
    return {name: Marginal.of(rows[name], how["encode"]) for name, how in encoder.treatments.items()}
