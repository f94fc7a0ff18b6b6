"""The ROC and the precision-recall curve, for classes and for anomalies."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from igarape.core.chart import Chart, Layer, Line, Points, Rule
from igarape.core.text import Label, text

MOST_STEPS = 500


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


def _curve(x: np.ndarray, y: np.ndarray, name: Label) -> Line:
    kept = np.unique(np.linspace(0, len(x) - 1, MOST_STEPS).round().astype(int))
    return Line(x[kept], y[kept], name)
