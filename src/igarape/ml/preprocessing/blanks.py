"""Blanks that say something of the outcome, which a fill would hide."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.special import chdtrc, rel_entr

from igarape.data.columns.values import glance
from igarape.data.study import TableStudy
from igarape.ml.preprocessing.fit import Treatments, own_treatment

FEWEST_BLANKS, CHANCE = 10, 1e-4


def marking_blanks(study: TableStudy, train: pd.DataFrame, treatments: Treatments) -> Treatments:
    """Have the columns of numbers whose blanks go with other outcomes say where they were blank.

    In time, both halves of the rows must show it, or the blanks may only mark the years before a column began.
    """
    if study.treatment.fill is not None or study.outcome is None:
        return {}
    numbers = [name for name, how in treatments.items() if how["encode"] == "number" and train[name].hasnans]
    numbers = [name for name in numbers if own_treatment(study, name).fill is None]
    if not numbers:
        return {}
    outcome = train[study.outcome]
    if is_numeric_dtype(outcome) and glance(outcome).nunique() > 4:
        cuts = outcome.quantile([0.25, 0.5, 0.75]).unique()  # A value on a cut, such as a ceiling, is a level itself.
        outcome = np.searchsorted(cuts, outcome) + np.searchsorted(cuts, outcome, "right")
    levels = pd.factorize(outcome, use_na_sentinel=False)[0]
    early = (train[study.time].rank(pct=True) <= 0.5).to_numpy() if study.time else None
    parts = [slice(None)] if early is None or not 0.25 < early.mean() < 0.75 else [early, ~early]
    marked, patterns = {}, set()
    for name in numbers:
        blank = train[name].isna().to_numpy()
        if not all(_go_together(blank[rows], levels[rows]) for rows in parts):
            continue
        if train[name].min() == train[name].max() == 1:  # A column of ticks.
            marked[name] = treatments[name] | {"fill": 0}
        elif blank.tobytes() not in patterns:  # Columns that are blank together need one mark.
            marked[name] = treatments[name] | {"marks_blanks": True}
        patterns.add(blank.tobytes())
    return marked


def _go_together(blank: np.ndarray, levels: np.ndarray) -> bool:
    """Whether the blank rows have other levels than the rest, far beyond chance by the G-test."""
    if min(blank.sum(), (~blank).sum()) < FEWEST_BLANKS:
        return False
    every = np.bincount(levels)
    blanks = np.bincount(levels[blank], minlength=len(every))
    statistic = 2 * rel_entr([blanks, every - blanks], np.outer([blank.mean(), 1 - blank.mean()], every)).sum()
    return bool(chdtrc(np.count_nonzero(every) - 1, statistic) < CHANCE)
