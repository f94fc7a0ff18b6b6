"""The `features` stage of a table study."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype

from igarape.core.contract import Features
from igarape.core.errors import DataError, StudyError
from igarape.core.findings import Finding, note, warning
from igarape.core.text import joined, text
from igarape.data.columns.choice import CATEGORIES, candidates, settle
from igarape.data.columns.identifiers import Identifier, identifier
from igarape.data.columns.labels import keeps_spellings
from igarape.data.columns.remarks import counted
from igarape.data.columns.values import glance, is_whole
from igarape.data.prepare.steps.join import JOINED
from igarape.data.study import TableStudy
from igarape.data.treatments import Treatment
from igarape.ml.preprocessing.categories import OTHER, UNSEEN, CategoryCoder
from igarape.ml.preprocessing.encoder import Encoder

MOSTLY = 0.5
Treatments = dict[str, dict[str, Any]]
Adjust = Callable[[Treatments], Treatments]


def fit_features(
    study: TableStudy, train: pd.DataFrame, test: pd.DataFrame, *, scale: str = "zscore", adjust: Adjust = lambda _: {}
) -> Features:
    """Fit an `Encoder` on `train`. `scale` is the kind's default, for numbers of which the study says nothing.

    `adjust` takes the treatments by column, and returns those that the kind changes.
    """
    if study.outcome in (study.features or ()):
        raise StudyError(
            text(
                "features: '{outcome}' is what the study predicts, so it cannot be a feature as well.",
                outcome=study.outcome,
            )
        )
    held_out = test.iloc[:0] if test.index.equals(train.index) else test
    treatments, findings = _choose(study, train, held_out, scale, adjust)
    if not treatments:
        reasons = (
            joined(*(each.text for each in findings))
            if findings
            else text("Every column has another role in the study.")
        )
        raise DataError(
            text(
                "No column is left to learn from. {reasons} List the columns to use under `features`.", reasons=reasons
            )
        )
    encoder = Encoder(treatments).fit(train)
    findings += [*_gaps(train, treatments), *_category_findings(encoder, held_out)]
    return Features(encoder, findings)


def own_treatment(study: TableStudy, name: str) -> Treatment:
    """Return what the study says of this column alone."""
    return (study.features or {}).get(name, Treatment())


def _choose(
    study: TableStudy, train: pd.DataFrame, test: pd.DataFrame, scale: str, adjust: Adjust
) -> tuple[dict[str, dict[str, Any]], list[Finding]]:
    settled, empty, findings = {}, [], []
    for name in candidates(train, study):
        if not (column := train[name]).count():
            empty.append(name)
            continue
        own = own_treatment(study, name)
        treatment = settle(column, own, study.treatment, scale, exact=keeps_spellings(name, study))
        marks = identifier(name, train, test)
        if marks and (marks.named or not study.features):
            findings.append(_identifier_finding(name, marks, listed=bool(study.features)))
        if study.features or not (marks and marks.named):
            settled[name] = treatment
    settled |= adjust(settled)
    constant = [name for name, how in settled.items() if _is_constant(train[name], how)]
    treatments = {name: how for name, how in settled.items() if name not in constant}
    if empty:
        findings.append(warning("empty-column", "Left out for being empty in training: {columns}.", columns=empty))
    brought = train.attrs.get(JOINED, {})
    findings += [_joined_constant(train, name, brought[name]) for name in constant if name in brought]
    if constant := [name for name in constant if name not in brought]:
        findings.append(
            note("constant-column", "Left out for being constant in training: {columns}.", columns=constant)
        )
    categories = [name for name, how in treatments.items() if how["encode"] in CATEGORIES and is_whole(train[name])]
    told = {name for name, how in (study.features or {}).items() if how.encode or how.order}
    if codes := [name for name in categories if name not in told]:
        findings.append(
            note(
                "codes-as-categories",
                "Taken as categories, since their names say that the numbers are codes: {columns}. To use one as a "
                "number, give it 'encode: number' under features.",
                columns=codes,
            )
        )
    return treatments, findings


def _joined_constant(train: pd.DataFrame, name: str, keys: list[str]) -> Finding:
    """The user brought this column on purpose, and would otherwise believe that the model learnt from it."""
    matched = train[name].notna()
    if not matched.all():
        why = text("only {n} of the {total} training rows got a value, all the same", n=matched.sum(), total=len(train))
    elif all(key in train and train[key].nunique() == 1 for key in keys):
        why = text("all the training rows have the same {keys}, and so got the same value", keys=keys)
    else:
        why = text("the joined source gives the same value for every {keys} of the training rows", keys=keys)
    return warning(
        "constant-joined",
        "The joined column {column} was left out for being constant in training: {why}. Check the join's keys, and "
        "that both tables cover several places or periods.",
        column=name,
        why=why,
    )


def _is_constant(column: pd.Series, treatment: dict[str, Any]) -> bool:
    if glance(column).nunique() > 1 or column.nunique() > 1:
        return False
    if not column.hasnans:
        return True
    if treatment.get("marks_blanks"):
        return False
    # One value and blanks, as in a column of ticks, still tell rows apart unless the blanks get that same value.
    fill = treatment.get("fill", "median" if treatment["encode"] in ("number", "date") else None)
    return fill in ("median", "mean", "most_frequent", column.dropna().iloc[0])


def _identifier_finding(name: str, marks: Identifier, *, listed: bool) -> Finding:
    if marks.consecutive:
        values = text("{n} distinct, consecutive values", n=marks.distinct)
    else:
        values = text("{n} distinct values", n=marks.distinct)
    if marks.named and not listed:
        return warning(
            "identifier",
            "{column} looks like an identifier ({values}) and was left out. To use it, list it under features.",
            column=name,
            values=values,
        )
    return warning(
        "possible-identifier",
        "{column} may be an identifier ({values}), but is used as a feature. If it only names the rows, "
        "list it under key or exclude.",
        column=name,
        values=values,
    )


def _gaps(train: pd.DataFrame, treatments: dict[str, dict[str, Any]]) -> Iterator[Finding]:
    numbers = [name for name, how in treatments.items() if how["encode"] == "number" and is_float_dtype(train[name])]
    if endless := [name for name in numbers if np.isinf(train[name]).any()]:
        yield warning("infinite", "Infinite values were treated as missing in: {columns}.", columns=endless)
    blanks = pd.Series({name: len(train) - train[name].count() for name in numbers}, dtype=int)
    if blanks.any():
        shown = [
            text("{value} ({n:row|rows})", value=name, n=n)
            for name, n in blanks[blanks > 0].sort_values(ascending=False, kind="stable").items()
        ]
        said = text("Missing values were filled in the training rows: {columns}.", columns=shown)
        yield Finding("filled-in-training", said, "warning" if blanks.max() > MOSTLY * len(train) else "note")


def _category_findings(encoder: Encoder, test: pd.DataFrame) -> Iterator[Finding]:
    for coder in encoder.coders_:
        if not isinstance(coder, CategoryCoder) or coder.levels == [OTHER]:
            continue
        if len(coder.pooled):
            yield note(
                "many-categories",
                "{column} has many categories: the model tells {kept} apart, and takes the rest ({pooled}) as one.",
                column=coder.column,
                kept=len(coder.levels) - 1,
                pooled=len(coder.pooled),
            )
        elif len(unseen := test[coder.column][coder.codes(test[coder.column]) == UNSEEN]):
            yield note(
                "unseen-in-test",
                "In the test rows, {column} holds categories not seen in training: {values}.",
                column=coder.column,
                values=counted(unseen.value_counts()),
            )
