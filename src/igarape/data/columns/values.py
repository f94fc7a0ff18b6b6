"""Looking at a column's values as numbers, categories or free text."""

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from igarape.core.errors import DataError, listed
from igarape.core.spellings import label
from igarape.core.text import text
from igarape.data.treatments import Encode

GLANCE = 2000
WORDS_IN_FREE_TEXT = 4
FEWEST_FOR_SKEW = 10


def glance(column: pd.Series) -> pd.Series:
    """Return a few of the values that are not blank, from all along the column."""
    spread = column.iloc[:: max(1, len(column) // GLANCE)].dropna()
    return spread if len(spread) >= GLANCE // 10 else column.dropna().iloc[:GLANCE]


def natural_encoding(column: pd.Series) -> Encode:
    if is_datetime64_any_dtype(column):
        return "date"
    if is_numeric_dtype(column):
        return "number"
    return "tfidf" if is_free_text(column) else "onehot"


def is_free_text(column: pd.Series) -> bool:
    """Tell sentences from categories with long names, which keep coming back."""
    texts = glance(column).astype(str)
    different = texts.drop_duplicates()
    varied = len(different) > 0.8 * len(texts) or len(different) >= max(30, len(texts) / 8)
    return varied and bool(different.str.count(r"\S+").mean() >= WORDS_IN_FREE_TEXT)


def is_whole(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column) and bool((glance(column) % 1 == 0).all())


def is_skewed(numbers: np.ndarray) -> bool:
    """Whether these are counts or amounts that are never negative and have a long upper tail, as cases and fires do."""
    if len(numbers) < FEWEST_FOR_SKEW or numbers.min() < 0 or not (deviation := numbers.std()):
        return False
    mean = numbers.mean()
    return bool(deviation > mean / 2 and np.mean(((numbers - mean) / deviation) ** 3) > 1)


def as_numbers(column: pd.Series) -> np.ndarray:
    """Return floats, which may share the column's memory."""
    if is_numeric_dtype(column):
        return column.to_numpy(np.float64, na_value=np.nan)
    numbers = pd.to_numeric(column.astype(str), errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if len(others := column[np.isnan(numbers) & column.notna()]):
        raise DataError(
            text(
                "The feature '{name}' must hold numbers, but holds {values}. If these stand for a missing value, list "
                "them under source.missing.",
                name=column.name,
                values=listed(others.unique()),
            )
        )
    return numbers


def is_ticks(column: pd.Series) -> bool:
    """Whether a column holds only zeros, ones and blanks."""
    return bool(((column == 0) | (column == 1) | column.isna()).all())


def as_labels(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Return each row's position among the different values, -1 for a blank, and those values as text."""
    codes, values = pd.factorize(column)
    return codes, [label(value) for value in values.tolist()]
