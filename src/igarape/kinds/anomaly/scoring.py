"""How well scores rank the labelled anomalies, and how sure that is."""

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

Z_95 = 1.959964


def label_metrics(scores: np.ndarray, flagged: np.ndarray, odd: np.ndarray) -> dict[str, float]:
    """Return nothing unless the rows hold both anomalies and normal rows."""
    if odd.all() or not odd.any():
        return {}
    return {
        "roc_auc": float(roc_auc_score(odd, scores)),
        "average_precision": float(average_precision_score(odd, scores)),
        **_flag_metrics(float((flagged & odd).sum()), flagged, odd),
    }


def chance_metrics(flagged: np.ndarray, odd: np.ndarray) -> dict[str, float]:
    """Return what ranking at random, and flagging as many rows, is expected to give."""
    hits = float(flagged.sum() * odd.mean())
    return {"roc_auc": 0.5, "average_precision": float(odd.mean()), **_flag_metrics(hits, flagged, odd)}


def ranking_losses(scores: np.ndarray, odd: np.ndarray) -> np.ndarray:
    """Return a loss for each row whose mean is 1 - ROC AUC, and whose variance is that of DeLong's test.

    It starts from the share of the other class that the row is ranked on the wrong side of.
    """
    misplaced = np.empty(len(scores))
    misplaced[odd] = 1 - _share_below(scores[odd], scores[~odd])
    misplaced[~odd] = _share_below(scores[~odd], scores[odd])
    mean = misplaced[odd].mean()
    return mean + (misplaced - mean) / np.where(odd, odd.mean(), 1 - odd.mean())


def auc_interval(scores: np.ndarray, odd: np.ndarray, blocks: np.ndarray | None) -> tuple[float, float]:
    """Return a 95% interval, summing within `blocks` where rows depend on each other.

    A few anomalies that all rank first have no variance, so the standard error is never less than the change from
    ranking one of them at random.
    """
    losses = ranking_losses(scores, odd)
    auc, residuals = 1 - losses.mean(), losses - losses.mean()
    sums = residuals if blocks is None else np.bincount(blocks, residuals)
    error = max(np.sqrt(sums @ sums) / len(losses), 0.5 / min(odd.sum(), (~odd).sum()))
    return float(max(auc - Z_95 * error, 0)), float(min(auc + Z_95 * error, 1))


def _share_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    ranked = np.sort(others)
    return (np.searchsorted(ranked, scores, "left") + np.searchsorted(ranked, scores, "right")) / (2 * len(ranked))


def _flag_metrics(hits: float, flagged: np.ndarray, odd: np.ndarray) -> dict[str, float]:
    flags, anomalies = int(flagged.sum()), int(odd.sum())
    return {"precision": hits / max(flags, 1), "recall": hits / anomalies, "f1": 2 * hits / (flags + anomalies)}
