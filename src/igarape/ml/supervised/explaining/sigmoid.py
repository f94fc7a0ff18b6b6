"""The curve by which a logistic model turns its weighted sum into a probability."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from igarape.core.arrays import sample_positions
from igarape.core.chart import Chart, Line, Points, Rule
from igarape.core.text import text
from igarape.ml.supervised.pipeline import Member
from igarape.ml.supervised.scoring import Scored

MOST_POINTS, REACH = 500, 6.0


def sigmoid(member: Member, scored: Scored, seed: int) -> Iterator[Chart]:
    """`member` is a linear model. Only one of two classes has a sigmoid."""
    target, estimator = scored.predictor.target, member.estimator
    if target.positive is None:
        return
    shown = sample_positions(len(scored.rows), MOST_POINTS, seed)
    shown = shown[scored.actual[shown] < len(target.labels)]
    if not len(shown):
        return
    towards = 1 if target.positive else -1
    sums = towards * (member.matrix(scored.rows.take(shown)) @ estimator.coef_[0] + estimator.intercept_[0])
    low, high = min(sums.min(), -REACH), max(sums.max(), REACH)
    along = np.union1d(np.linspace(low, high, 60), np.linspace(-REACH, REACH, 60))
    actual, names = scored.actual[shown], target.shown
    is_positive = (actual == target.positive).astype(float)
    yield Chart(
        "sigmoid",
        text("The sigmoid: from a sum to a probability"),
        text(
            "The model adds a row's features up into z, and answers 1 / (1 + exp(−z)). Each point is a test row, at 1 "
            "if it is “{label}” and at 0 if not.",
            label=names[target.positive],
        ),
        [
            *(Points(sums[actual == code], is_positive[actual == code], name) for code, name in enumerate(names)),
            Line(along, expit(along), text("Sigmoid")),
            Rule("y", target.threshold or 0.5, text("Threshold")),
        ],
        text("Weighted sum of the features, z"),
        text("Probability of “{label}”", label=names[target.positive]),
    )
