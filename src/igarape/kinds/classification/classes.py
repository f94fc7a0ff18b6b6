"""Learning a target's classes, which of them is looked for, and from what probability it is predicted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_float_dtype, is_numeric_dtype

from igarape.core.errors import DataError, StudyError, listed, nearest
from igarape.core.spellings import TRUTH, fold, label, label_key
from igarape.core.text import text
from igarape.ml.supervised.target import Target

MOST_CLASSES, ALWAYS_FEW = 200, 20
YES = {"1", "true", "yes", "y", "sim", "s", "verdadeiro", "positive", "positivo"}


def count_classes(column: pd.Series) -> pd.Series:
    """Return the number of rows in each class, in the classes' order, refusing a column that does not hold classes."""
    if is_datetime64_any_dtype(column):
        raise DataError(
            text("The target '{name}' holds dates. Derive a class from it under `prepare`.", name=column.name)
        )
    counts = column.value_counts().sort_index()
    if len(counts) > MOST_CLASSES or len(counts) > max(ALWAYS_FEW, counts.sum() / 2):
        remedy = (
            text("To predict a number, set 'kind: regression'.")
            if is_numeric_dtype(column)
            else text("Check `target`.")
        )
        raise DataError(
            text(
                "The target '{name}' has {n:,} different values in {rows:,} rows, such as {values}. A classification "
                "takes at most {most_classes} classes, with several rows of each. {remedy} To merge values into "
                "classes, map or derive them under `prepare`.",
                name=column.name,
                n=len(counts),
                rows=counts.sum(),
                values=listed(counts.index, most=3),
                most_classes=MOST_CLASSES,
                remedy=remedy,
            )
        )
    if is_float_dtype(column) and (counts.index % 1 == 0).all():
        counts.index = counts.index.astype(np.int64)
    return counts


def learn_classes(column: pd.Series, positive: str | None) -> Target:
    counts = count_classes(column)
    labels = counts.index.tolist()
    if len(labels) < 2:
        raise DataError(
            text(
                "The target '{name}' is {label} in all the training rows ({n:,}), so there is nothing to tell apart. "
                "Check `target`, the filters under `prepare`, and `split`.",
                name=column.name,
                label=listed(map(label, labels)),
                n=len(column),
            )
        )
    code = None if positive is None else find_class(positive, labels, "positive")
    if len(labels) > 2:
        return Target(str(column.name), labels)
    if code is None:
        yes = [position for position, value in enumerate(labels) if fold(label(value)) in YES]
        code = yes[0] if len(yes) == 1 and 2 not in labels else int(counts.iloc[1] <= counts.iloc[0])
    return Target(str(column.name), labels, code)


def find_class(written: str, labels: Sequence[Any], key: str) -> int:
    """Return the position of the class that a study means: the one spelt so, else the only one that reads alike."""
    names = [label(value) for value in labels]
    if written in names:
        return names.index(written)
    alike = [position for position, name in enumerate(names) if _reading(name) == _reading(written)]
    if not alike and set(map(_reading, names)) == {"0", "1"} and fold(written) in YES:
        return names.index(next(name for name in names if _reading(name) == "1"))
    if len(alike) != 1:
        raise StudyError(
            text(
                "{key}: '{written}' is not a class of the training rows. {hint}",
                key=key,
                written=written,
                hint=nearest(written, names),
            )
        )
    return alike[0]


def _reading(name: str) -> str:
    folded = label_key(fold(name))
    try:
        return label(float(folded))
    except ValueError:
        return TRUTH.get(folded, folded)
