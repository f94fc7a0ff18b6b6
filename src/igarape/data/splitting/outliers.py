"""Learning the bounds of the outlier steps' rules from the training rows, and applying them to each side of a split."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor, log10

import numpy as np
import pandas as pd

from igarape.core.errors import DataError
from igarape.core.findings import Finding, note, warning
from igarape.core.names import find_column
from igarape.core.text import Text, joined, text
from igarape.data.prepare.cells import countable
from igarape.data.prepare.steps.outliers import Bounds, ClipOutliers, Fences, Outliers, learning_steps
from igarape.data.study import DataStudy

_FEWEST_ROWS = 2


@dataclass(frozen=True)
class Learnt:
    train: pd.DataFrame
    """The training rows as the rules leave them."""
    fences: Fences
    findings: list[Finding]


def learn_fences(train: pd.DataFrame, study: DataStudy, *, held_out: bool) -> Learnt:
    """Apply the study's rules to its training rows. `held_out` says whether it also has test rows.

    The columns of one step learn from the same rows, and a later step from what that one leaves.
    """
    fences: dict[str, dict[str, list[float]]] = {}
    findings = []
    for number, step in learning_steps(study.prepare).items():
        given, dropped = train, np.zeros(len(train), bool)
        for name, rule in step.rules.items():
            column = find_column(name, given.columns) or name
            if (bounds := fence(values := _numbers(given[column]), rule)) is None:
                findings.append(_without_spread(column, rule))
                continue
            fences.setdefault(str(number), {})[column] = [bounds.low, bounds.high]
            outside = bounds.outside(values)
            if outside.any():
                train = _with(train, treated := step.treated(values, bounds))
                if step.drops or column == study.outcome:  # A row whose outcome is blanked has nothing to teach.
                    dropped |= (outside if step.drops else treated.isna()).to_numpy()
            findings.append(_account(step, rule, bounds, outside, study, held_out))
        if dropped.any() and len(train := train[~dropped]) < _FEWEST_ROWS:
            raise DataError(
                text(
                    "prepare, step {number} ({key}): it leaves {n:training row|training rows}. Give the rule a larger "
                    "factor, as in `iqr: 3`.",
                    number=number,
                    key=step.key,
                    n=len(train),
                )
            )
    return Learnt(train, fences, findings)


def within_fences(rows: pd.DataFrame, study: DataStudy, fences: Fences) -> pd.DataFrame:
    """Return prepared rows as the model is to read them. Every row stays, and so does its outcome."""
    for step, column, bounds in _in_order(study, fences):
        if column != study.outcome and column in rows and bounds.outside(values := _numbers(rows[column])).any():
            rows = _with(rows, step.treated(values, bounds))
    return rows


def fence(values: pd.Series, rule: Bounds) -> Bounds | None:
    """Return the bounds that a rule gives these numbers; `None` if it finds no spread in them.

    Quartiles are interpolated and the deviation is the population's, as by numpy's defaults. The bounds keep five
    digits of the spread, so that those that a finding states are those in use.

    >>> found = fence(pd.Series([1, 2, 3, 4, 100]), Bounds(iqr=1.5))
    >>> found.min, found.max
    (-1.0, 7.0)
    """
    known = values.to_numpy("float64")
    if not len(known := known[np.isfinite(known)]) or known.min() == known.max():
        return None
    low, high = np.quantile(known, [0.25, 0.75]) if rule.iqr else (known.mean(),) * 2
    reach = rule.iqr * (high - low) if rule.iqr else rule.zscore * known.std()
    if not 0 < reach < np.inf:
        return None
    decimals = max(2, 4 - floor(log10(reach)))
    return Bounds(min=round(float(low - reach), decimals) + 0.0, max=round(float(high + reach), decimals) + 0.0)


def _in_order(study: DataStudy, fences: Fences) -> Iterator[tuple[Outliers, str, Bounds]]:
    for number, step in learning_steps(study.prepare).items():
        for column, (low, high) in fences.get(str(number), {}).items():
            yield step, column, Bounds(min=low, max=high)


def _numbers(values: pd.Series) -> pd.Series:
    """`prepare` has refused any other type, except in a column with no values."""
    return countable(values) if values.count() else pd.Series(np.nan, values.index, name=values.name)


def _with(rows: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    rows = rows.copy(deep=False)
    rows[values.name] = values
    return rows


def _described(rule: Bounds) -> Text:
    if rule.iqr:
        return text("the IQR rule ({factor} × IQR beyond the quartiles)", factor=rule.iqr)
    return text("the z-score rule ({factor} × the standard deviation from the mean)", factor=rule.zscore)


def _without_spread(column: str, rule: Bounds) -> Finding:
    return warning(
        "outlier-rule-unused",
        "{column} varies too little in the training rows for {rule}, which would take any other value for an outlier. "
        "It was left as it is. State its bounds instead, as `[min, max]`.",
        column=column,
        rule=_described(rule),
    )


def _account(
    step: Outliers, rule: Bounds, bounds: Bounds, outside: pd.Series, study: DataStudy, held_out: bool
) -> Finding:
    """State the bounds, what they did, and what that means for the scores. `outside` is named after its column."""
    count, is_outcome = int(outside.sum()), outside.name == study.outcome
    learnt = text(
        "By {rule}, learnt from {n:training row|training rows}, {column} may run from {low:,.12g} to {high:,.12g}.",
        rule=_described(rule),
        n=len(outside),
        column=outside.name,
        low=bounds.min,
        high=bounds.max,
    )
    if not count:
        return note("outlier-bounds", "{learnt} No training row is outside that range.", learnt=learnt)
    if isinstance(step, ClipOutliers):
        done = text("Clipped {n:value|values} in training.", n=count)
    elif step.drops or is_outcome:
        done = text("Dropped {n:row|rows} from training.", n=count)
    else:
        done = text("Took {n:value|values} as missing in training.", n=count)
    scores = None
    if study.outcome and (step.drops or is_outcome):
        scores = (
            text("The test rows stay as they are, so the test score counts such rows and cross-validation does not.")
            if held_out
            else text("The scores leave out those extremes, and so look better than they will on new rows.")
        )
    return Finding("outlier-bounds", joined(learnt, done, scores), "warning" if scores and not held_out else "note")
