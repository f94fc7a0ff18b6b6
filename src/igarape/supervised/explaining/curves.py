"""How the fit improves: with each epoch, and with more rows."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from igarape.charts.chart import Chart, Line
from igarape.splitting.folds import folds
from igarape.supervised.fitting import CannotFit, Recipe, Sample, Setup, fit
from igarape.supervised.settings import SupervisedStudy
from igarape.supervised.target import Target
from igarape.supervised.validation import some_rows
from igarape.text import text

MOST_ROWS, FEWEST_ROWS = 4000, 10
SHARES = (0.1, 0.25, 0.5, 1.0)


def cost_curves(curves: dict[str, list[float]]) -> Iterator[Chart]:
    if not curves:
        return
    lines = [Line(np.arange(len(costs)) + 1, costs, name.removeprefix("cost ")) for name, costs in curves.items()]
    lowest, highest = min(map(min, curves.values())), max(map(max, curves.values()))
    yield Chart(
        "cost",
        text("The cost after each epoch"),
        text("A good learning rate makes the cost fall quickly and then level off. A low one is still on its way."),
        lines,
        text("Epoch"),
        text("Cost"),
        log_y=1e-9 * highest < lowest < highest / 50,
    )


def learning_curve(
    study: SupervisedStudy, recipe: Recipe, setup: Setup, target: Target, train: pd.DataFrame
) -> Iterator[Chart]:
    """Fit on more and more of the training rows, and score on them and on a fold held back: never on the test rows."""
    rows = some_rows(train, MOST_ROWS, study.seed)
    divisions = folds(rows, study, count=4, classes=rows[target.column] if target.labels else None)
    if not divisions:
        return
    sample, (fitted_on, held_back) = Sample(rows, target.actual(rows)), divisions[-1]
    held, order = sample.take(held_back), np.random.default_rng(study.seed).permutation(fitted_on)
    points = []
    for size in (round(share * len(order)) for share in SHARES):
        part = sample.take(order[:size])
        if size >= FEWEST_ROWS and np.ptp(part.actual):
            with suppress(CannotFit):
                pipeline = fit(recipe, setup, part)
                errors = [target.losses(each.actual, pipeline.estimate(each.rows)).mean() for each in (part, held)]
                points.append([size, *(errors if target.labels else np.sqrt(errors))])
    if len(points) < 2:
        return
    sizes, seen, unseen = np.transpose(points)
    yield Chart(
        "learning-curve",
        text("Error of {model} on seen and unseen rows", model=recipe.model.name),
        text("A wide gap means that the model memorises. If the unseen rows' error is still falling, more rows help."),
        [
            Line(sizes, seen, text("Rows it was fitted on"), markers=True),
            Line(sizes, unseen, text("Rows held back"), markers=True),
        ],
        text("Training rows"),
        text("Brier score") if target.labels else text("Root mean squared error"),
    )
