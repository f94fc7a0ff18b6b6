"""Finding a column that alone gives the target away."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from igarape.findings import Finding, alert
from igarape.study.schema import DataStudy

SAMPLE = 4000
FEWEST_ROWS = 15
FOLDS = 5
COMMON = 8
"""Rows that share a rarer value may be copies of one row, and are held out together."""
MOST_UNEXPLAINED = {True: 0.04, False: 0.01}
"""The share of a blind guess's error that a leak may leave, for classes and for numbers."""


def leaks(
    train: pd.DataFrame, columns: Sequence[str], target: str, classes: bool, *, study: DataStudy | None = None
) -> list[Finding]:
    """Name each column from which the target of held-out rows can be looked up, almost without fail.

    A slow series is foretold by its present value and by its lags in all honesty. Where `study` shows that the rows
    run in time, a leak must therefore leave next to none of the error that the present value leaves.
    """
    sample = _sample(train[target], classes)
    rows = train.take(sample)
    # Ranks, so that one extreme value neither hides a leak nor feigns one.
    outcome = pd.factorize(rows[target])[0] if classes else rows[target].rank().to_numpy()
    if len(rows) < FEWEST_ROWS or outcome.min() == outcome.max():
        return []
    limit = MOST_UNEXPLAINED[classes]
    if study and (present := _present_value(train, target, study)) is not None:
        limit *= min(1.0, _unexplained(present.take(sample), outcome, classes))
    return [
        alert(
            "leak",
            "{column} alone gives {target} away. If it is not known before {target} is, the score is too good to be "
            "true: list it under exclude.",
            column=name,
            target=target,
        )
        for name in columns
        if _unexplained(rows[name], outcome, classes) < limit
    ]


def _present_value(train: pd.DataFrame, target: str, study: DataStudy) -> pd.Series | None:
    if study.forecast and study.forecast.now in train.columns:
        return train[study.forecast.now]
    if study.split_method != "time":
        return None
    # A time split leaves its rows in order.
    return (train.groupby(study.group)[target] if study.group else train[target]).shift()


def _sample(target: pd.Series, classes: bool) -> np.ndarray:
    """Draw positions so that a rare class keeps its rows. One with too few to look up is left aside."""
    known = np.flatnonzero(target.notna())
    drawn = np.random.default_rng(0).choice(known, min(len(known), SAMPLE * 100 if classes else SAMPLE), replace=False)
    if not classes:
        return drawn
    codes, labels = pd.factorize(target.take(drawn))
    turn = pd.Series(codes).groupby(codes).cumcount().to_numpy()
    enough = np.bincount(codes)[codes] >= FOLDS
    return drawn[enough & (turn < max(FOLDS, SAMPLE // max(1, len(labels))))]


def _unexplained(column: pd.Series, outcome: np.ndarray, classes: bool) -> float:
    """Return the cross-validated error of looking the outcome up by this column, as a share of a blind guess's."""
    ordered = is_numeric_dtype(column) or is_datetime64_any_dtype(column)
    codes, values = pd.factorize(column, sort=ordered, use_na_sentinel=False)
    fold = np.where(np.bincount(codes)[codes] < COMMON, codes, np.arange(len(codes))) % FOLDS
    guess = np.empty(len(codes))
    for held_out in (fold == number for number in range(FOLDS)):
        if held_out.all():
            return 1.0
        table = _lookup(codes[~held_out], outcome[~held_out], len(values), classes)
        guess[held_out] = _complete(table, ordered, classes, outcome)[codes[held_out]]
    if not classes:
        return float(np.mean((guess - outcome) ** 2) / outcome.var())
    missed = np.bincount(outcome, guess != outcome) / np.bincount(outcome)
    return float(missed.mean() / (1 - 1 / len(missed)))


def _lookup(codes: np.ndarray, outcome: np.ndarray, size: int, classes: bool) -> np.ndarray:
    """Return the mean outcome, or the commonest class, of each value; NaN for a value that is not among `codes`."""
    table = np.full(size, np.nan)
    if classes:
        pairs, counts = np.unique(outcome * size + codes, return_counts=True)
        commonest_last = pairs[np.argsort(counts, kind="stable")]
        table[commonest_last % size] = commonest_last // size
        return table
    counts = np.bincount(codes, minlength=size)
    return np.divide(np.bincount(codes, outcome, size), counts, out=table, where=counts > 0)


def _complete(table: np.ndarray, ordered: bool, classes: bool, outcome: np.ndarray) -> np.ndarray:
    """Guess for the unknown values: from their neighbours where values have an order, else blindly."""
    known, every = np.flatnonzero(~np.isnan(table)), np.arange(len(table))
    if not ordered:
        return np.nan_to_num(table, nan=float(np.bincount(outcome).argmax() if classes else outcome.mean()))
    if classes:
        return table[known[np.interp(every, known, np.arange(len(known))).round().astype(int)]]
    return np.interp(every, known, table[known])
