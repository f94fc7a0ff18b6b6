"""Judging a challenger against the champion."""

import numpy as np

from igarape.core.contract import Losses
from igarape.core.text import text
from igarape.lifecycle.refresh.evidence import FEWEST_ROWS
from igarape.lifecycle.refresh.gate import CONFIRMATIONS, Examination
from igarape.lifecycle.refresh.signs import HARM
from igarape.lifecycle.refresh.values import Comparison, Decision, Probation, Verdict
from igarape.ml.intervals import MOST_UNITS, percentile_interval, resampled
from igarape.ml.outcomes import Outcomes

TIE = 0.05
"""Mean losses that differ by less than this share are the same for any purpose, however sure the difference."""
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
    view = resampled(Outcomes(blocks=pieces), 0)
    mean, interval = (
        float(differences.mean()),
        percentile_interval(view.mean(differences), min(pieces.max() + 1, MOST_UNITS)),
    )
    verdict: Verdict = "better" if interval[1] < 0 else "worse" if interval[0] > 0 else "undecided"
    theirs = float(champion.model[scored].mean())
    share = mean / abs(theirs) if theirs else float(np.sign(mean)) * np.inf if mean else 0.0
    words = {
        "better": text("better than the champion"),
        "worse": text("worse than the champion"),
        "undecided": text("neither clearly better nor clearly worse than the champion"),
    }
    trivial = abs(share) <= TIE and verdict != "undecided"
    bounds = (theirs + np.array([mean, *interval])).clip(0 if champion.squared else -np.inf)
    ours, low, high = map(champion.shown, bounds)
    said = text(
        "On {rows} cases that neither trained on, the new model is {verdict}: its {measure} is {ours} (95% interval "
        "{low} to {high}), against {theirs}.",
        rows=rows,
        verdict=text("practically the same as the champion") if trivial else words[verdict],
        measure=champion.name,
        ours=ours,
        low=low,
        high=high,
        theirs=champion.shown(theirs),
    )
    return Comparison("undecided" if trivial else verdict, rows, said, mean, interval, share)


def decide(
    examination: Examination,
    comparison: Comparison | None,
    *,
    edited: bool = False,
    experiment: bool = False,
    promote: bool = False,
    lost_to_baseline: bool = False,
    chosen: bool = False,
) -> Decision:
    """Say whether a new model replaces an existing champion. The first rule that applies decides.

    An `experiment` is a run with `--set`. With `lost_to_baseline`, the new model fails to beat its baseline, where the
    champion beat its own. With `chosen`, a person picked the champion after a run of this study on this data.
    """
    if promote:
        return Decision(True, text("The new model takes over, as --promote asks."))
    if examination.held:
        return Decision(False, text("The champion stays, because the refresh looks broken."))
    if experiment:
        return Decision(False, text("The champion stays: a run with --set replaces it only with --promote."))
    if chosen:
        return Decision(False, text("The champion stays: you chose it, and the data and study are unchanged."))
    if examination.release:
        return Decision(True, examination.release)
    if edited:
        return Decision(True, text("The new model takes over, because the study was edited."))
    return _on_merit(comparison, examination.probation, lost_to_baseline)


def _on_merit(comparison: Comparison | None, later: Probation, lost_to_baseline: bool) -> Decision:
    proven = Decision(True, text("The new model takes over: later rows show that the champion is no better."))
    tested = later.rows >= FEWEST_ROWS or later.refreshes >= CONFIRMATIONS
    if lost_to_baseline:
        # Where the champion now loses to the baseline too, it has no claim left.
        useful = later.challenger < later.baseline or later.champion >= later.baseline
        if tested and useful and later.challenger <= (1 + TIE) * later.champion:
            return proven
        return Decision(False, text("The champion stays: the new model does not beat its baseline."))
    if comparison is None or comparison.interval is None:
        return Decision(True, text("With no comparison to tell them apart, the newer model takes over."))
    if comparison.verdict == "better":
        return Decision(True, text("The new model takes over, because it is better."))
    if comparison.verdict == "undecided" and comparison.share <= HARM:
        return Decision(True, text("It is a tie, so the newer model takes over."))
    if tested and later.challenger <= (1 + TIE) * later.champion and comparison.share <= 2 * HARM:
        return proven
    return Decision(False, text("The champion stays, because the new model is worse."))
