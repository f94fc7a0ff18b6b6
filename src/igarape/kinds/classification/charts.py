"""The figures of a classification."""

import numpy as np
import pandas as pd

from igarape.core.arrays import sample, sample_positions
from igarape.core.chart import Chart, Grid, Line, Points, Regions
from igarape.core.text import cell, joined, text
from igarape.ml.ranking_charts import ranking_charts
from igarape.ml.supervised.scoring import Scored
from igarape.ml.supervised.settings import SupervisedStudy

MOST_ROWS, MOST_POINTS = 100_000, 2000
MOST_CURVES, MOST_IN_GRID = 6, 20
GRID, BINS = 120, 10


def charts(study: SupervisedStudy, scored: Scored, counts: pd.DataFrame, train: pd.DataFrame) -> list[Chart]:
    target = scored.predictor.target
    shown = sample_positions(len(scored.rows), MOST_ROWS, study.seed)
    actual, estimate = scored.actual[shown], scored.estimate[shown]
    commonest = np.argsort(-np.bincount(actual, minlength=len(target.labels))[: len(target.labels)], kind="stable")
    codes = sorted(commonest[:MOST_CURVES]) if target.positive is None else [target.positive]
    sides = [(target.shown[code], actual == code, estimate[:, code]) for code in codes]
    sides = [(name, real, chance) for name, real, chance in sides if real.any() and not real.all()]
    figures = [_confusion(counts, target.column), *(ranking_charts(sides) if sides else [])]
    if target.positive is None:
        figures.append(_calibration(actual == estimate.argmax(axis=1), estimate.max(axis=1)))
    else:
        figures.append(_calibration(actual == target.positive, estimate[:, target.positive]))
    return [*figures, *filter(None, [_boundary(study, scored, train)])]


def _confusion(counts: pd.DataFrame, target: str) -> Chart:
    commonest = counts.index[counts.sum(axis=1).rank(method="first", ascending=False) <= MOST_IN_GRID]
    counts = counts.loc[commonest, counts.columns.isin(commonest)] if len(counts) > MOST_IN_GRID else counts
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    down, across = ([cell(target, name) for name in names] for names in (counts.index, counts.columns))
    return Chart(
        "confusion",
        text("Confusion matrix"),
        text("Each cell counts test rows. Those on the diagonal were predicted rightly."),
        [Grid(shares.to_numpy(), down, across, counts.to_numpy().tolist())],
        text("Predicted"),
        text("Actual"),
        leading=True,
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


def _boundary(study: SupervisedStudy, scored: Scored, train: pd.DataFrame) -> Chart | None:
    """A small table is drawn whole, and of a larger one a sample of the test rows."""
    predictor, target = scored.predictor, scored.predictor.target
    if [how["encode"] for how in predictor.encoder.treatments.values()] != ["number", "number"]:
        return None
    columns, rows = predictor.encoder.columns, sample(scored.rows, MOST_POINTS, study.seed)
    which = text("The points are test rows.")
    if len(train.index.union(scored.rows.index)) <= MOST_POINTS:
        rows = pd.concat([train.drop(rows.index, errors="ignore"), rows])
        which = text("The points are all the rows, of training and test alike.")
    values, actual = rows[columns].apply(pd.to_numeric).to_numpy(np.float64), target.actual(rows)
    whole = np.isfinite(values).all(axis=1) & (actual < len(target.labels))
    if not whole.any() or len(target.labels) > MOST_CURVES:
        return None
    values, actual = values[whole], actual[whole]
    padding = np.where(np.ptp(values, axis=0) > 0, 0.05 * np.ptp(values, axis=0), 1)
    x, y = np.linspace(values.min(axis=0) - padding, values.max(axis=0) + padding, GRID).T
    grid = pd.DataFrame({column: axis.ravel() for column, axis in zip(columns, np.meshgrid(x, y), strict=True)})
    classes, names = target.decide(predictor.blend.estimate(grid)).reshape(GRID, GRID), target.shown
    return Chart(
        "boundary",
        text("Decision boundary"),
        joined(text("The tint is what the model answers there. A point in another class's tint is a mistake."), which),
        [Regions(x, y, classes, names), Points(values[:, 0], values[:, 1], groups=[names[code] for code in actual])],
        columns[0],
        columns[1],
    )
