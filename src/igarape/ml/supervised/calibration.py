"""Temperature scaling: one power that makes a model's probabilities as sure as its validation rows bear out."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from igarape.core.arrays import sample_positions

FLOOR = 1e-3
"""Added to each probability first: where no tree voted for a class, that class is unlikely and not impossible."""
POWERS = (0.3, 5.0)
FEWEST_ROWS, MOST_CELLS = 100, 100_000


def sharpened(probabilities: np.ndarray, power: float) -> np.ndarray:
    """Raise probabilities, shaped (rows, classes), to a power and make each row add up to 1. Their order stays.

    >>> sharpened(np.array([[0.75, 0.25]]), 2).round(2).tolist()
    [[0.9, 0.1]]
    """
    return probabilities if power == 1 else softmax(power * _logarithms(probabilities), axis=1)


def best_power(probabilities: np.ndarray, actual: np.ndarray) -> float:
    """Return the power with the least log loss, or 1 if the rows are too few to tell (Guo et al., 2017).

    One row's worth of doubt is spread over all, so that rows with no mistake among them do not ask for certainty.
    """
    if len(actual) < FEWEST_ROWS:
        return 1.0
    some = sample_positions(len(actual), MOST_CELLS // probabilities.shape[1])
    logarithms, doubt = _logarithms(probabilities[some]), 1 / len(some)

    def loss(power: float) -> float:
        scaled = log_softmax(power * logarithms, axis=1)
        return -float((1 - doubt) * scaled[np.arange(len(some)), actual[some]].mean() + doubt * scaled.mean())

    return round(float(minimize_scalar(loss, bounds=POWERS, options={"xatol": 0.01}).x), 2)


def _logarithms(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities + FLOOR / probabilities.shape[1])
