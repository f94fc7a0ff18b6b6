"""Tuning the score from which a class is predicted, on estimates that validation has already made."""

import numpy as np
from sklearn.metrics import confusion_matrix_at_thresholds


def best_threshold(
    real: np.ndarray, score: np.ndarray, goal: str, weights: np.ndarray | None = None, *, floor: float
) -> tuple[float, float]:
    """Return the cut, midway between two scores, that does best by `f1`, `accuracy` or `balanced`, and its merit.

    `floor` lies under every score. Of equally good cuts, the lowest wins.

    >>> best_threshold(np.array([False, False, True]), np.array([0.1, 0.2, 0.6]), "f1", floor=0)
    (0.4, 1.0)
    """
    _, alarms, _, hits, cuts = (
        each[::-1] for each in confusion_matrix_at_thresholds(real, score, sample_weight=weights)
    )
    merit = {
        "f1": 2 * hits / (hits + alarms + hits[0]),
        "accuracy": hits - alarms,
        "balanced": hits / hits[0] - alarms / alarms[0],
    }[goal]
    return float((np.append(floor, cuts[:-1]) + cuts)[merit.argmax()] / 2), float(merit.max())
