"""Prediction intervals whose width follows the row: normalised conformal prediction (Papadopoulos and others, 2008).

A row's scale is the error to expect of it: a curve of the prediction's size, times a factor for its series, times one
for its features. The bounds are quantiles of the validation errors divided by their scales, taken apart for each
stretch of sizes (Mondrian conformal prediction), so that they need not be symmetric.
"""

from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from igarape.core.arrays import blocks
from igarape.core.row_hashes import hash_rows
from igarape.ml.limits import Limits
from igarape.ml.preprocessing.encoder import Encoder
from igarape.storage.codec import stored

ROWS_PER_KNOT, MOST_KNOTS = 40, 8
ROWS_PER_STRETCH, MOST_STRETCHES = 150, 12
SERIES_PRIOR = 5
"""A series' factor is drawn towards 1 as if it had so many more errors of the usual size."""
FEWEST_FOR_FEATURES, ROWS_PER_TREE = 200, 1500
SURE = 3.5
"""In standard errors."""


@stored("interval")
@dataclass
class Interval:
    """Bounds around predictions. Sizes are `asinh(prediction / unit)`: a log scale that also takes zero and less."""

    unit: float = 1.0
    knots: np.ndarray = field(default_factory=lambda: np.zeros(1))
    log_scales: np.ndarray = field(default_factory=lambda: np.zeros(1))
    """At each knot. Past the outer ones, it rises by `growth` for each unit of size further from zero."""
    growth: float = 0.0
    group: str | None = None
    series: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))
    factors: np.ndarray = field(default_factory=lambda: np.ones(1))
    """For each of the hashes in `series`, and last for a series that is not among them."""
    forest: Any = None
    """Gives the factor for a row's encoded features."""
    centres: np.ndarray = field(default_factory=lambda: np.zeros(1))
    quantiles: np.ndarray = field(default_factory=lambda: np.array([[-1.0], [1.0]]))
    """Of the scaled errors, shaped (2, centres): the lower and the upper at each stretch's middle size."""
    whole: bool = False
    """Whether the outcomes are whole numbers. The lower bound then is one too, so that the interval holds one."""

    @classmethod
    def of_margin(cls, margin: float) -> Self:
        return cls(quantiles=np.array([[-margin], [margin]]))

    def bounds(self, estimate: np.ndarray, rows: pd.DataFrame, encoder: Encoder, limits: Limits) -> np.ndarray:
        """Return the lower and upper bounds, shaped (2, rows), in the target's units."""
        scale = self.by_size(estimate) * self.by_series(rows)
        for block in blocks(len(rows)) if self.forest else ():
            scale[block] *= self.forest.predict(encoder.transform(rows.iloc[block]))
        steps = np.array([np.interp(self.size(estimate), self.centres, each) for each in self.quantiles])
        lower, upper = estimate + scale * steps
        return np.array([self.rounded(lower, estimate), upper]).clip(*limits)

    def rounded(self, lower: np.ndarray, estimate: np.ndarray) -> np.ndarray:
        return np.minimum(lower.round(), np.floor(estimate)) + 0.0 if self.whole else lower

    def size(self, estimate: np.ndarray) -> np.ndarray:
        return np.arcsinh(estimate / self.unit)

    def by_size(self, estimate: np.ndarray) -> np.ndarray:
        size = self.size(estimate)
        further = (np.abs(size) - np.abs(size.clip(self.knots[0], self.knots[-1]))).clip(0)
        return np.exp(np.interp(size, self.knots, self.log_scales) + self.growth * further)

    def by_series(self, rows: pd.DataFrame) -> np.ndarray:
        if self.group not in rows:
            return np.full(len(rows), self.factors[-1])
        return self.factors[pd.Index(self.series).get_indexer(hash_rows(rows, [str(self.group)]))]


@dataclass(frozen=True)
class Residuals:
    """Rows with their outcomes and a model's estimates. New errors are `enlarged` times as large as these."""

    rows: pd.DataFrame
    actual: np.ndarray
    estimate: np.ndarray
    enlarged: float = 1.0


