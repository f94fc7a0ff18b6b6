"""How well anomaly scores rank the labelled anomalies."""

import numpy as np
from sklearn.metrics import average_precision_score

from igarape.ml.outcomes import Classes, Outcomes


def labelled(score: np.ndarray, flagged: np.ndarray, odd: np.ndarray | None, **options: np.ndarray | None) -> Outcomes:
    """Only the flags are counted unless the labels, `odd`, hold both anomalies and normal rows."""
    given = {"anomalies": int(flagged.sum())}
    if odd is None or odd.all() or not odd.any():
        return Outcomes(given=given)
    given["average_precision"] = average_precision_score(odd, score, sample_weight=options.get("weights"))
    return Classes(odd.astype(int), np.column_stack([-score, score]), flagged.astype(int), 1, given=given, **options)


def by_chance(flagged: np.ndarray, odd: np.ndarray) -> Outcomes:
    """Return what ranking at random, and flagging as many rows, is expected to give."""
    precision, recall = odd.mean() * flagged.any(), flagged.mean()
    f1 = 2 * recall * odd.mean() / (recall + odd.mean())
    return Outcomes(
        given={"roc_auc": 0.5, "average_precision": odd.mean(), "precision": precision, "recall": recall, "f1": f1}
    )


def ranking_losses(ranking: Classes) -> np.ndarray:
    """Return a loss for each row whose mean is 1 - ROC AUC, and whose variance is that of DeLong's test."""
    odd, misplaced = ranking.sides[1], 1 - ranking.placements[1]
    return misplaced[odd].mean() + (misplaced - misplaced[odd].mean()) / np.where(odd, odd.mean(), 1 - odd.mean())
