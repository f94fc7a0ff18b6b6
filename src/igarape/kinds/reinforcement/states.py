"""States as rows of numbers, and as the named columns that people read and write."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from igarape.core.names import require_column
from igarape.core.text import Text, text
from igarape.storage.codec import stored


@stored("part")
@dataclass
class Part:
    """One column of a state. A part with a `size` counts from zero; one without is a measurement."""

    name: str
    size: int | None = None
    labels: list[str] | None = None
    blank: int | None = None
    """What an empty cell stands for, if anything."""

    def read(self, column: pd.Series) -> np.ndarray:
        """Return the part's numbers, with NaN for a cell that is no value of it."""
        if self.labels:
            codes = {word: code for code, label in enumerate(self.labels) for word in (label, label[0])}
            column = column.astype("str").fillna("").str.strip().str.casefold().map(codes | {"": self.blank})
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        valid = np.isfinite(numbers) if self.size is None else np.isin(numbers, np.arange(self.size))
        return np.where(valid, numbers, np.nan)

    def write(self, numbers: np.ndarray) -> np.ndarray:
        if self.size is None:
            return numbers
        return np.array(self.labels)[numbers.astype(int)] if self.labels else numbers.astype(np.int64)

    @property
    def allowed(self) -> Text:
        if self.labels:
            return text("one of {labels}", labels=self.labels)
        return text("a number") if self.size is None else text("a whole number from 0 to {most:d}", most=self.size - 1)


@stored("states")
@dataclass
class States:
    parts: list[Part]

    @property
    def sizes(self) -> list[int]:
        """The parts' sizes, with zero for a measurement."""
        return [part.size or 0 for part in self.parts]

    @property
    def count(self) -> int:
        """The number of states, or zero where they are not countable."""
        return math.prod(self.sizes)

    def numbers(self, states: np.ndarray) -> np.ndarray:
        """Return each countable state's place among them all."""
        return np.asarray(np.ravel_multi_index(tuple(states.astype(int).T), self.sizes))

    def every(self) -> np.ndarray:
        return np.column_stack(np.unravel_index(np.arange(self.count), self.sizes)).astype(float)

    def inputs(self, states: np.ndarray) -> np.ndarray:
        """Return a network's inputs: measurements as they are, and the other parts one-hot."""
        columns = zip(self.sizes, states.T[..., None], strict=True)
        return np.hstack([column == np.arange(size) if size else column for size, column in columns], dtype=float)

    def read(self, rows: pd.DataFrame) -> np.ndarray:
        where = text(
            "The states to predict, which need the columns {columns}",
            columns=", ".join(part.name for part in self.parts),
        )
        return np.column_stack([part.read(rows[require_column(part.name, rows.columns, where)]) for part in self.parts])

    def write(self, states: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({part.name: part.write(each) for part, each in zip(self.parts, states.T, strict=True)})
