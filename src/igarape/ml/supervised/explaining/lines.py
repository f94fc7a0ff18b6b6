"""Fitting a line to one column, made visible: each candidate's line, and gradient descent's way down the cost."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

import numpy as np
import pandas as pd

from igarape.core.chart import Chart, Layer, Line, Points
from igarape.core.contract import Fit
from igarape.core.text import Text, text
from igarape.data.columns.values import as_numbers
from igarape.ml.registry import REGISTRY
from igarape.ml.selection import Candidate, CannotFit
from igarape.ml.supervised import fitting
from igarape.ml.supervised.fitting import Labelled, Setup
from igarape.ml.supervised.names import candidate_label
from igarape.ml.supervised.settings import SupervisedStudy

FEW_ROWS, MOST_ROWS, MOST_LINES, MOST_MARKS = 50, 5000, 6, 10
IN_VIEW = 1.5
"""How far from the best slope the cost is drawn, as a multiple of the start's distance from it."""


def line_lessons(study: SupervisedStudy, fit: Fit, setup: Setup, train: pd.DataFrame) -> Iterator[Chart]:
    """Only a regression on one number has these, and only on a table small enough to fit again at once."""
    treatments, target = setup.encoder.treatments, fit.predictor.target
    if target.labels or [how["encode"] for how in treatments.values()] != ["number"] or len(train) > MOST_ROWS:
        return
    tried = [Candidate(REGISTRY[study.kind][name](), params, tuple(own)) for name, params, own in fit.details["tried"]]
    lines = [each for each in tried if each.model.is_linear][:MOST_LINES]
    labelled = Labelled(train, target.actual(train))
    descents = [each for each in lines if each.model.has_costs and each.params["degree"] == 1 and not each.params["l2"]]
    if descents and not setup.pca and len(setup.encoder.origins()) == 1:
        yield from _cost_by_slope(study, descents, setup, labelled)
    if len(lines) > 1 and any(each.model.has_costs or "degree" in each.varied for each in lines):
        yield _rivals(study, lines, setup, labelled)


def _name(study: SupervisedStudy, candidate: Candidate) -> Text:
    if candidate.varied == ("learning_rate",):
        return text("rate {rate:g}", rate=candidate.params["learning_rate"])
    return candidate_label(study.kind, candidate.name)


def _cost_by_slope(
    study: SupervisedStudy, descents: Sequence[Candidate], setup: Setup, labelled: Labelled
) -> Iterator[Chart]:
    """Slopes are in the data's units, and each has the intercept that is best for it."""
    matrix, (scale,), actual = setup.encoder.transform(labelled.rows), setup.encoder.units()[1], labelled.actual
    (spread, together), (_, variance) = np.cov(matrix[:, 0] * scale, actual, bias=True)
    if not spread or not together:
        return
    best = together / spread

    def cost(slopes: np.ndarray) -> np.ndarray:
        return (variance - 2 * slopes * together + slopes**2 * spread) / 2

    along = best * (1 + IN_VIEW * np.linspace(-1, 1, 101))
    layers: list[Layer] = [Line(along, cost(along), guide=True)]
    for candidate in descents:
        steps = candidate.model.build(candidate.params, setup.task(actual, 1, False)).steps(matrix, actual[:, None])
        every = (step.weights.item() / scale for step in steps)
        slopes = np.array(list(takewhile(lambda slope: abs(slope / best - 1) <= IN_VIEW, every)))
        if (slopes / best).max() > 1 + 1e-6:  # It overshoots, which only consecutive steps show.
            slopes = slopes[:MOST_MARKS]
        else:
            slopes = slopes[np.unique(np.linspace(0, len(slopes) - 1, MOST_MARKS + 1).round().astype(int))]
        slopes = slopes[1:] if len(slopes) > 2 else slopes  # The common start would hide a descent that hardly moved.
        layers.append(Line(slopes, cost(slopes), _name(study, candidate), markers=True))
    yield Chart(
        "cost-by-slope",
        text("The cost of each slope"),
        text(
            "The dashed bowl is the cost of each slope, with the best intercept for it. Each descent starts at 0: a "
            "good rate reaches the bottom, a low one stops on the way, and too high a one jumps across and climbs."
        ),
        layers,
        text("Slope on {column}", column=setup.encoder.columns[0]),
        text("Cost"),
    )


def _rivals(study: SupervisedStudy, candidates: Sequence[Candidate], setup: Setup, labelled: Labelled) -> Chart:
    (column,), actual = setup.encoder.columns, labelled.actual
    values = as_numbers(labelled.rows[column])
    known = values[np.isfinite(values)]
    along = np.linspace(known.min(), known.max(), 100)
    reach = np.ptp(actual)
    low, high = min(actual.min() - reach, 0), max(actual.max() + reach, 0)  # A slow descent is still near 0.
    # Each rate keeps the colour that it has in the figures of the cost.
    by_rate = any(each.model.has_costs for each in candidates)
    layers: list[Layer] = []
    for candidate in candidates:
        with suppress(CannotFit):
            curve = fitting.fit(candidate, setup, labelled, encoded=True).estimate(pd.DataFrame({column: along}))
            curve[(curve < low) | (curve > high)] = np.nan
            is_exact = by_rate and not candidate.model.has_costs and not candidate.varied
            layers.append(Line(along, curve, _name(study, candidate), guide=is_exact))
    return Chart(
        "lines",
        text("What each candidate fitted"),
        text("Lines that agree hide one another. A descent that diverged has no line."),
        [Points(values, actual, text("Training rows"), emphasis=by_rate and len(actual) <= FEW_ROWS), *layers],
        column,
        study.target,
    )
