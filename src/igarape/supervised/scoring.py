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
from igarape.supervised.metrics import BY_THRESHOLD, sign, tally, totals
from igarape.supervised.predictor import SupervisedPredictor
from igarape.supervised.settings import SupervisedStudy
from igarape.supervised.uncertainty import intervals, units_of
from igarape.text import Text, text

FEW_TEST_ROWS, FEW_FEATURES = 20, 4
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

        The answer opens with what was predicted. Only a model that does not clearly beat its baseline says that first.
        """
        plain, (verdict, *caveats) = self.evaluation, self.evaluation.answer
        account = [_subject(self.predictor), *result]
        doubtful = any(finding.text == verdict for finding in plain.findings)
        answer = [verdict, *account, *caveats] if doubtful else [*account, verdict, *caveats]
        return replace(plain, answer=answer, charts=charts, tables=list(tables), findings=[*plain.findings, *findings])


def score_rows(
    study: SupervisedStudy,
    predictor: SupervisedPredictor,
    before: pd.DataFrame,
    rows: pd.DataFrame,
    headlines: list[str],
) -> Scored:
    target = predictor.target
    actual, estimate = target.actual(rows), predictor.blend.estimate(rows)
    units = units_of(len(rows), dependence(rows, study), study.seed)
    sums = tally(target, actual, estimate, units)
    metrics = totals(sums)
    # The model's threshold would have a baseline answer the unlikelier class, and so be easier to beat.
    likeliest = replace(target, threshold=None)
    guesses = [each.estimate(rows, target, before) for each in predictor.baselines]
    naive_sums = [tally(likeliest, actual, guess, units) for guess in guesses]
    naive_metrics = [totals(each) for each in naive_sums]
    defined = set(metrics).intersection(*naive_metrics)
    headline = next(name for name in headlines if name in defined)
    judge = "roc_auc" if headline in BY_THRESHOLD and "roc_auc" in defined else headline
    order = sorted(range(len(naive_sums)), key=lambda position: -sign(judge) * naive_metrics[position][judge])
    baselines = [Baseline(predictor.baselines[position].name(likeliest), naive_metrics[position]) for position in order]
    bounds = intervals(sums, naive_sums[order[0]], judge, study.seed)
    gain = sign(judge) * (metrics[judge] - baselines[0].metrics[judge])
    plain = Evaluation(
        answer=[],
        headline=headline,
        metrics=metrics,
        baselines=baselines,
        beats_baseline=gain > ROUNDING * abs(metrics[judge]),
        intervals={name: pair for name, pair in bounds.items() if name in (*metrics, "gain")},
    )
    verdict, findings = _verdict(study, plain, judge)
    in_groups = _in_groups(
        study, rows, target.losses(actual, estimate) - target.losses(actual, guesses[order[0]]), plain
    )
    answer = [verdict, *in_groups, *_caveats(study, plain)]
    evaluation = replace(plain, answer=answer, findings=[*findings, *_gaps(study, plain, len(rows))])
    return Scored(predictor, rows, actual, estimate, guesses[order[0]], evaluation)


def tested_rows(study: SupervisedStudy, count: int) -> Text:
    if study.split_method == "none":
        return text("the {n:row|rows} that it learnt from", n=count)
    return text("{n:row|rows} that it had not seen", n=count)


def _subject(predictor: SupervisedPredictor) -> Text:
    columns = predictor.encoder.columns
    features = columns if len(columns) <= FEW_FEATURES else text("{n} other columns", n=len(columns))
    return text("The model predicts {target} from {features}.", target=predictor.target.column, features=features)


def _verdict(study: SupervisedStudy, plain: Evaluation, metric: str) -> tuple[Text, list[Finding]]:
    baseline = plain.baselines[0]
    facts = {
        "target": study.target,
        "baseline": baseline.name,
        "metric": kinds()[study.own_kind].metrics[metric].label,
        "ours": _rounded(plain.metrics[metric]),
        "theirs": _rounded(baseline.metrics[metric]),
    }
    if not plain.beats_baseline:
        said = text(
            "The model does not beat the baseline ({baseline}) at predicting {target}: {metric} is {ours} against "
            "{theirs}.",
            **facts,
        )
        return said, [Finding("no-better-than-baseline", said, "alert")]
    # With too few rows for an interval, chance is not ruled out either.
    if study.split_method != "none" and plain.intervals.get("gain", (0, 0))[0] <= 0:
        said = text(
            "The model is not clearly better than the baseline ({baseline}) at predicting {target}: {metric} is "
            "{ours} against {theirs}, on too little evidence to rule out chance.",
            **facts,
        )
        return said, [Finding("gain-uncertain", said, "warning")]
    return text("The model beats the baseline ({baseline}): {metric} is {ours} against {theirs}.", **facts), []


def _in_groups(study: SupervisedStudy, rows: pd.DataFrame, excess: np.ndarray, plain: Evaluation) -> list[Text]:
    """Say in how many groups the model loses. `excess` is each row's loss less the strongest baseline's."""
    if not study.group or len(totals := pd.Series(excess).groupby(pd.factorize(rows[study.group])[0]).sum()) < 2:
        return []
    said = text(
        "By {group}, it loses to that baseline ({baseline}) in {lost} of {total}.",
        group=study.group,
        baseline=plain.baselines[0].name,
        lost=(totals > 0).sum(),
        total=len(totals),
    )
    return [said]


def _caveats(study: SupervisedStudy, plain: Evaluation) -> list[Text]:
    if study.split_method == "none":
        return [text("These are training scores: no rows were held out, so expect worse on new ones.")]
    if plain.headline not in plain.intervals:
        return []
    low, high = map(_rounded, plain.intervals[plain.headline])
    if low == high:
        return []
    label = kinds()[study.own_kind].metrics[plain.headline].label
    return [
        text(
            "{metric} lies between {low} and {high}, allowing for the luck of which rows were tested (95% interval).",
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
