"""A linear model of all the series, whose coefficients change smoothly with the step ahead."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from igarape.kinds.forecast.features import Examples, Features
from igarape.kinds.forecast.windows import LEVELS, NORMAL
from igarape.storage.codec import stored

PRIOR = 0.5
"""The usual size of a coefficient."""
KNOTS = 4
SIZING_PRIOR_WINDOWS = 20


@stored("forecast-ridge")
@dataclass(frozen=True)
class Ridge:
    """Between the `knots`, which are steps ahead, the coefficients and the residuals' quantiles are interpolated."""

    knots: np.ndarray
    coefficients: np.ndarray
    """Shaped (knots, moves)."""
    residuals: np.ndarray
    """Shaped (knots, levels), in units of the errors' size."""
    sizing: np.ndarray
    """The coefficients of the errors' log size on the states, then its intercept."""

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        """Minimise Huber's loss. Overlapping examples say the same thing, and so count for less against the penalty."""
        knots = np.unique(np.geomspace(1, examples.steps.max(), KNOTS).round())
        shares, outcomes = _shares(examples.steps, knots), examples.outcomes
        columns = (shares[:, :, None] * examples.moves[:, None, :]).reshape(len(outcomes), -1)
        overlap = np.repeat(shares.sum(axis=0), examples.moves.shape[1]) / examples.independent
        states = examples.states.astype(float)
        centred, spreads = states - states.mean(axis=0), states.var(axis=0) + 0.01
        errors, sizes = outcomes, np.ones(len(outcomes))
        for _ in range(3):
            weighted = columns.T / (sizes * np.maximum(np.abs(errors) / 0.7, sizes))
            coefficients = _ridge(weighted, columns, outcomes, overlap.clip(1) / 4 / PRIOR**2)
            errors = outcomes - columns @ coefficients
            logs = np.log(np.abs(errors) + 0.2)
            sizing = _ridge(centred.T, centred, logs, spreads * len(logs) / examples.independent * SIZING_PRIOR_WINDOWS)
            sizes = np.exp((centred @ sizing).clip(-2, 2))
        found = [np.quantile(errors / sizes, LEVELS, weights=near + 1e-9, method="inverted_cdf") for near in shares.T]
        trust = examples.independent / (examples.independent + 10)
        residuals = trust * np.array(found) + (1 - trust) * NORMAL
        return cls(
            knots, coefficients.reshape(len(knots), -1), residuals, np.append(sizing, -states.mean(axis=0) @ sizing)
        )

    def sizes(self, rows: Examples | Features) -> np.ndarray:
        """Return how large the errors should be, beside their usual size."""
        return np.exp((rows.states @ self.sizing[:-1] + self.sizing[-1]).clip(-2, 2))

    def quantiles(self, rows: Examples | Features) -> np.ndarray:
        """Return the quantiles of the outcomes as they are learnt, with one more axis than the rows' steps."""
        shares = _shares(rows.steps, self.knots)
        means = ((shares @ self.coefficients) * rows.moves).sum(axis=-1, keepdims=True)
        return means + self.sizes(rows)[..., None] * (shares @ self.residuals)


def _ridge(weighted: np.ndarray, columns: np.ndarray, outcomes: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    return np.linalg.solve(weighted @ columns + np.diag(penalties), weighted @ outcomes)


def _shares(steps: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Return each knot's part in each step, along a new last axis."""
    return np.stack([np.interp(steps, knots, one) for one in np.eye(len(knots))], axis=-1)
