"""Scores set side by side: of the candidates, and of the test rows by month and by group."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from igarape.features.settings import label
from igarape.kinds import kinds
from igarape.kinds.contract import Fit, Table
from igarape.supervised.baselines import season_column
from igarape.supervised.metrics import scores, tally
from igarape.supervised.scoring import Scored
from igarape.supervised.settings import SupervisedStudy
from igarape.text import Text, text

MOST_CELLS = 1_000_000
"""Groups times classes. Beyond it, a group has too few rows for its score to say anything."""


def leaderboard(study: SupervisedStudy, fit: Fit) -> Iterator[Table]:
    if len(fit.candidates) < (1 if study.validation else 2):
        return
    frame = pd.DataFrame([{"model": candidate.name, **candidate.scores} for candidate in fit.candidates])
    first = [name for name in ("model", study.chosen_by) if name in frame]
    metrics = kinds()[study.own_kind].metrics
    yield Table(
        "leaderboard",
        frame[[*first, *frame.columns.drop(first)]],
        text("Leaderboard"),
        text(
            "Scores on folds of the training rows, the winner first, by {metric}. The test rows had no part in the "
            "choice, and the winner's score here is a little too kind.",
            metric=metrics[study.chosen_by].label,
        ),
        {"model": text("Model"), **{name: metric.label for name, metric in metrics.items()}},
    )


def breakdowns(study: SupervisedStudy, scored: Scored) -> Iterator[Table]:
    if moment := season_column(study, scored.rows):
        yield from _by(scored, "month", scored.rows[moment].dt.month, text("Scores by month"), text("Month"))
    if study.group:
        title = text("Scores by {group}", group=study.group)
        yield from _by(scored, "group", scored.rows[study.group], title, text("Group"))


def _by(scored: Scored, name: str, keys: pd.Series, title: Text, heading: Text) -> Iterator[Table]:
    target = scored.predictor.target
    units, values = pd.factorize(keys, sort=True, use_na_sentinel=False)
    if len(values) < 2 or len(values) * len(target.labels) > MOST_CELLS:
        return
    ours, naive = (scores(tally(target, scored.actual, each, units)) for each in (scored.estimate, scored.naive))
    names = ["" if pd.isna(value) else label(value) for value in values.tolist()]
    frame = pd.DataFrame({name: names, "rows": np.bincount(units)})
    headers = {name: heading, "rows": text("Test rows")}
    metrics = kinds()["classification" if target.labels else "regression"].metrics
    for metric in ("accuracy", "brier") if target.labels else ("mae", "rmse"):
        frame[metric], frame[f"baseline_{metric}"] = ours[metric], naive[metric]
        headers[metric] = metrics[metric].label
        headers[f"baseline_{metric}"] = text("{metric}, baseline", metric=metrics[metric].label)
    if name == "group":
        frame = frame.sort_values("rows", ascending=False, kind="stable", ignore_index=True)
    yield Table(f"by-{name}", frame, title, text("Where the model does better or worse than the baseline."), headers)