def learn_interval(
    seen: Residuals, coverage: float, *, group: str | None, encoder: Encoder, limits: Limits, seed: int
) -> Interval | None:
    """Return an interval that holds `coverage` of new outcomes; `None` if the errors are too few to tell."""
    errors = seen.actual - seen.estimate
    if (margin := conformal_quantile(np.abs(errors), coverage)) is None:
        return None
    if len(errors) < ROWS_PER_KNOT or np.quantile(np.abs(errors), 0.995) <= 1e-10 * np.ptp(seen.actual):
        return Interval.of_margin(seen.enlarged * margin)
    magnitudes = np.abs(seen.actual)
    interval = Interval(unit=float(np.quantile(magnitudes[magnitudes > 0], 0.05)) if magnitudes.any() else 1.0)
    interval.whole = bool((seen.actual % 1 == 0).all())
    distances = np.abs(errors).clip(1e-3 * np.quantile(np.abs(errors[errors != 0]), 0.05))
    interval = _with_sizes(interval, seen.estimate, distances)
    scale = interval.by_size(seen.estimate)
    if group:
        interval, own = _with_series(replace(interval, group=group), seen.rows, distances / scale)
        scale *= own
    interval.forest, own = _forest(encoder, seen.rows, distances / scale, seed)
    scale *= own
    return _with_quantiles(interval, seen, scale, limits, coverage)


def conformal_quantile(scores: np.ndarray, share: float) -> float | None:
    """Return the score that `share` of new ones stay within; `None` if there are too few to tell."""
    rank = ceil(round((len(scores) + 1) * share, 9))
    return float(np.partition(scores, rank - 1)[rank - 1]) if rank <= len(scores) else None


