"""The predicted column as numbers: its values in a regression, or the position of each row's class."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from igarape.core.errors import DataError, listed
from igarape.core.spellings import label, taken_for
from igarape.core.text import Text, cell, text
from igarape.ml.outcomes import Classes, Numbers, scores
from igarape.storage.codec import stored


@stored("target")
@dataclass
class Target:
    """An estimate of it is a number per row or, for classes, a row of probabilities in the order of `labels`."""

    column: str
    labels: list[Any] = field(default_factory=list)
    """The classes, as the data has them; none in a regression."""
    positive: int | None = None
    """The position of the class looked for, when there are two."""
    threshold: float | None = None
    """The probability from which the positive class is predicted; `None` for the likeliest class."""
    limits: tuple[float, float] = (-np.inf, np.inf)
    """The least and the greatest value that a number can take."""
    exact: bool = False
    """Whether a class that differs from a known one only by case, accents or spacing is another."""

    @property
    def names(self) -> list[str]:
        return [label(value) for value in self.labels]

    @property
    def shown(self) -> list[Text]:
        """The classes under the names that the study's `labels` give them."""
        return [cell(self.column, name) for name in self.names]

    def actual(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the known outcomes. A class that training never saw comes one after the last."""
        column = rows[self.column]
        return self.codes(column) if self.labels else _numbers(column)

    def as_number(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the outcomes or, of two classes, 1 for the positive one and 0 for the other."""
        return (self.actual(rows) == self.positive).astype(float) if self.labels else self.actual(rows)

    def codes(self, column: pd.Series) -> np.ndarray:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        known = {spelling(value): position for position, value in enumerate(self.labels)}
        found = [spelling(value) for value in values.tolist()]
        if not self.exact:
            known |= {other: known[name] for other, name in taken_for(found, known).items()}
        return np.array([known.get(name, len(self.labels)) for name in found], int)[codes]

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        if self.threshold is None or self.positive is None:
            return probabilities.argmax(axis=1)
        return np.where(probabilities[:, self.positive] >= self.threshold, self.positive, 1 - self.positive)

    def outcomes(self, actual: np.ndarray, estimate: np.ndarray, blocks: np.ndarray | None = None) -> Numbers | Classes:
        if not self.labels:
            return Numbers(actual, estimate, blocks=blocks)
        return Classes(actual, estimate, self.decide(estimate), self.positive, blocks=blocks)

    def scores(self, actual: np.ndarray, estimate: np.ndarray) -> dict[str, float]:
        return scores("classification" if self.labels else "regression", self.outcomes(actual, estimate))

    def losses(self, actual: np.ndarray, estimate: np.ndarray) -> np.ndarray:
        """Return each row's squared error, or its Brier score."""
        return self.outcomes(actual, estimate).losses


def spelling(value: object) -> str:
    """Spell a class so that true, 1 and 1.0 are one: truth values turn into numbers in a column with blanks."""
    return label(int(value) if isinstance(value, bool) else value)


def _numbers(column: pd.Series) -> np.ndarray:
    if is_datetime64_any_dtype(column):
        raise DataError(
            text(
                "The target '{name}' holds dates, but a regression predicts numbers. Derive a number from it under "
                "`prepare`, such as a count of days.",
                name=column.name,
            )
        )
    if not is_numeric_dtype(column):
        words = column[pd.to_numeric(column, errors="coerce").isna()]
        raise DataError(
            text(
                "The target '{name}' holds text, such as {values}, but a regression predicts numbers. To predict "
                "categories, set 'kind: classification'. If such text stands for a missing value, list it under "
                "source.missing; if it is numbers, set source.types.",
                name=column.name,
                values=listed((words if len(words) else column).unique()),
            )
        )
    numbers = column.to_numpy(np.float64)
    if endless := int(np.isinf(numbers).sum()):
        raise DataError(
            text(
                "The target '{name}' is infinite in {n:,} of the rows. Filter them out under `prepare`.",
                name=column.name,
                n=endless,
            )
        )
    return numbers
