"""Scoring the test rows once, beside the baselines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from igarape.core.contract import Evaluation
from igarape.core.findings import Finding, warning
from igarape.core.text import Text, text
from igarape.data.splitting.folds import dependence
from igarape.ml.baselines import Baseline, against_baselines
from igarape.ml.metrics import metrics_of
from igarape.ml.outcomes import Outcomes
from igarape.ml.supervised.names import all_of
from igarape.ml.supervised.predictor import SupervisedPredictor
from igarape.ml.supervised.settings import SupervisedStudy

FEW_TEST_ROWS, FEW_FEATURES = 20, 4
SLIGHT_BRIER = 0.005
"""A group in which both are right is not lost by being less sure by so little."""


@dataclass(frozen=True)
class Scored:
    """The test rows with their outcomes and estimates. `naive` is how the strongest baseline did."""

    predictor: SupervisedPredictor
    rows: pd.DataFrame
    actual: np.ndarray
    estimate: np.ndarray
    naive: Outcomes
    evaluation: Evaluation


def score_rows(
    study: SupervisedStudy,
    predictor: SupervisedPredictor,
    before: pd.DataFrame,
    rows: pd.DataFrame,
    headlines: list[str],
) -> Scored:
    """`before` holds the rows from before the test, on which some baselines look back."""
    target, held_out = predictor.target, study.split_method != "none"
    actual, estimate = target.actual(rows), predictor.blend.estimate(rows)
    ours = target.outcomes(actual, estimate, dependence(rows, study))
    # The model's threshold would have a baseline answer the unlikelier class, and so be easier to beat.
    likeliest = replace(target, threshold=None)
    guesses = [likeliest.outcomes(actual, each.estimate(rows, target, before)) for each in predictor.baselines]
    baselines = [
        Baseline(rule.name(likeliest), [guess]) for rule, guess in zip(predictor.baselines, guesses, strict=True)
    ]
    evaluation, strongest = against_baselines(
        study.kind, [ours], baselines, headlines, seed=study.seed, held_out=held_out, target=study.target
    )
    naive, (verdict, *caveats) = guesses[[each is strongest for each in baselines].index(True)], evaluation.answer
    if not held_out:
        caveats = [text("These are training scores: no rows were held out, so expect worse on new ones.")]
    answer = [
        verdict,
        *_in_groups(study, rows, ours.losses - naive.losses - SLIGHT_BRIER * bool(target.labels), strongest),
        *caveats,
    ]
    evaluation = replace(evaluation, answer=answer).extended([], *_gaps(study, evaluation, len(rows)))
    return Scored(predictor, rows, actual, estimate, naive, evaluation)


def tested_rows(study: SupervisedStudy, count: int) -> Text:
    if study.split_method == "none":
        return text("the {n:row|rows} that it learnt from", n=count)
    return text("{n:row|rows} that it had not seen", n=count)


def subject(predictor: SupervisedPredictor) -> Text:
    columns = predictor.encoder.columns
    features = all_of(columns) if len(columns) <= FEW_FEATURES else text("{n} other columns", n=len(columns))
    return text("The model predicts {target} from {features}.", target=predictor.target.column, features=features)


def _in_groups(study: SupervisedStudy, rows: pd.DataFrame, excess: np.ndarray, baseline: Baseline) -> Iterator[Text]:
    """Say in how many groups the model loses. `excess` is each row's loss less the baseline's."""
    if study.group and len(totals := pd.Series(excess).groupby(pd.factorize(rows[study.group])[0]).sum()) > 1:
        yield text(
            "By {group}, it loses to that baseline ({baseline}) in {lost} of {total}.",
            group=study.group,
            baseline=baseline.name,
            lost=(totals > 0).sum(),
            total=len(totals),
        )


def _gaps(study: SupervisedStudy, evaluation: Evaluation, rows: int) -> Iterator[Finding]:
    if rows < FEW_TEST_ROWS and study.split_method != "none":
        yield warning("few-test-rows", "The scores rest on only {n:test row|test rows}.", n=rows)
    elif not evaluation.intervals and study.split_method != "none":
        yield warning("no-interval", "The test rows come from too few groups to say how sure the scores are.")
    if missing := [metric.label for name, metric in metrics_of(study.kind).items() if name not in evaluation.metrics]:
        yield warning(
            "metric-undefined",
            "{target} varies too little in the test rows to compute: {metrics}.",
            target=study.target,
            metrics=missing,
        )
