"""What was flagged and, where there are labels, how well."""

from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.findings import Finding, warning
from igarape.kinds.anomaly import scoring, views
from igarape.kinds.anomaly.fitting import independent
from igarape.kinds.anomaly.labels import is_odd
from igarape.kinds.anomaly.predictor import Anomalies
from igarape.kinds.anomaly.settings import AnomalyStudy
from igarape.kinds.contract import Baseline, Evaluation, Fit
from igarape.splitting.folds import dependence
from igarape.text import Text, text

MANY = 0.25
"""A share of flagged rows that is no longer the exception."""


def evaluate(study: AnomalyStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
    model = fit.predictor
    assert isinstance(model, Anomalies)
    x = model.matrix(test)
    scores = model.scorer.score(x)
    scored = views.Scored.of(
        model, test, x, scores, is_odd(test[study.target], model.positive) if study.target else None
    )
    flagged = scored.flagged
    extreme = _extreme(model, x if study.split_method == "none" else model.matrix(train), x)
    evaluation = Evaluation(
        answer=[_what_was_flagged(study, fit, flagged), *_why(scored)],
        headline="anomalies",
        metrics={"anomalies": int(flagged.sum())},
        baselines=[Baseline(text("A value 3 standard deviations out"), {"anomalies": int(extreme.sum())})],
        beats_baseline=True,
        charts=views.charts(scored, study.time),
        tables=views.tables(scored, study.identity_columns()),
        findings=[*_too_many(flagged), *model.blank_findings(x)],
    )
    if scored.odd is None:
        unchecked = text(
            "There are no labels to check this against. The plain rule of a value 3 standard deviations out marks "
            "{n:row|rows}, and misses {missed} of those flagged here.",
            n=extreme.sum(),
            missed=(flagged & ~extreme).sum(),
        )
        return replace(evaluation, answer=[*evaluation.answer, unchecked])
    if scored.odd.all() or not scored.odd.any():
        finding = warning(
            "one-sided-test", "The test rows are all normal or all anomalies, so the ranking could not be scored."
        )
        return replace(evaluation, findings=[*evaluation.findings, finding])
    return _against_labels(evaluation, scores, flagged, scored.odd, dependence(test, study))


def _against_labels(
    evaluation: Evaluation, scores: np.ndarray, flagged: np.ndarray, odd: np.ndarray, blocks: np.ndarray | None
) -> Evaluation:
    metrics = evaluation.metrics | scoring.label_metrics(scores, flagged, odd)
    low, high = scoring.auc_interval(scores, odd, blocks)
    doubt = [] if low > 0.5 else [text("The detector is not shown to rank anomalies better than chance.")]
    hits = text(
        "That catches {hits} of {known:labelled anomaly|labelled anomalies}, with {false:false alarm|false alarms}.",
        hits=(flagged & odd).sum(),
        known=odd.sum(),
        false=(flagged & ~odd).sum(),
    )
    ranking = text(
        "ROC AUC is {auc:.3f} (95% interval {low:.3f} to {high:.3f}), where ranking at random gives 0.5.",
        auc=metrics["roc_auc"],
        low=low,
        high=high,
    )
    return replace(
        evaluation,
        answer=[*doubt, evaluation.answer[0], hits, ranking, *evaluation.answer[1:]],
        headline="roc_auc",
        metrics=metrics,
        baselines=[Baseline(text("Ranking at random"), scoring.chance_metrics(flagged, odd))],
        beats_baseline=low > 0.5,
        intervals={"roc_auc": (low, high), "gain": (low - 0.5, high - 0.5)},
        charts=[*evaluation.charts, *views.ranking_charts(scores, flagged, odd)],
    )


def _what_was_flagged(study: AnomalyStudy, fit: Fit, flagged: np.ndarray) -> Text:
    rules = {
        "epsilon": text("a density under {epsilon}", epsilon=study.epsilon),
        "f1": text("a score past the threshold that gave the best F1 in validation"),
        "quantile": text("a score like the oddest {share}% of the training rows", share=100 * study.share),
    }
    facts = {"n": flagged.sum(), "rows": len(flagged), "rule": rules[fit.params["threshold_by"]]}
    if study.split_method == "none":
        return text("Flagged as anomalies: {n} of {rows:row|rows}, for {rule}.", **facts)
    return text("Flagged as anomalies: {n} of {rows:test row|test rows}, for {rule}.", **facts)


def _why(scored: views.Scored) -> list[Text]:
    causes = scored.causes()
    if causes.empty or len(scored.model.inputs) == 1:
        return []
    return [
        text(
            "The flagged rows are most often odd in {columns}.",
            columns=list(causes[causes >= causes.max() / 2].index[:3]),
        )
    ]


def _extreme(model: Anomalies, seen: np.ndarray, x: np.ndarray) -> np.ndarray:
    quantities = ~model.scorer.categorical
    return independent(seen[:, quantities]).oddness(x[:, quantities]).max(axis=1, initial=0) > 3**2


def _too_many(flagged: np.ndarray) -> list[Finding]:
    if flagged.mean() <= MANY or flagged.sum() < 5:
        return []
    return [
        warning(
            "many-anomalies",
            "{share:.0%} of the rows are flagged, too many to be exceptions. Either the threshold does not suit the "
            "data's units, or these rows differ from the training rows as a whole.",
            share=flagged.mean(),
        )
    ]
