"""Fitting each detector to rows that are taken as normal."""

import numpy as np
import pandas as pd
from scipy.special import chdtr, chdtri
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.ensemble import IsolationForest

from igarape.core.arrays import sample
from igarape.core.errors import DataError
from igarape.core.text import text
from igarape.kinds.anomaly.blanks import completed
from igarape.kinds.anomaly.detectors import Gaussian, IsolationTrees

SMALLEST_EIGENVALUE = 1e-6
"""Of the correlation matrix. A direction in which the rows do not vary is given this much room."""
MOST_CORRELATED_COLUMNS = 2000
ROBUST_SHARE = 0.95
ROBUST_ROUNDS = 4
FAR_EXCEPTION = 10
"""In median absolute deviations."""
BLANK_ROUNDS = 25
ROWS_PER_ROUND = 20_000
"""The fits that go round many times take a sample of a large table."""
MOST_BLANKS = 20
"""In a typical row. Its cost grows with their cube, so past this the columns are taken as independent."""
WORK_PER_ROUND = 300_000
"""The rows of the sample, times the square of their blanks."""


def independent(quantities: np.ndarray, otherwise: Gaussian | None = None) -> Gaussian:
    """A column that does not vary in these rows takes its deviation from `otherwise`, or else a small one."""
    columns = pd.DataFrame(quantities, copy=False)
    mean = columns.mean().fillna(0).to_numpy(float)
    fallback = otherwise.deviation if otherwise else 1e-3 * np.maximum(np.abs(mean), 1)
    return Gaussian(mean, np.where(columns.max() > columns.min(), columns.std(ddof=0).to_numpy(float), fallback))


def multivariate(quantities: np.ndarray) -> Gaussian:
    """The maximum-likelihood fit, unless the rows are too few for it to tell one of them from another."""
    rows, width = quantities.shape
    return _correlated(quantities, independent(quantities), shrink=rows <= width + 1)


def robust(quantities: np.ndarray, seed: int) -> Gaussian:
    """Fit on the most typical rows, so that gross errors do not widen the density until it hides the other ones."""
    whole, (rows, width) = independent(quantities), quantities.shape
    if not width:
        return whole
    some, shrink = sample(quantities, ROWS_PER_ROUND, seed), rows < 10 * width
    model = _correlated(some, whole, shrink)
    ordinary = _ordinary_exceptions(some)
    for _ in range(ROBUST_ROUNDS):
        distances = model.squared_distance(np.where(ordinary, model.mean, some))
        typical = some[distances <= np.quantile(distances, ROBUST_SHARE, method="lower")]
        model = _correlated(typical, independent(typical, otherwise=whole), shrink)
    # Leaving out the tails narrows even a true Gaussian, by this much.
    model.deviation = model.deviation / np.sqrt(chdtr(width + 2, chdtri(width, 1 - ROBUST_SHARE)) / ROBUST_SHARE)
    return model


def _ordinary_exceptions(quantities: np.ndarray) -> np.ndarray:
    """In columns that are mostly one value, such as a discount of zero, return the other cells that are alike.

    Trimming would take them all away, and the column's deviation with them.
    """
    columns = pd.DataFrame(quantities, copy=False)
    low, high = columns.quantile(0.25), columns.quantile(0.75)
    others = columns.where((columns != low) & (low == high))
    away = (others - others.median()).abs()
    usual = away.median().where(away.median() > 0, (others.median() - low).abs())
    return (away <= FAR_EXCEPTION * usual).to_numpy()


def forest(quantities: np.ndarray, surprises: np.ndarray, seed: int) -> IsolationTrees:
    fitted = IsolationTrees(IsolationForest(random_state=seed), independent(quantities))
    fitted.trees.fit(sample(fitted.table(quantities, surprises), ROWS_PER_ROUND, seed))
    return fitted


def _correlated(quantities: np.ndarray, columns: Gaussian, shrink: bool) -> Gaussian:
    width = quantities.shape[1]
    if width > MOST_CORRELATED_COLUMNS:
        raise DataError(
            text(
                "A multivariate Gaussian takes at most {most} numeric columns, and this table "
                "has {width:,}. Set 'models: [gaussian]' or 'models: [isolation_forest]', or list fewer 'features'.",
                most=MOST_CORRELATED_COLUMNS,
                width=width,
            )
        )
    blanks = np.sqrt(np.mean(np.isnan(quantities).sum(axis=1) ** 2))
    if width < 2 or blanks > MOST_BLANKS:
        return columns
    if blanks:
        quantities = sample(quantities, max(min(int(WORK_PER_ROUND / blanks**2), ROWS_PER_ROUND), 20 * width), 0)
    z = quantities - columns.mean
    z /= columns.deviation
    shrinkage = max(ledoit_wolf_shrinkage(np.nan_to_num(z), assume_centered=True), 0.01) if shrink and len(z) > 1 else 0
    centre, covariance = _moments(z, shrinkage)
    eigenvalues, axes = np.linalg.eigh(covariance)
    floored = np.maximum(eigenvalues, SMALLEST_EIGENVALUE)
    return Gaussian(
        columns.mean + centre * columns.deviation,
        columns.deviation,
        axes / np.sqrt(floored),
        float(np.log(floored).sum()),
        singular=bool(eigenvalues[0] < SMALLEST_EIGENVALUE),
    )


def _moments(z: np.ndarray, shrinkage: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and covariance of standardised rows, by expectation-maximisation where some cells are blank."""
    identity = np.eye(z.shape[1])
    centre, covariance = np.zeros(len(identity)), identity
    flat = np.diag(np.nansum(z**2, axis=0) < 1e-12 * len(z))
    for _ in range(BLANK_ROUNDS if np.isnan(z).any() else 1):
        rows, doubt = completed(z - centre, np.linalg.inv(covariance + SMALLEST_EIGENVALUE * identity))
        shift = rows.mean(axis=0)
        centre = centre + shift
        covariance = (rows.T @ rows + doubt) / len(z) - np.outer(shift, shift)
        covariance = np.where(flat, 1, (1 - shrinkage) * covariance + shrinkage * identity)
    return centre, covariance
