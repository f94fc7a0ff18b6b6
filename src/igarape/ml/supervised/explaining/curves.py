"""How the fit improves: with each epoch, from one candidate to another, and with more rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from operator import ge
from typing import Self

import numpy as np
import pandas as pd
from sklearn import model_selection
from sklearn.base import BaseEstimator

from igarape.core.arrays import sample
from igarape.core.chart import Chart, Line
from igarape.core.contract import Fit
from igarape.core.text import Label, text
from igarape.data.splitting.folds import folds
from igarape.ml.ranking_charts import rival_rocs
from igarape.ml.selection import Candidate
from igarape.ml.supervised.fitting import Labelled, Setup, fit
from igarape.ml.supervised.model import WIDE
from igarape.ml.supervised.names import candidate_label
from igarape.ml.supervised.settings import SupervisedStudy
from igarape.ml.supervised.target import Target

MOST_ROWS, FEWEST_ROWS = 4000, 10
RUNAWAY = 100
SHARES = (0.1, 0.25, 0.5, 1.0)


def cost_curves(curves: dict[str, list[float]]) -> Iterator[Chart]:
    if not curves:
        return
    # A descent that diverges is cut short, or it would flatten the others.
    shown = {name: list(takewhile(partial(ge, RUNAWAY * costs[0]), costs)) for name, costs in curves.items()}
    lines = [Line(np.arange(len(costs)) + 1, costs, _descent(name, curves[name])) for name, costs in shown.items()]
    lowest, highest = min(map(min, shown.values())), max(map(max, shown.values()))
    yield Chart(
        "cost",
        text("The cost after each epoch"),
        text(
            "A good learning rate makes the cost fall quickly and then level off. A low one is still on its way, and "
            "too high a one makes it rise."
        ),
        lines,
        text("Epoch"),
        text("Cost"),
        log_y=1e-9 * highest < lowest < highest / 50,
    )


def _descent(curve: str, costs: list[float]) -> Label:
    """Name a curve such as `cost learning_rate 0.1`."""
    varied = curve.split()[1:]
    is_rate = varied[::2] == ["learning_rate"]
    name = text("rate {rate:g}", rate=float(varied[1])) if is_rate else " ".join(varied) or text("Cost")
    return text("{name} (diverges)", name=name) if costs[-1] > costs[0] else name


def candidate_rocs(study: SupervisedStudy, fit: Fit) -> Iterator[Chart]:
    areas = {candidate.name: candidate.scores.get("roc_auc") for candidate in fit.candidates}
    curves = [
        (text("{model}: AUC {area:.3f}", model=candidate_label(study.kind, name), area=areas[name]), found)
        for name, found in fit.details["roc"].items()
        if len(found)
    ]
    if curves:
        yield rival_rocs(curves, averaged=fit.predictor.target.positive is None)


@dataclass
class _Refitted(BaseEstimator):
    """A candidate as the estimator that scikit-learn's `learning_curve` takes. Its score is an error."""

    candidate: Candidate
    setup: Setup
    target: Target

    def fit(self, rows: pd.DataFrame, actual: np.ndarray) -> Self:
        self.member_ = fit(self.candidate, self.setup, Labelled(rows, actual))
        return self

    def score(self, rows: pd.DataFrame, actual: np.ndarray) -> float:
        return self.target.scores(actual, self.member_.estimate(rows))["brier" if self.target.labels else "rmse"]


def learning_curve(
    study: SupervisedStudy, candidate: Candidate, setup: Setup, target: Target, train: pd.DataFrame
) -> Iterator[Chart]:
    """Fit on more and more of the training rows, and score on them and on a fold held back: never on the test rows."""
    if len(setup.encoder.columns) > WIDE:  # The fits would take longer than the training did.
        return
    rows = sample(train, MOST_ROWS, study.seed)
    divisions = folds(rows, study, count=4, classes=rows[target.column] if target.labels else None)
    sizes = (
        [size for share in SHARES if (size := round(share * len(divisions[-1].train))) >= FEWEST_ROWS]
        if divisions
        else []
    )
    if len(sizes) < 2:
        return
    options = {"train_sizes": sizes, "cv": divisions[-1:], "shuffle": True, "random_state": study.seed}
    try:
        curve = model_selection.learning_curve(
            _Refitted(candidate, setup, target), rows, target.actual(rows), **options
        )
    except ValueError:  # no size could be fitted
        return
    counts, seen, unseen = (np.ravel(each) for each in curve)
    yield Chart(
        "learning-curve",
        text("Error of {model} on seen and unseen rows", model=candidate.model.label()),
        text("A wide gap means that the model memorises. If the unseen rows' error is still falling, more rows help."),
        [
            Line(counts, seen, text("Rows it was fitted on"), markers=True),
            Line(counts, unseen, text("Rows held back"), markers=True),
        ],
        text("Training rows"),
        text("Brier score") if target.labels else text("Root mean squared error"),
    )
