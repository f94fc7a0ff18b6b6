"""Finding a column that alone gives the target away, several that add up to it, or two whose product or ratio does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from igarape.core.findings import Finding, alert, note
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.prepare.lineage import overlapping
from igarape.data.prepare.settings import unknown_yet
from igarape.data.study import DataStudy
from igarape.ml.leaks.pairs import likeliest_formulas

SAMPLE = 4000
FEWEST_ROWS, FEWEST_FOR_PAIRS = 15, 30
FOLDS = 5
COMMON = 8
"""Rows that share a rarer value may be copies of one row, and are held out together."""
MOST_UNEXPLAINED = {True: 0.04, False: 0.01}
"""The share of a blind guess's error that a leak may leave, for classes and for numbers."""
ROUNDING, MOST_PARTS = 1e-4, 200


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
    present = _present_value(train, target, study) if study else None
    hardness = 1.0 if present is None else min(1.0, _unexplained(present.take(sample), outcome, classes))
    limit = MOST_UNEXPLAINED[classes] * hardness
    alone = {name: _unexplained(rows[name], outcome, classes) for name in columns}
    telling = [[name] for name, left in alone.items() if left < limit]
    if not (telling or classes) and (parts := _parts(rows, columns, target, ROUNDING * hardness**0.5)):
        telling = [parts]
    if not telling and (pair := _product_or_ratio(rows, alone, outcome, classes, limit)):
        return [pair]
    return [_leak(names, target, among_others=len(names) < len(columns)) for names in telling]


def overlaps(columns: Sequence[str], study: DataStudy) -> list[Finding]:
    """Name the features that are lags or windows of the target's source, and yet hold what is not known before it."""
    inside = overlapping([step.action for step in study.prepare], str(study.outcome))
    found = [name for name in columns if fold(name) in inside]
    leak = alert(
        "leak",
        "Part of the very period of {target} is in {columns}, so the score is too good to be true. Put the `lag` and "
        "`rolling` steps after the `resample`.",
        columns=found,
        target=study.outcome,
    )
    unknown = unknown_yet(study.prepare, study.outcome)
    early = [name for name in columns if fold(name) in unknown]
    ahead = alert(
        "leak",
        "{columns} comes from values of {target} that are not known when it is predicted, so the score is too good to "
        "be true. Take the `lag` or `rolling` of the column that `future` reads.",
        columns=early,
        target=study.outcome,
    )
    return [leak] * bool(found) + [ahead] * bool(early)


def _leak(columns: list[str], target: str, *, among_others: bool) -> Finding:
    """A leak deceives by hiding among other features. Where the study has no others, an exact law is as likely."""
    if not among_others:
        return note(
            "leak",
            "{target} follows almost exactly from {columns}. The score holds only if that is known before {target} is.",
            columns=columns,
            target=target,
        )
    if len(columns) > 1:
        return alert(
            "leak",
            "{columns} together give {target} away, as parts do their total. If they are not known before {target} "
            "is, the score is too good to be true: list them under exclude.",
            columns=columns,
            target=target,
        )
    return alert(
        "leak",
        "{column} alone gives {target} away. If it is not known before {target} is, the score is too good to be "
        "true: list it under exclude.",
        column=columns[0],
        target=target,
    )


def _product_or_ratio(
    rows: pd.DataFrame, alone: dict[str, float], outcome: np.ndarray, classes: bool, limit: float
) -> Finding | None:
    """Many pairs are tried, so one must do better than a single column need, and far better than either of its own."""
    numbers = rows[list(alone)].select_dtypes("number").astype(float)
    fewest = np.bincount(outcome).min() if classes else len(rows)
    if numbers.shape[1] < 2 or fewest < FEWEST_FOR_PAIRS:
        return None
    for first, sign, second in likeliest_formulas(numbers, outcome, classes):
        values = numbers[first] * numbers[second] if sign == "*" else numbers[first] / numbers[second]
        known = np.isfinite(values).to_numpy()
        if known.mean() < 0.5 or len(np.unique(outcome[known])) < (len(np.unique(outcome)) if classes else 2):
            continue
        if _unexplained(values[known], outcome[known], classes) < min(limit / 3, alone[first] / 10, alone[second] / 10):
            return alert(
                "leak",
                "The {formula} of {first} and {second} gives the target away. If they are not both known before it "
                "is, the score is too good to be true: list one of them under exclude.",
                formula=text("product") if sign == "*" else text("ratio"),
                first=first,
                second=second,
            )
    return None


def _parts(rows: pd.DataFrame, columns: Sequence[str], target: str, tolerance: float) -> list[str]:
    """Return the columns of which the target is a weighted sum, to within `tolerance` of its usual range."""
    numbers = rows[list(columns)].select_dtypes("number").astype(float)
    finite = np.isfinite(numbers)
    # Columns with a few blanks take part, the fullest first, for as long as half of the rows stay complete.
    order = finite.mean().sort_values(ascending=False, kind="stable").index
    usable = numbers.columns.isin(order[finite[order].cummin(axis=1).mean() >= 0.5])
    complete = finite.loc[:, usable].all(axis=1)
    rows, numbers = rows[complete], numbers.loc[complete, usable]
    numbers = numbers.loc[:, numbers.max() > numbers.min()]
    if not 2 <= numbers.shape[1] <= min(MOST_PARTS, len(rows) / 3):
        return []
    scaled, total = ((numbers - numbers.mean()) / numbers.std()).to_numpy(), rows[target].to_numpy(np.float64)
    weights = np.linalg.lstsq(scaled, total - total.mean())[0]
    slack = tolerance * np.ptp(np.quantile(total, [0.05, 0.95]))
    exact = np.quantile(np.abs(total - total.mean() - scaled @ weights), 0.9) < slack
    return numbers.columns[np.abs(weights) > slack].tolist() if exact else []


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
