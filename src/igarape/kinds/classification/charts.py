"""The figures of a classification."""

import numpy as np
import pandas as pd

from igarape.core.arrays import sample_positions
from igarape.core.chart import Chart, Grid, Line, Points, Regions
from igarape.core.text import text
from igarape.ml.ranking_charts import ranking_charts
from igarape.ml.supervised.scoring import Scored
from igarape.ml.supervised.settings import SupervisedStudy

MOST_ROWS, MOST_POINTS = 100_000, 2000
MOST_CURVES, MOST_IN_GRID = 6, 20
GRID, BINS = 120, 10


def charts(study: SupervisedStudy, scored: Scored, counts: pd.DataFrame) -> list[Chart]:
    target = scored.predictor.target
    shown = sample_positions(len(scored.rows), MOST_ROWS, study.seed)
    actual, estimate = scored.actual[shown], scored.estimate[shown]
    commonest = np.argsort(-np.bincount(actual, minlength=len(target.labels))[: len(target.labels)], kind="stable")
    codes = sorted(commonest[:MOST_CURVES]) if target.positive is None else [target.positive]
    sides = [(target.names[code], actual == code, estimate[:, code]) for code in codes]
    sides = [(name, real, chance) for name, real, chance in sides if real.any() and not real.all()]
    figures = [_confusion(counts), *(ranking_charts(sides) if sides else [])]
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
    columns, shown = predictor.encoder.columns, sample_positions(len(scored.rows), MOST_POINTS, seed)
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
