"""Polynomial terms: the square, the cube and the higher powers of a column of numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from igarape.core.text import Text, text
from igarape.data.columns.remarks import Remark
from igarape.ml.preprocessing.numbers import NumberCoder, units_of
from igarape.storage.codec import stored

TOO_ALIKE = 1e6
"""Far from zero, as with years, a column's powers are so alike that least squares cannot tell them apart."""


@stored("power")
@dataclass
class PowerCoder:
    """One power of a column's distance from `centre`, taken after filling and clipping and before scaling."""

    unscaled: NumberCoder
    power: int
    centre: float
    offset: float = 0.0
    scale: float = 1.0

    @classmethod
    def learn(cls, plain: NumberCoder, column: pd.Series, degree: int, scale: str) -> Iterator[Self]:
        """Yield the powers from 2 to `degree`, or to as many as the column's distinct values can tell apart."""
        unscaled = replace(plain, offset=0.0, scale=1.0)
        values = unscaled.encode(column)
        if (degree := min(degree, len(pd.unique(values)) - 1)) < 2:
            return
        mean, spread = float(values.mean()), float(values.std())
        is_far = 1 + abs(mean) / spread > TOO_ALIKE ** (0.5 / degree)
        centre = round(mean, -int(np.floor(np.log10(spread)))) if is_far else 0.0
        for power in range(2, degree + 1):
            yield cls(unscaled, power, centre, *units_of((values - centre) ** power, scale))

    @property
    def column(self) -> str:
        return self.unscaled.column

    def names(self) -> list[str]:
        return [f"({self.column}{-self.centre:+.10g})^{self.power}" if self.centre else f"{self.column}^{self.power}"]

    def labels(self) -> list[Text]:
        """Return `names` as people read them."""
        facts = {"column": self.column, "power": self.power, "centre": self.centre}
        if self.centre:
            return [text("({column} − {centre:.10g}) to the power {power}", **facts)]
        return [text("{column} to the power {power}", **facts)]

    def encode(self, column: pd.Series) -> np.ndarray:
        return ((self.unscaled.encode(column) - self.centre) ** self.power - self.offset) / self.scale

    def remarks(self, column: pd.Series) -> Iterator[Remark]:
        """The column's first power has made them."""
        return iter(())
