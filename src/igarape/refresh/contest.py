"""Judging a challenger against the champion."""

import numpy as np
from scipy.special import stdtrit

from igarape.kinds.contract import Losses
from igarape.refresh.values import Comparison, Decision, Verdict
from igarape.text import text

FEWEST_ROWS = 30
SHARE_OF_GAIN_AT_RISK = 0.1
ROUNDING = 1e-9
"""Differences under this share of the baseline's loss are noise of the arithmetic, however steady."""


def compare(champion: Losses, challenger: Losses, blocks: np.ndarray | None) -> Comparison:
    """Compare losses on the same rows or episodes. Those that share a number in `blocks` count as one."""
    differences = challenger.model - champion.model
    scored = np.isfinite(differences) & np.isfinite(champion.baseline)
    differences, rows = differences[scored], int(scored.sum())
    pieces = np.arange(rows) if blocks is None else np.unique(blocks[scored], return_inverse=True)[1]
    if rows < FEWEST_ROWS:
        said = text(
            "No comparison was possible: it takes {fewest} cases that neither model trained on, not {rows}.",
            fewest=FEWEST_ROWS,
            rows=rows,
        )
        return Comparison("undecided", rows, said)
    if not pieces.any():
        said = text("No comparison was possible: the cases that neither model trained on all belong together.")
        return Comparison("undecided", rows, said)

    differences[np.abs(differences) < ROUNDING * np.abs(champion.baseline[scored]).mean()] = 0
    mean, margin = float(differences.mean()), _margin(differences, pieces)
    verdict: Verdict = "better" if mean + margin < 0 else "worse" if mean - margin > 0 else "undecided"
    words = {
        "better": text("better than the champion"),
        "worse": text("worse than the champion"),
        "undecided": text("neither clearly better nor clearly worse than the champion"),
    }
    said = text(
        "On {rows} cases that neither trained on, the new model is {verdict}: its mean loss, where lower is better, "
        "differs by {mean:+.3g} (95% interval {low:+.3g} to {high:+.3g}).",
        rows=rows,
        verdict=words[verdict],
        mean=mean,
        low=mean - margin,
        high=mean + margin,
    )
    gain = float((champion.baseline - champion.model)[scored].mean())
    return Comparison(verdict, rows, said, mean, (mean - margin, mean + margin), gain)


def decide(
    comparison: Comparison | None,
    *,
    edited: bool,
    experiment: bool,
    promote: bool,
    beats_baseline: bool,
    champion_beat_baseline: bool = True,
) -> Decision:
    """Say whether a new model replaces an existing champion. An `experiment` is a run with `--set`."""
    if promote:
        return Decision(True, text("The new model takes over, as --promote asks."))
    if experiment:
        return Decision(False, text("The champion stays: a run with --set replaces it only with --promote."))
    if edited:
        return Decision(True, text("The new model takes over, because the study was edited."))
    if comparison is None or comparison.interval is None:
        if beats_baseline:
            return Decision(True, text("With no comparison, the newer model takes over: it beats its baseline."))
        if not champion_beat_baseline:
            return Decision(True, text("Neither model beats its baseline, so the newer one takes over."))
        return Decision(False, text("The champion stays: the new model does not beat its baseline."))
    if comparison.verdict == "better":
        return Decision(True, text("The new model takes over, because it is better."))
    if comparison.verdict == "worse":
        return Decision(False, text("The champion stays, because the new model is worse."))
    if comparison.interval[1] <= SHARE_OF_GAIN_AT_RISK * max(comparison.champion_gain or 0, 0):
        return Decision(
            True, text("The new model takes over: at worst, it loses a tenth of the champion's gain over the baseline.")
        )
    return Decision(
        False, text("The champion stays: the new model could lose more than a tenth of its gain over the baseline.")
    )


def _margin(differences: np.ndarray, pieces: np.ndarray) -> float:
    """Return half the 95% interval of the mean: Student's t, with a cluster-robust standard error."""
    residuals = np.bincount(pieces, differences - differences.mean())
    count = len(residuals)
    error = np.sqrt((residuals**2).sum() * count / (count - 1)) / len(differences)
    return float(stdtrit(count - 1, 0.975) * error)
