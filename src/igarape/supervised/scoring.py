"""Scoring the test rows once, beside the baselines, and saying whether the model beats them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from igarape.charts.chart import Chart
from igarape.findings import Finding, warning
from igarape.kinds import kinds
from igarape.kinds.contract import Baseline, Evaluation, Table
from igarape.splitting.folds import dependence
from igarape.supervised.metrics import sign, tally, totals
from igarape.supervised.predictor import SupervisedPredictor
from igarape.supervised.settings import SupervisedStudy
from igarape.supervised.uncertainty import intervals, units_of
from igarape.text import Text, text

FEW_TEST_ROWS = 20
ROUNDING = 1e-12


@dataclass(frozen=True)
class Scored:
    """The test rows with their outcomes and estimates. `naive` is the strongest baseline's."""

    predictor: SupervisedPredictor
    rows: pd.DataFrame
    actual: np.ndarray
    estimate: np.ndarray
    naive: np.ndarray
    evaluation: Evaluation

    def told(
        self, result: list[Text], charts: list[Chart], findings: list[Finding], tables: Sequence[Table] = ()
    ) -> Evaluation:
        """Return the evaluation with more charts, tables and findings, and with the kind's account of the `result`.

        That comes first, unless the model does not clearly beat its baseline.
        """
        plain = self.evaluation
        doubtful = not plain.beats_baseline or plain.intervals.get("gain", (1, 1))[0] <= 0
        answer = [plain.answer[0], *result, *plain.answer[1:]] if doubtful else [*result, *plain.answer]
        return replace(plain, answer=answer, charts=charts, tables=list(tables), findings=[*plain.findings, *findings])


def score_rows(
    study: SupervisedStudy, predictor: SupervisedPredictor, rows: pd.DataFrame, headlines: list[str]
) -> Scored:
    target = predictor.target
    actual, estimate = target.actual(rows), predictor.blend.estimate(rows)
    units = units_of(len(rows), dependence(rows, study), study.seed)
    sums = tally(target, actual, estimate, units)
    metrics = totals(sums)
    naive_sums = [tally(target, actual, each.estimate(rows, target), units) for each in predictor.baselines]
    naive_metrics = [totals(each) for each in naive_sums]
    headline = next(name for name in headlines if all(name in each for each in (metrics, *naive_metrics)))
    order = sorted(range(len(naive_sums)), key=lambda position: -sign(headline) * naive_metrics[position][headline])
    baselines = [Baseline(predictor.baselines[position].name(target), naive_metrics[position]) for position in order]
    bounds = intervals(sums, naive_sums[order[0]], headline, study.seed)
    gain = sign(headline) * (metrics[headline] - baselines[0].metrics[headline])
    plain = Evaluation(
        answer=[],
        headline=headline,
        metrics=metrics,
        baselines=baselines,
        beats_baseline=gain > ROUNDING * abs(metrics[headline]),
        intervals={name: pair for name, pair in bounds.items() if name in (*metrics, "gain")},
    )
    verdict, findings = _verdict(study, plain)
    evaluation = replace(
        plain, answer=[verdict, *_caveats(study, plain)], findings=[*findings, *_gaps(study, plain, len(rows))]
    )
    return Scored(predictor, rows, actual, estimate, predictor.baselines[order[0]].estimate(rows, target), evaluation)


def _verdict(study: SupervisedStudy, plain: Evaluation) -> tuple[Text, list[Finding]]:
    headline, baseline = plain.headline, plain.baselines[0]
    facts = {
        "baseline": baseline.name,
        "metric": kinds()[study.own_kind].metrics[headline].label,
        "ours": _rounded(plain.metrics[headline]),
        "theirs": _rounded(baseline.metrics[headline]),
    }
    if not plain.beats_baseline:
        said = text("The model does not beat the baseline, {baseline}: {metric} is {ours} against {theirs}.", **facts)
        return said, [Finding("no-better-than-baseline", said, "alert")]
    if "gain" in plain.intervals and plain.intervals["gain"][0] <= 0:
        said = text(
            "The model is not clearly better than the baseline, {baseline}: {metric} is {ours} against {theirs}, a "
            "gap that chance could explain.",
            **facts,
        )
        return said, [Finding("gain-uncertain", said, "warning")]
    return text("The model beats the baseline, {baseline}: {metric} is {ours} against {theirs}.", **facts), []


def _caveats(study: SupervisedStudy, plain: Evaluation) -> list[Text]:
    if study.split_method == "none":
        return [text("These are training scores: no rows were held out, so expect worse on new ones.")]
    if plain.headline not in plain.intervals:
        return []
    low, high = map(_rounded, plain.intervals[plain.headline])
    label = kinds()[study.own_kind].metrics[plain.headline].label
    return [
        text(
            "{metric} lies between {low} and {high}, allowing for chance in which rows were tested (95% interval).",
            metric=label,
            low=low,
            high=high,
        )
    ]


def _gaps(study: SupervisedStudy, plain: Evaluation, rows: int) -> list[Finding]:
    findings = []
    if rows < FEW_TEST_ROWS and study.split_method != "none":
        findings.append(warning("few-test-rows", "The scores rest on only {n:test row|test rows}.", n=rows))
    elif not plain.intervals and study.split_method != "none":
        findings.append(
            warning("no-interval", "The test rows come from too few groups to say how sure the scores are.")
        )
    known = kinds()[study.own_kind].metrics
    if missing := [metric.label for name, metric in known.items() if name not in plain.metrics]:
        findings.append(
            warning(
                "metric-undefined",
                "{target} varies too little in the test rows to compute: {metrics}.",
                target=study.target,
                metrics=missing,
            )
        )
    return findings


def _rounded(score: float) -> float:
    """Show a score such as R² to four decimals. An error in the target's units may need more."""
    return round(score, 4) + 0.0 if abs(score) >= 0.01 or abs(score) < ROUNDING else float(f"{score:.2g}")
