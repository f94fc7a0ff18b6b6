"""A small summary of each column, from which to tell how the data moved."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from igarape.core.spellings import label
from igarape.data.columns.values import as_numbers, glance

SAMPLE = 50_000
QUANTILES = 41
MOST_CATEGORIES = 1000


def describe(column: pd.Series) -> dict[str, Any]:
    """Summarise a column. The quantiles of a long one come from a sample; counts are exact."""
    known = int(column.count())
    facts = {"type": column_type(column), "known": known, "missing": 1 - known / max(1, len(column))}
    if is_bool_dtype(column) or facts["type"] == "text":
        seen = glance(column)
        # Names and sentences never come back, so a list of them would say nothing.
        if seen.nunique() <= max(20, len(seen) / 2) and len(counts := count_labels(column)) <= MOST_CATEGORIES:
            facts["categories"] = counts
    elif facts["type"] == "number" and len(numbers := sorted_sample(column)):
        quantiles = np.unique(np.quantile(numbers, np.linspace(0, 1, QUANTILES), method="lower"))
        repeats = np.unique(numbers, return_counts=True)[1]
        below, up_to = cumulative_shares(numbers, quantiles).tolist()
        facts |= {"quantiles": quantiles.tolist(), "below": below, "up_to": up_to}
        facts |= {"distinct": len(repeats), "commonest_share": float(repeats.max() / len(numbers))}
    return facts


def column_type(column: pd.Series) -> str:
    if not (column.iloc[:100].count() or column.count()):
        return "empty"
    return "date" if is_datetime64_any_dtype(column) else "number" if is_numeric_dtype(column) else "text"


def retyped(before: str, now: str) -> bool:
    return before != now and "empty" not in (before, now)


def count_labels(column: pd.Series) -> dict[str, int]:
    counts = column.value_counts()
    return dict(zip(map(label, counts.index.tolist()), counts.tolist(), strict=True))


def sorted_sample(column: pd.Series) -> np.ndarray:
    """Sample by chance: every n-th row of an hourly series could be the same hour."""
    numbers = as_numbers(column)
    if len(numbers) > SAMPLE:
        numbers = numbers[np.random.default_rng(0).integers(len(numbers), size=SAMPLE)]
    return np.sort(numbers[np.isfinite(numbers)])


def cumulative_shares(numbers: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Return the shares of the sorted `numbers` that lie below each cut, and those that lie up to it."""
    return np.array([numbers.searchsorted(cuts, "left"), numbers.searchsorted(cuts, "right")]) / len(numbers)
