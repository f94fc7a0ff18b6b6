"""95% confidence intervals for any score, by the block bootstrap."""

from typing import TypeVar

import numpy as np
from scipy.special import ndtri, stdtrit

from igarape.ml.metrics import Metric
from igarape.ml.outcomes import Classes, Outcomes

T = TypeVar("T", bound=Outcomes)
RESAMPLES, MOST_UNITS, FEWEST_UNITS = 1000, 1000, 4
Interval = tuple[float, float]


def resampled(outcomes: T, seed: int) -> T:
    """Return a view whose sums are those of `RESAMPLES` resamples. Equal blocks and seeds draw alike, and so pair.

    Many independent blocks are dealt at random into `MOST_UNITS`, which are still independent and hold every row.
    """
    blocks = np.arange(len(outcomes)) if outcomes.blocks is None else np.unique(outcomes.blocks, return_inverse=True)[1]
    count = min(int(blocks.max()) + 1, MOST_UNITS)
    units = (np.random.default_rng(seed).permutation(blocks.max() + 1) % MOST_UNITS)[blocks]
    drawn = np.random.default_rng(seed).integers(count, size=(RESAMPLES, count)) + count * np.arange(RESAMPLES)[:, None]
    return outcomes.grouped(units, np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float))


def percentile_interval(values: np.ndarray, units: int) -> Interval:
    """Return the middle 95% of resampled values, widened for few `units` as Student's t widens a normal interval."""
    low, middle, high = np.quantile(values, [0.025, 0.5, 0.975])
    widening = np.sqrt(units / (units - 1)) * stdtrit(units - 1, 0.975) / ndtri(0.975)
    return float(middle + widening * (low - middle)), float(middle + widening * (high - middle))


def confidence_interval(view: Outcomes, metric: Metric, baseline: Outcomes | None = None) -> Interval | None:
    """Return the interval of a metric or, with a `baseline`, of the gain over it. `view` comes from `resampled`.

    It is `None` where too few independent units bear on the metric.
    """
    assert view.units is not None
    values, behind = view.measure(metric), view.rows_behind(metric)
    if baseline is not None:
        values = metric.sign * (values - baseline.grouped(view.units, view.draws).measure(metric))
    values, macro = values[np.isfinite(values)], isinstance(view, Classes) and view.positive is None
    units = view.units.max() + 1 if macro else min(np.count_nonzero(np.bincount(view.units, rows)) for rows in behind)
    if metric.rests_on is None or units < FEWEST_UNITS or len(values) < RESAMPLES / 2:
        return None
    low, high = np.clip(
        percentile_interval(values, int(units)), *(metric.bounds if baseline is None else (None, np.inf))
    )
    if baseline is None and isinstance(view, Classes) and metric.higher_is_better and low > 1 - 1e-12:
        # Resampling rows with no mistake never finds one: this is the exact binomial bound for so many right answers.
        low = 0.025 ** (1 / min(rows.sum() for rows in behind))
    return float(low), float(high)
