"""What was flagged and, where there are labels, how well."""

from typing import Any

import numpy as np
import pandas as pd

from igarape.core.brief import Brief
from igarape.core.contract import Evaluation, Fit
from igarape.core.findings import Finding, warning
from igarape.core.text import Text, joined, text
from igarape.data.splitting.folds import dependence
from igarape.kinds.anomaly import charts, scoring
from igarape.kinds.anomaly.fitting import independent
from igarape.kinds.anomaly.labels import is_odd
from igarape.kinds.anomaly.predictor import Anomalies
from igarape.kinds.anomaly.settings import AnomalyStudy
from igarape.ml.baselines import Baseline, against_baselines
from igarape.ml.outcomes import Classes, Outcomes
from igarape.ml.plain_words import how_it_works, model_name, with_statistics
from igarape.ml.ranking_charts import ranking_charts

MANY = 0.25
"""A share of flagged rows that is no longer the exception."""


def evaluate(study: AnomalyStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
    model: Anomalies = fit.predictor
    x, odd = model.matrix(test), is_odd(test[study.target], model.positive) if study.target else None
    scored = charts.FlaggedRows.of(model, test, x, model.scorer.score(x), odd)
    flagged, held_out = scored.flagged, study.split_method != "none"
    ours = scoring.labelled(scored.scores, flagged, odd, blocks=dependence(test, study) if study.target else None)
    parts: list[Any] = [*charts.charts(scored, study.time), *charts.tables(scored, study.identity_columns())]
    parts += [*_too_many(flagged), *model.blank_findings(x), _brief(study, fit, scored)]
    account, technical = [_what_was_flagged(study, flagged)], [_rule(study, fit)]
    if odd is not None and isinstance(ours, Classes):
        baseline = Baseline(text("Ranking at random"), [scoring.by_chance(flagged, odd)])
        parts += ranking_charts([(text("Labelled anomaly"), odd, scored.scores)], flagged)
        account.append(
            text(
                "That catches {hits} of {known:labelled anomaly|labelled anomalies}, with "
                "{n:false alarm|false alarms}.",
                hits=(flagged & odd).sum(),
                known=odd.sum(),
                n=(flagged & ~odd).sum(),
            )
        )
    else:
        extreme = _extreme(model, model.matrix(train) if held_out else x, x)
        baseline = Baseline(text("A value 3 standard deviations out"), [Outcomes(given={"anomalies": extreme.sum()})])
        technical.append(
            text(
                "The plain rule of a value 3 standard deviations out marks {n:row|rows}, and misses {missed} of those "
                "flagged here.",
                n=extreme.sum(),
                missed=(flagged & ~extreme).sum(),
            )
        )
        if odd is None:
            account.append(text("There are no labels to check this against."))
        else:
            parts.append(
                warning(
                    "one-sided-test",
                    "The test rows are all normal or all anomalies, so the ranking could not be scored.",
                )
            )
    evaluation, _ = against_baselines(
        "anomaly", [ours], [baseline], ["roc_auc", "anomalies"], seed=study.seed, held_out=held_out
    )
    return with_statistics(evaluation, *technical).extended(account, *parts)


def _rule(study: AnomalyStudy, fit: Fit) -> Text:
    rules = {
        "epsilon": text("a density under {epsilon}", epsilon=study.epsilon),
        "f1": text("a score past the threshold that gave the best F1 in validation"),
        "quantile": text("a score like the oddest {share}% of the training rows", share=100 * study.share),
    }
    return text("A row is flagged for {rule}.", rule=rules[fit.params["threshold_by"]])


def _what_was_flagged(study: AnomalyStudy, flagged: np.ndarray) -> Text:
    facts = {"n": flagged.sum(), "rows": len(flagged)}
    if study.split_method == "none":
        return text("Flagged as anomalies: {n} of {rows:row|rows}.", **facts)
    return text("Flagged as anomalies: {n} of {rows:test row|test rows}.", **facts)


def _brief(study: AnomalyStudy, fit: Fit, scored: charts.FlaggedRows) -> Brief:
    about, count = [how_it_works("anomaly", fit.name)], int(scored.flagged.sum())
    if study.target:
        about.append(text("It learnt from the rows that are labelled normal."))
    if fit.params["threshold_by"] == "quantile":
        about.append(
            text(
                "It is set to flag the oddest {share}% of the rows that it was trained on, however clean they are.",
                share=100 * study.share,
            )
        )
    meaning = text("row flagged as unusual") if count == 1 else text("rows flagged as unusual")
    return Brief(joined(count), meaning, model_name("anomaly", fit.name), [*about, *_why(scored)])


def _why(scored: charts.FlaggedRows) -> list[Text]:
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
