"""Bootstrap intervals for scores."""

import numpy as np
from scipy.special import ndtri, stdtrit

from igarape.supervised.metrics import BY_CLASS, LOWER_IS_BETTER, Tally, scores, sign

RESAMPLES, MOST_UNITS, FEWEST_UNITS = 1000, 1000, 4
RANGES = {"gain": (-np.inf, np.inf), "r2": (-np.inf, 1), **dict.fromkeys(LOWER_IS_BETTER, (0, np.inf))}
"""The values that a metric can take, where it is not a share."""


def units_of(count: int, dependence: np.ndarray | None, seed: int) -> np.ndarray:
    """Return the unit in which each row is resampled.

    Many independent units are dealt at random into fewer. These are still independent and still hold every row, so the
    intervals are those of the whole test set.
    """
    units = np.arange(count) if dependence is None else np.unique(dependence, return_inverse=True)[1]
    different = int(units.max()) + 1
    return (np.random.default_rng(seed).permutation(different) % MOST_UNITS)[units]


def intervals(model: Tally, baseline: Tally, metric: str, seed: int) -> dict[str, tuple[float, float]]:
    """Return 95% intervals for the model's metrics and, from the same resamples, for its gain in one of them."""
    units = len(model["rows"])
    if units < FEWEST_UNITS:
        return {}
    drawn = np.random.default_rng(seed).integers(units, size=(RESAMPLES, units)) + units * np.arange(RESAMPLES)[:, None]
    times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)
    ours, naive = (scores({name: times @ values for name, values in sums.items()}) for sums in (model, baseline))
    ours["gain"] = sign(metric) * (ours[metric] - naive[metric])
    bounds = {}
    for name, values in ours.items():
        defined, evidence = values[np.isfinite(values)], _evidence(model, metric if name == "gain" else name)
        if len(defined) >= RESAMPLES / 2 and evidence >= FEWEST_UNITS:
            low, high = _percentiles(defined, evidence).clip(*RANGES.get(name, (0, 1)))
            bounds[name] = (float(low), float(high))
    return bounds | _flawless(bounds, model) if "real" in model else bounds


def _evidence(sums: Tally, metric: str) -> int:
    """Count the units that a metric rests on. Of two classes, most metrics rest on those that have the rarer."""
    if metric not in BY_CLASS or sums["real"].shape[1] > 1:
        return len(sums["rows"])
    real = sums["real"][:, 0]
    having, lacking = np.count_nonzero(real), np.count_nonzero(sums["rows"] - real)
    return int({"specificity": lacking, "roc_auc": min(having, lacking)}.get(metric, having))


def _percentiles(values: np.ndarray, units: int) -> np.ndarray:
    """Resamples of few units vary too little, so their range is widened as Student's t widens a normal interval."""
    low, middle, high = np.quantile(values, [0.025, 0.5, 0.975])
    widening = np.sqrt(units / (units - 1)) * stdtrit(units - 1, 0.975) / ndtri(0.975)
    return middle + widening * (np.array([low, high]) - middle)


def _flawless(bounds: dict[str, tuple[float, float]], sums: Tally) -> dict[str, tuple[float, float]]:
    """Resampling rows with no mistake never finds one, so give the exact binomial bound for so many right answers."""
    rows, real = sums["rows"].sum(), sums["real"].sum(axis=0)
    fewest, others = real[real > 0].min(initial=rows), rows - real.max()
    counts = {"accuracy": rows, "specificity": others, "roc_auc": min(fewest, others)}
    counts |= dict.fromkeys(("precision", "recall", "f1"), fewest)
    return {
        name: (float(0.025 ** (1 / count)), 1.0)
        for name, count in counts.items()
        if name in bounds and bounds[name][0] > 1 - 1e-12
    }
