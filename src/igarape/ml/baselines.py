"""The one rule for whether a model of any kind beats its baseline, and the sentences that say so.

A model beats its strongest baseline if it scores better by more than the baseline's `margin`. On held-out cases, it
does so clearly only if the 95% interval of the gain lies above zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from igarape.core.contract import BaselineScores, Evaluation
from igarape.core.findings import Finding
from igarape.core.text import Label, Text, text
from igarape.ml.intervals import Interval, confidence_interval, resampled
from igarape.ml.metrics import Metric, metrics_of
from igarape.ml.outcomes import Outcomes, scores
from igarape.ml.written_scores import ROUNDING, written_score


@dataclass(frozen=True)
class Baseline:
    """A naive rule's outcomes, on the same cases and in the same order as the model's."""

    name: Label
    outcomes: Sequence[Outcomes]
    margin: float = 0.0
    """For a simulated baseline: how much better than its score the simulation may do by chance."""


def against_baselines(
    kind: str,
    outcomes: Sequence[Outcomes],
    baselines: Sequence[Baseline],
    headlines: Sequence[str],
    *,
    seed: int,
    held_out: bool,
    target: str | None = None,
) -> tuple[Evaluation, Baseline]:
    """Return the scores, their intervals and the verdict, which is the answer so far; and the strongest baseline.

    The headline is the first of `headlines` that both the model and a baseline have a score for.
    """
    known, metrics = metrics_of(kind), scores(kind, *outcomes)
    scored = [(baseline, scores(kind, *baseline.outcomes)) for baseline in baselines]
    shared = {name for _, theirs in scored for name in theirs if name in metrics}
    headline = known[next(name for name in headlines if name in shared)]
    judge = known[headline.judged_by] if headline.judged_by in shared else headline
    scored.sort(key=lambda pair: -judge.sign * pair[1].get(judge.name, -judge.sign * float("inf")))
    strongest, theirs = scored[0]
    intervals: dict[str, Interval] = {}
    for ours, naive in zip(outcomes, strongest.outcomes, strict=False):
        if held_out and len(ours):
            view = resampled(ours, seed)
            found = {name: confidence_interval(view, known[name]) for name in metrics}
            found["gain"] = confidence_interval(view, judge, naive)
            intervals |= {name: interval for name, interval in found.items() if interval}
    gain = judge.sign * (metrics[judge.name] - theirs[judge.name])
    beats = judge.higher_is_better is None or gain > max(strongest.margin, ROUNDING * abs(metrics[judge.name]))
    listed = [BaselineScores(baseline.name, each) for baseline, each in scored]
    evaluation = Evaluation([], headline.name, metrics, listed, bool(beats), intervals)
    if judge.higher_is_better is None:
        return evaluation, strongest
    verdict, findings = _verdict(evaluation, judge, held_out, target)
    answer = [verdict, *_uncertainty(evaluation, headline, target)]
    return replace(evaluation, answer=answer, statistics=answer[len(findings) :], findings=findings), strongest


def _verdict(scored: Evaluation, metric: Metric, held_out: bool, target: str | None) -> tuple[Text, list[Finding]]:
    ours, theirs = scored.metrics[metric.name], scored.baselines[0].metrics[metric.name]
    pair = [shown_score(scored, metric, target, score) for score in (ours, theirs)]
    if scored.beats_baseline and pair[0].say() == pair[1].say():  # A small gain, measured on the same rows.
        pair = [written_score(score, metric, target, (0, abs(ours - theirs) * 6)) for score in (ours, theirs)]
    facts = {
        "task": text(" at predicting {target}", target=target) if target else "",
        "baseline": scored.baselines[0].name,
        "metric": metric.label,
        "ours": pair[0],
        "theirs": pair[1],
    }
    if not scored.beats_baseline:
        said = text(
            "The model does not beat the baseline ({baseline}){task}: {metric} is {ours} against {theirs}.", **facts
        )
        return said, [Finding("no-better-than-baseline", said, "alert")]
    # With too few cases for an interval, chance is not ruled out either.
    if held_out and scored.intervals.get("gain", (0, 0))[0] <= 0:
        said = text(
            "The model is not clearly better than the baseline ({baseline}){task}: {metric} is {ours} against "
            "{theirs}, on too little evidence to rule out chance.",
            **facts,
        )
        return said, [Finding("gain-uncertain", said, "warning")]
    return text("The model beats the baseline ({baseline}): {metric} is {ours} against {theirs}.", **facts), []


def _uncertainty(scored: Evaluation, metric: Metric, target: str | None) -> list[Text]:
    low, high = (shown_score(scored, metric, target, end) for end in scored.intervals.get(metric.name, (0, 0)))
    said = text(
        "{metric} lies between {low} and {high}, allowing for the luck of which rows were tested (95% interval).",
        metric=metric.label,
        low=low,
        high=high,
    )
    return [said] if low.say() != high.say() else []


def shown_score(scored: Evaluation, metric: Metric, target: str | None, score: float | None = None) -> Text:
    """Return the model's score, or another of this metric, with its unit and the digits that its interval supports."""
    score = scored.metrics[metric.name] if score is None else score
    return written_score(score, metric, target, scored.intervals.get(metric.name))
