"""Finding a feature that predicts only by naming a group whose rows stand on both sides of the split."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from igarape.core.findings import Finding, warning
from igarape.core.row_hashes import hash_rows
from igarape.data.columns.values import glance
from igarape.data.study import DataStudy

SAMPLE = 20_000
FEWEST_GROUPS, FEWEST_ROWS_EACH = 15, 2.5
LARGEST_GROUP = 0.2
"""A value that more of the rows have, such as zero, names no group."""
BY_NUMBER, BY_NAME = 0.2, 0.5
"""The share of the target's variance that knowing the group must add, for a column of numbers or of names."""


def hidden_groups(
    train: pd.DataFrame, columns: Sequence[str], outcome: np.ndarray, classes: bool, study: DataStudy
) -> list[Finding]:
    """`outcome` has each row's number or, with `classes`, the position of its class.

    An honest measure, such as an age, says as much through the values next to it. A town's latitude says far more when
    it is matched exactly.
    """
    if study.group or study.split_method not in ("stable", "random"):
        return []
    drawn = np.random.default_rng(0).permutation(len(train))[:SAMPLE]
    repeating = [name for name in columns if _may_repeat(train[name])]
    if not repeating:
        return []
    drawn = drawn[~pd.Index(hash_rows(train.take(drawn), columns)).duplicated()]  # Copies have a finding of their own.
    rows, sampled = train.take(drawn), pd.Series(outcome[drawn])
    outcome = (pd.get_dummies(sampled) if classes else sampled.rank().to_frame()).to_numpy(np.float64)
    if not (telling := [name for name in repeating if _names_groups(rows[name], outcome)]):
        return []
    finest = max(telling, key=lambda name: rows[name].nunique())
    others = [name for name in rows if name not in columns and name != study.outcome]
    group = next((name for name in others if _are_alike(rows, name, finest)), finest)
    return [
        warning(
            "hidden-group",
            "The score may come from recognising each {group} by {columns}: {n} values repeat on both sides of the "
            "split, and tell little about any other. If the model is meant for new ones, add 'group: {group}' to the "
            "study.",
            group=group,
            columns=telling,
            n=rows[finest].nunique(),
        )
    ]


def _may_repeat(column: pd.Series) -> bool:
    seen = glance(column)
    return FEWEST_GROUPS <= seen.nunique() <= 0.95 * len(seen)


def _names_groups(column: pd.Series, outcome: np.ndarray) -> bool:
    sizes = column.value_counts()
    if len(column) < FEWEST_ROWS_EACH * (len(sizes) - 1 / LARGEST_GROUP):  # as below, but quick for most measures
        return False
    known = (column.map(sizes) < LARGEST_GROUP * len(column)).to_numpy()
    codes, values = pd.factorize(column[known], sort=is_numeric_dtype(column))
    if len(values) < FEWEST_GROUPS or len(codes) < FEWEST_ROWS_EACH * len(values):
        return False
    if not (outcome := outcome[known] - outcome[known].mean(axis=0)).any():
        return False
    sums, counts = pd.DataFrame(outcome).groupby(codes).sum().to_numpy(), np.bincount(codes)[:, None]

    def explained(guess: np.ndarray) -> float:
        return float(1 - np.square(outcome - guess).sum() / np.square(outcome).sum())

    by_own_group = explained((sums[codes] - outcome) / (counts[codes] - 1).clip(1))
    if not is_numeric_dtype(column):
        return by_own_group > BY_NAME
    if (np.diff(values) == 1).mean() > 0.9 and len(values) <= 53:  # Hours, days and weeks are all there are.
        return False

    def around(each: np.ndarray, reach: int) -> np.ndarray:
        return pd.DataFrame(each).rolling(2 * reach + 1, center=True, min_periods=1).sum().to_numpy() - each

    by_neighbours = max(explained((around(sums, reach) / around(counts, reach))[codes]) for reach in (1, 5))
    return by_own_group - max(by_neighbours, 0) > BY_NUMBER


def _are_alike(rows: pd.DataFrame, name: str, other: str) -> bool:
    """Whether `name` settles `other`, and has about as many values."""
    together = len(pd.unique(hash_rows(rows, [name, other])))
    return together == rows[name].nunique(dropna=False) <= 1.5 * rows[other].nunique()
