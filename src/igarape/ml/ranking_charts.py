"""The ROC and the precision-recall curve, for classes and for anomalies."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from igarape.core.chart import Chart, Layer, Line, Points, Rule
from igarape.core.text import Label, joined, text

MOST_STEPS = 500
FALSE_ALARMS = np.linspace(0, 1, 251)


def ranking_charts(
    sides: Sequence[tuple[Label, np.ndarray, np.ndarray]], flagged: np.ndarray | None = None
) -> list[Chart]:
    """`sides` has each class's name, which rows have it and their scores. A cross marks the rows `flagged` of one."""
    roc: list[Layer] = [Line([0, 1], [0, 1], guide=True)]
    precise: list[Layer] = []
    for name, real, score in sides:
        alarms, hits, _ = roc_curve(real, score)
        precision, recall, _ = precision_recall_curve(real, score, drop_intermediate=True)
        roc.append(_curve(alarms, hits, name))
        # In steps: a slope between two thresholds would promise a precision that no threshold gives.
        precise.append(_curve(np.repeat(recall, 2)[1:-1], np.repeat(precision[:-1], 2), name))
    if len(sides) == 1:
        precise.append(Rule("y", float(real.mean()), text("Guessing")))
    if flagged is not None:
        found, right = flagged[real].mean(), (flagged & real).sum() / max(flagged.sum(), 1)
        roc.append(Points([flagged[~real].mean()], [found], text("Threshold"), emphasis=True))
        precise.append(Points([found], [right], text("Threshold"), emphasis=True))
    return [
        Chart(
            "roc",
            text("ROC curve"),
            text("The nearer the top left corner, the better the model ranks the rows. The dashed line is guessing."),
            roc,
            text("Share of the other rows wrongly flagged"),
            text("Share of the class found"),
        ),
        Chart(
            "precision-recall",
            text("Precision and recall"),
            text("Finding more of a class, to the right, usually costs more false alarms, downwards."),
            precise,
            text("Recall"),
            text("Precision"),
        ),
    ]


def mean_roc(actual: np.ndarray, estimate: np.ndarray, positive: int | None) -> np.ndarray:
    """Return the share found at each of `FALSE_ALARMS`: of the positive class, or else the mean over the classes.

    `estimate` is shaped (rows, classes). The result is empty if the rows have only one class.
    """
    curves = []
    for code in range(estimate.shape[1]) if positive is None else [positive]:
        if (real := actual == code).any() and not real.all():
            curves.append(np.interp(FALSE_ALARMS, *roc_curve(real, estimate[:, code])[:2]))
    return np.mean(curves, axis=0) if curves else np.empty(0)


def rival_rocs(curves: Sequence[tuple[Label, np.ndarray]], *, averaged: bool) -> Chart:
    """`curves` has each candidate's name and its `mean_roc`."""
    caption = text(
        "Each candidate ranks validation rows that it was not fitted on, the winner first. The nearer the top left "
        "corner, the better. The test rows had no part in this."
    )
    lines = [Line(np.append(0, FALSE_ALARMS), np.append(0, found), name) for name, found in curves]
    return Chart(
        "roc-candidates",
        text("ROC curve of each candidate"),
        joined(caption, text("Each curve is the mean over the classes.") if averaged else None),
        [Line([0, 1], [0, 1], guide=True), *lines],
        text("Share of the other rows wrongly flagged"),
        text("Share of the class found"),
    )


def _curve(x: np.ndarray, y: np.ndarray, name: Label) -> Line:
    kept = np.unique(np.linspace(0, len(x) - 1, MOST_STEPS).round().astype(int))
    return Line(x[kept], y[kept], name)
