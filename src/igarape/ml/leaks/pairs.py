"""Ranking the products and ratios of two columns by how well they separate the outcomes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

MOST_COLUMNS, PAIRS_TRIED, BINS = 200, 24, 20


def likeliest_formulas(numbers: pd.DataFrame, outcome: np.ndarray, classes: bool) -> Iterator[tuple[str, str, str]]:
    """Give the products and ratios, as (column, "*" or "/", column), whose logarithms best separate the outcomes.

    A product's logarithm is a sum, so two covariance matrices give the correlation ratio of every pair at once.
    """
    names = list(numbers)[:MOST_COLUMNS]
    magnitudes = np.abs(numbers[names].to_numpy(np.float64))
    logs = pd.DataFrame(np.log(np.where((magnitudes > 0) & np.isfinite(magnitudes), magnitudes, np.nan)))
    logs = (logs - logs.mean()).fillna(0)
    bins = outcome if classes else (outcome * BINS // (outcome.max() + 1)).astype(int)
    total, between = (each.T @ each for each in (logs.to_numpy(), logs.groupby(bins).transform("mean").to_numpy()))
    first, second = np.triu_indices(len(names), 1)

    def spread(products: np.ndarray) -> np.ndarray:
        alone, together = products.diagonal()[first] + products.diagonal()[second], 2 * products[first, second]
        return np.concatenate([alone + together, alone - together])

    for place in np.argsort(-spread(between) / (spread(total) + 1e-9))[:PAIRS_TRIED]:
        yield names[first[place % len(first)]], "*/"[place // len(first)], names[second[place % len(first)]]
