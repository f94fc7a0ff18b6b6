"""The figures of a classification."""

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, roc_curve

from igarape.charts.chart import Chart, Grid, Line, Points, Regions, Rule
from igarape.supervised.scoring import Scored
from igarape.supervised.settings import SupervisedStudy
from igarape.supervised.validation import some_positions
from igarape.text import text

MOST_ROWS, MOST_POINTS, MOST_STEPS = 100_000, 2000, 500
MOST_CURVES, MOST_IN_GRID = 6, 20
GRID, BINS = 120, 10


def charts(study: SupervisedStudy, scored: Scored, counts: pd.DataFrame) -> list[Chart]:
    target = scored.predictor.target
    shown = some_positions(len(scored.rows), MOST_ROWS, study.seed)
    actual, estimate = scored.actual[shown], scored.estimate[shown]
    commonest = np.argsort(-np.bincount(actual, minlength=len(target.labels))[: len(target.labels)], kind="stable")
    codes = sorted(commonest[:MOST_CURVES]) if target.positive is None else [target.positive]
    sides = {target.names[code]: (actual == code, estimate[:, code]) for code in codes}
    sides = {name: (real, chance) for name, (real, chance) in sides.items() if real.any() and not real.all()}
    figures = [_confusion(counts), *([_roc(sides), _precision_recall(sides)] if sides else [])]
    if target.positive is None:
        figures.append(_calibration(actual == estimate.argmax(axis=1), estimate.max(axis=1)))
    else:
        figures.append(_calibration(actual == target.positive, estimate[:, target.positive]))
    return [*figures, *filter(None, [_boundary(scored, study.seed)])]


def _confusion(counts: pd.DataFrame) -> Chart:
    commonest = counts.index[counts.sum(axis=1).rank(method="first", ascending=False) <= MOST_IN_GRID]
    counts = counts.loc[commonest, counts.columns.isin(commonest)] if len(counts) > MOST_IN_GRID else counts
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    return Chart(
        "confusion",
        text("Confusion matrix"),
        text("Each cell counts test rows. Those on the diagonal were predicted rightly."),
        [Grid(shares.to_numpy(), list(counts.index), list(counts.columns), counts.to_numpy().tolist())],
        text("Predicted"),
        text("Actual"),
    )


def _curve(x: np.ndarray, y: np.ndarray, name: str) -> Line:
    kept = np.unique(np.linspace(0, len(x) - 1, MOST_STEPS).round().astype(int))
    return Line(x[kept], y[kept], name)


def _roc(sides: dict[str, tuple[np.ndarray, np.ndarray]]) -> Chart:
    rates = {name: roc_curve(real, chance) for name, (real, chance) in sides.items()}
    curves = [_curve(alarms, hits, name) for name, (alarms, hits, _) in rates.items()]
    return Chart(
        "roc",
        text("ROC curve"),
        text("The nearer the top left corner, the better the model ranks the rows. The dashed line is guessing."),
        [*curves, Line([0, 1], [0, 1], guide=True)],
        text("Share of the other rows wrongly flagged"),
        text("Share of the class found"),
    )


def _precision_recall(sides: dict[str, tuple[np.ndarray, np.ndarray]]) -> Chart:
    layers: list[Line | Rule] = []
    for name, (real, chance) in sides.items():
        precision, recall, _ = precision_recall_curve(real, chance, drop_intermediate=True)
        # In steps: a slope between two thresholds would promise a precision that no threshold gives.
        layers.append(_curve(np.repeat(recall, 2)[1:-1], np.repeat(precision[:-1], 2), name))
    if len(sides) == 1:
        layers.append(Rule("y", float(real.mean()), text("Guessing")))
    return Chart(
        "precision-recall",
        text("Precision and recall"),
        text("Finding more of a class, to the right, usually costs more false alarms, downwards."),
        layers,
        text("Recall"),
        text("Precision"),
    )


def _calibration(happened: np.ndarray, chance: np.ndarray) -> Chart:
    count = int(np.clip(len(chance) // 20, 2, BINS))
    bins = np.minimum((chance * count).astype(int), count - 1)
    means = pd.DataFrame({"said": chance, "seen": happened}).groupby(bins).mean()
    return Chart(
        "calibration",
        text("Can the probabilities be taken at their word?"),
        text(
            "On the dashed line, what is given a 70% chance happens 70% of the time. Points with few rows stray more."
        ),
        [Line(means["said"].to_numpy(), means["seen"].to_numpy(), markers=True), Line([0, 1], [0, 1], guide=True)],
        text("Predicted probability"),
        text("Share that happened"),
    )


def _boundary(scored: Scored, seed: int) -> Chart | None:
    predictor, target = scored.predictor, scored.predictor.target
    if [how["encode"] for how in predictor.encoder.treatments.values()] != ["number", "number"]:
        return None
    columns, shown = predictor.encoder.columns, some_positions(len(scored.rows), MOST_POINTS, seed)
    values = scored.rows[columns].take(shown).apply(pd.to_numeric).to_numpy(np.float64)
    whole = np.isfinite(values).all(axis=1) & (scored.actual[shown] < len(target.labels))
    if not whole.any() or len(target.labels) > MOST_CURVES:
        return None
    values, actual = values[whole], scored.actual[shown][whole]
    padding = np.where(np.ptp(values, axis=0) > 0, 0.05 * np.ptp(values, axis=0), 1)
    x, y = np.linspace(values.min(axis=0) - padding, values.max(axis=0) + padding, GRID).T
    grid = pd.DataFrame({column: axis.ravel() for column, axis in zip(columns, np.meshgrid(x, y), strict=True)})
    classes, names = target.decide(predictor.blend.estimate(grid)).reshape(GRID, GRID), target.names
    return Chart(
        "boundary",
        text("Decision boundary"),
        text("The tint is what the model answers there. A point in another class's tint is a mistake."),
        [Regions(x, y, classes, names), Points(values[:, 0], values[:, 1], groups=[names[code] for code in actual])],
        columns[0],
        columns[1],
    )
