"""Metrics from sums over units of rows, so that a thousand resamples of the units cost one matrix product.

They equal scikit-learn's. With more than two classes, precision, recall, specificity, F1 and ROC AUC are plain means
over the classes.
"""

import numpy as np

from igarape.supervised.target import Target

Tally = dict[str, np.ndarray]
"""Sums, with a row per unit."""
LOWER_IS_BETTER = {"rmse", "mse", "mae", "log_loss", "brier"}
BY_THRESHOLD = {"precision", "recall", "specificity", "f1"}
"""Blind guessing does well by any one of these, if it names a class often enough or seldom enough."""
BY_CLASS = {*BY_THRESHOLD, "roc_auc"}
EPSILON = float(np.finfo(np.float64).eps)


def sign(metric: str) -> int:
    """Return the factor that makes more of a metric better."""
    return -1 if metric in LOWER_IS_BETTER else 1


def measure(target: Target, actual: np.ndarray, estimate: np.ndarray) -> dict[str, float]:
    """Return the metrics that these rows define."""
    return totals(tally(target, actual, estimate, np.zeros(len(actual), int))) if len(actual) else {}


def totals(sums: Tally) -> dict[str, float]:
    values = scores({name: per_unit.sum(axis=0, keepdims=True) for name, per_unit in sums.items()})
    return {name: float(value[0]) for name, value in values.items() if np.isfinite(value[0])}


def tally(target: Target, actual: np.ndarray, estimate: np.ndarray, units: np.ndarray) -> Tally:
    """`units` numbers each row's unit from 0."""
    if target.labels:
        return _tally_classes(target, actual, estimate, units)
    errors, offsets = estimate - actual, actual - np.median(actual[:1001])
    per_row = {"rows": None, "squared": errors**2, "absolute": np.abs(errors), "offset": offsets, "spread": offsets**2}
    return {name: np.bincount(units, values) for name, values in per_row.items()}


def scores(sums: Tally) -> dict[str, np.ndarray]:
    """Return each metric for each row of the sums; NaN where it is not defined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return _of_numbers(sums) if "squared" in sums else _of_classes(sums)


def _of_numbers(sums: Tally) -> dict[str, np.ndarray]:
    rows = sums["rows"]
    mse, spread = sums["squared"] / rows, sums["spread"] - sums["offset"] ** 2 / rows
    r2 = np.where(spread > 1e-12 * sums["spread"], 1 - sums["squared"] / spread, np.nan)
    return {"r2": r2, "rmse": np.sqrt(mse), "mse": mse, "mae": sums["absolute"] / rows}


def _tally_classes(target: Target, actual: np.ndarray, probabilities: np.ndarray, units: np.ndarray) -> Tally:
    known, predicted = len(target.labels), target.decide(probabilities)
    given = np.where(actual < known, probabilities[np.arange(len(actual)), actual.clip(max=known - 1)], 0)
    per_row = {
        "rows": None,
        "right": actual == predicted,
        "log_loss": -np.log(given.clip(EPSILON, 1 - EPSILON)),
        "brier": target.losses(actual, probabilities),
    }
    sums = {name: np.bincount(units, values) for name, values in per_row.items()}
    per_class = []
    for code in range(known + 1) if target.positive is None else [target.positive]:
        real, said = actual == code, predicted == code
        placed = _placements(real, probabilities[:, code] if code < known else np.zeros(len(real)))
        per_class.append([np.bincount(units, row) for row in (real, said, real & said, placed * real, placed * ~real)])
    names = ("real", "said", "hits", "placed", "others_placed")
    sums |= dict(zip(names, np.transpose(per_class, (1, 2, 0)), strict=True))
    # Centred, these add up to zero over all the units, and to their departure from the mean over a resample.
    others = sums["rows"][:, None] - sums["real"]
    sums["others_placed"] -= others * sums["others_placed"].sum(axis=0) / others.sum(axis=0).clip(min=1)
    return sums


def _placements(real: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Return the share of the other side's rows that each row is rightly ranked against (DeLong's placements).

    Their mean over either side is the ROC AUC, and the two means' departures add up to that of a resample.
    """
    _, rank = np.unique(score, return_inverse=True)
    positives, negatives = np.bincount(rank, real), np.bincount(rank, ~real)
    below = (negatives.cumsum() - negatives / 2) / max(1, negatives.sum())
    above = 1 - (positives.cumsum() - positives / 2) / max(1, positives.sum())
    return np.where(real, below[rank], above[rank])


def _of_classes(sums: Tally) -> dict[str, np.ndarray]:
    rows, real, said, hits = sums["rows"], sums["real"], sums["said"], sums["hits"]
    others, met = rows[:, None] - real, real + said > 0
    several = real.shape[1] > 1
    auc = sums["placed"] / real + sums["others_placed"] / others
    return {
        "accuracy": sums["right"] / rows,
        "precision": _mean(hits / said.clip(min=1), met),
        "recall": _mean(hits / real.clip(min=1), met if several else real > 0),
        "specificity": _mean(1 - (said - hits) / others, (others > 0) & (met | (not several))),
        "f1": _mean(2 * hits / (real + said), met),
        "roc_auc": _mean(auc.clip(0, 1), (real > 0) & (others > 0)),
        "log_loss": sums["log_loss"] / rows,
        "brier": sums["brier"] / rows,
    }


def _mean(per_class: np.ndarray, defined: np.ndarray) -> np.ndarray:
    return np.where(defined, per_class, 0).sum(axis=1) / defined.sum(axis=1)
