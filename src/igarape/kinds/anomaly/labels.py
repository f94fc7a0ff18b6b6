"""Which rows the label column marks as anomalies."""

import numpy as np
import pandas as pd

from igarape.core.errors import DataError, listed, nearest
from igarape.core.spellings import label
from igarape.core.text import text
from igarape.kinds.anomaly.settings import AnomalyStudy

_QUOTES = "'\""


def positive_labels(study: AnomalyStudy, column: pd.Series) -> list[str]:
    """Return the values that mark an anomaly: the study's, or else the rarer of the column's two."""
    counts = column.value_counts().rename(label)
    if study.positive:
        return study.positive
    if len(counts) != 2 or counts.nunique() == 1:
        raise DataError(
            text(
                "positive: '{target}' holds {labels}, so it is not plain which rows are anomalies. Name the value or "
                "values that mark them, as in 'positive: 1'.",
                target=study.target,
                labels=listed(counts.index),
            )
        )
    return [counts.index[-1]]


def require_both_sides(study: AnomalyStudy, column: pd.Series, positive: list[str]) -> None:
    found = [label(value) for value in column.dropna().unique().tolist()]
    if absent := [value for value in positive if _plain(value) not in map(_plain, found)]:
        raise DataError(
            text(
                "positive: '{target}' never holds {absent}. {hint}",
                target=study.target,
                absent=listed(absent),
                hint=nearest(absent[0], found),
            )
        )
    if is_odd(column.dropna(), positive).all():
        raise DataError(
            text(
                "target: every labelled row of '{target}' is an anomaly, so none shows what is normal. If a blank "
                "means normal, fill the column with a step under `prepare`.",
                target=study.target,
            )
        )


def is_odd(column: pd.Series, positive: list[str]) -> np.ndarray:
    codes, values = pd.factorize(column)
    marks = set(map(_plain, positive))
    return np.array([*(_plain(label(value)) in marks for value in values.tolist()), False])[codes]


def _plain(value: str) -> str:
    """YAML drops the quotes of a label that was copied with them, such as '1'."""
    return value.strip(_QUOTES)
