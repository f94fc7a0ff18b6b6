"""Which models belong in a blend, and with what weights, from their errors on the validation rows."""

import numpy as np

from igarape.ml.supervised.fitting import Setup
from igarape.ml.supervised.target import Target

BLEND_STEPS = 10
FAR_BEHIND, STANDARD_ERRORS = 0.15, 3


def weighted_errors(estimates: np.ndarray, actual: np.ndarray, target: Target, setup: Setup) -> np.ndarray:
    """Return each model's errors, shaped (models, rows, outputs), so that their squares count the class weights."""
    errors = np.stack([target.outcomes(actual, each).errors.reshape(len(actual), -1) for each in estimates])
    return errors if (weights := setup.row_weights(actual)) is None else errors * np.sqrt(weights)[:, None]


def blend_weights(errors: np.ndarray) -> np.ndarray:
    """Return weights that are not negative and add up to 1, for errors as `weighted_errors` gives them.

    Each step gives one more share to the model that most lowers the blend's squared error (Caruana's ensemble
    selection), and the best step is kept. So few steps leave a useless model at exactly zero.
    """
    errors = errors.reshape(len(errors), -1)
    products = errors @ errors.T
    shares, best, lowest = np.zeros(len(errors)), np.zeros(len(errors)), np.inf
    for step in range(1, BLEND_STEPS + 1):
        losses = (shares @ products @ shares + 2 * products @ shares + products.diagonal()) / step**2
        shares[losses.argmin()] += 1
        # A longer blend is slower to fit and larger to store, so it must gain more than rounding does.
        if losses.min() < lowest * (1 - 1e-4):
            best, lowest = shares / step, losses.min()
    return best


def hopeless(errors: np.ndarray) -> np.ndarray:
    """Return which models add nothing to the blend, and have twice the least loss or are behind it beyond chance."""
    losses = (errors**2).sum(axis=2)
    excess = losses - (best := losses[losses.mean(axis=1).argmin()])
    margin = (STANDARD_ERRORS * excess.std(axis=1) / np.sqrt(len(best))).clip(FAR_BEHIND * best.mean(), best.mean())
    return (blend_weights(errors) == 0) & (excess.mean(axis=1) > margin)
