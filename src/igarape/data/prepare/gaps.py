"""The times between the rows of series, counted so that those of a table's parts add up to the whole's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd


def gaps_within(differences: np.ndarray, series: np.ndarray) -> np.ndarray:
    """Keep, of the differences between rows sorted by series and time, those between a series' distinct times."""
    return differences[(np.diff(series) == 0) & (differences > 0)]


@dataclass(frozen=True)
class Gaps:
    """Each gap's size in minutes, from the shortest, and how many there are of it."""

    sizes: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, gaps: np.ndarray, counts: np.ndarray | None = None) -> Self:
        codes, sizes = pd.factorize(gaps, sort=True)
        return cls(sizes, np.bincount(codes, counts, len(sizes)).astype(int))

    def __add__(self, other: Self) -> Self:
        return self.of(np.append(self.sizes, other.sizes), np.append(self.counts, other.counts))

    def __len__(self) -> int:
        return int(self.counts.sum())

    def near(self, size: float, share: float) -> Self:
        """Return those that differ from a size by less than a share of it."""
        kept = np.abs(self.sizes / size - 1) < share
        return type(self)(self.sizes[kept], self.counts[kept])

    def mean(self, values: np.ndarray) -> float:
        """Return the mean over the gaps of `values`, which has one for each size."""
        return float(np.average(values, weights=self.counts))

    def quantile(self, values: np.ndarray, level: float) -> float:
        """Return their quantile, as NumPy's default has it. They must not fall as the size grows.

        >>> gaps = Gaps.of(np.array([4.0, 1, 1, 2]))
        >>> gaps.quantile(gaps.sizes, 0.5)
        1.5
        """
        place = level * (len(self) - 1)
        low, high = values[np.searchsorted(self.counts.cumsum(), [np.floor(place), np.ceil(place)], side="right")]
        return float(low + (high - low) * (place % 1))