def _with_sizes(interval: Interval, estimate: np.ndarray, distances: np.ndarray) -> Interval:
    """Fit the mean error as a power of the size, with bends where the errors show them."""
    from sklearn.linear_model import GammaRegressor

    size = interval.size(estimate)
    if not np.ptp(size) > 1e-9:
        return replace(interval, knots=size[:1], log_scales=np.log([distances.mean()]))
    count = min(MOST_KNOTS, len(size) // ROWS_PER_KNOT + 1)
    # By rank for the many small rows, and evenly for the few large ones.
    knots = np.unique([*np.quantile(size, np.linspace(0, 1, count)), *np.linspace(size.min(), size.max(), count)])

    def terms(at: np.ndarray) -> np.ndarray:
        """The line's term is large, so that the penalty holds back only the bends."""
        line = np.abs(at) - np.abs(size).mean()
        hats = [np.interp(at, knots, peak) for peak in np.eye(len(knots))]
        return np.column_stack([3 * line / max(np.abs(size).std(), 1e-9), *hats])

    model = GammaRegressor(alpha=4 / len(size), solver="newton-cholesky").fit(terms(size), distances)
    growth = float(np.clip(3 * model.coef_[0] / max(np.abs(size).std(), 1e-9), 0, 1))
    return replace(interval, knots=knots, log_scales=np.log(model.predict(terms(knots))), growth=growth)


def _with_series(interval: Interval, rows: pd.DataFrame, scaled: np.ndarray) -> tuple[Interval, np.ndarray]:
    """Also return each row's factor as its series' other rows give it, which is how a new row will get one."""
    codes, series = pd.factorize(hash_rows(rows, [str(interval.group)]))
    sums, counts = np.bincount(codes, scaled) + SERIES_PRIOR, np.bincount(codes) + SERIES_PRIOR
    own = (sums[codes] - scaled) / (counts[codes] - 1)
    if not _explains(scaled, own):
        return replace(interval, group=None), np.ones(len(rows))
    return replace(interval, series=series, factors=np.append(sums / counts, 1)), own


def _forest(encoder: Encoder, rows: pd.DataFrame, scaled: np.ndarray, seed: int) -> tuple[Any, np.ndarray]:
    """Return a small forest that tells hard rows from easy ones, if one can, and each row's factor out of its bag."""
    none = None, np.ones(len(rows))
    if len(rows) < FEWEST_FOR_FEATURES or not _any_feature_bears(matrix := encoder.transform(rows), scaled):
        return none
    from sklearn.ensemble import RandomForestRegressor

    drawn = min(ROWS_PER_TREE, len(rows))
    forest = RandomForestRegressor(
        n_estimators=25,
        min_samples_leaf=max(25, drawn // 30),
        max_features=min(max(1, matrix.shape[1] // 2), 10),
        max_samples=drawn,
        oob_score=True,
        random_state=seed,
    ).fit(matrix, scaled.clip(max=np.quantile(scaled, 0.99)))
    own = np.where(forest.oob_prediction_ > 0, forest.oob_prediction_, 1)
    del forest.oob_prediction_
    return (forest, own) if _explains(scaled, own) else none


def _any_feature_bears(matrix: Any, scaled: np.ndarray) -> bool:
    """A quick look before growing a forest: does a rank test find larger errors on one side of any feature's cut?"""
    if sparse.issparse(matrix):
        return True
    ranks = (scaled.argsort().argsort() + 0.5) / len(scaled) - 0.5
    cuts = np.quantile(matrix[:: max(1, len(matrix) // 2000)], [0.1, 0.25, 0.5, 0.75, 0.9], axis=0)
    for above in (matrix > cut for cut in cuts):
        count = above.sum(axis=0)
        if (np.abs(ranks @ above) > SURE * np.sqrt(count * (1 - count / len(ranks)) / 12) + 1e-6).any():
            return True
    return False


def _explains(scaled: np.ndarray, factors: np.ndarray) -> bool:
    """Whether the factors predict the scaled errors clearly better than a constant does, by the gamma deviance."""
    scaled = scaled.clip(max=np.quantile(scaled, 0.99))
    factors, usual = factors * np.mean(scaled / factors), scaled.mean()
    gains = (scaled / usual + np.log(usual)) - (scaled / factors + np.log(factors))
    return bool(gains.mean() > max(0.005, 1.5 * gains.std() / len(gains) ** 0.5))


def _with_quantiles(
    interval: Interval, seen: Residuals, scale: np.ndarray, limits: Limits, coverage: float
) -> Interval:
    """Have each bound leave out half of the allowance.

    A bound that stops at zero, or at the prediction itself, leaves out less. The other one gets the rest.
    """
    size, tail = interval.size(seen.estimate), (1 - coverage) / 2
    count = int(np.clip(len(size) * min(1, tail / 0.05) // ROWS_PER_STRETCH, 1, MOST_STRETCHES))
    stretch = np.searchsorted(np.quantile(size, np.arange(1, count) / count), size)
    stretches = [stretch == each for each in np.flatnonzero(np.bincount(stretch) * tail >= 1)]
    scaled, possible = ((values - seen.estimate) / scale for values in (seen.actual, np.array(limits)[:, None]))
    middle = pd.Series(scaled).groupby(stretch).transform("median").to_numpy()  # a bias, which is the same on new rows
    scaled = (middle + seen.enlarged * (scaled - middle)).clip(*possible)
    if not stretches:
        margin = conformal_quantile(np.abs(scaled), coverage) or 0.0
        return replace(interval, quantiles=Interval.of_margin(margin).quantiles)
    centres, outward = np.array([np.median(size[rows]) for rows in stretches]), (-scaled, scaled)

    def reach(side: int, shares: np.ndarray) -> np.ndarray:
        found = (
            conformal_quantile(outward[side][rows], 1 - share) for rows, share in zip(stretches, shares, strict=True)
        )
        return np.array([max(quantile or 0.0, 0.0) for quantile in found])

    def spare(side: int) -> np.ndarray:
        bound = np.interp(size, centres, reach(side, np.full(len(centres), tail)))
        if side == 0:
            bound = (seen.estimate - interval.rounded(seen.estimate - scale * bound, seen.estimate)) / scale
        missed = outward[side] > bound + 1e-9
        return np.array([max(tail - (missed[rows].sum() + 1) / rows.sum(), 0) for rows in stretches])

    return replace(
        interval, centres=centres, quantiles=np.array([-reach(0, tail + spare(1)), reach(1, tail + spare(0))])
    )
