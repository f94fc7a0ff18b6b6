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

LARGEST = 10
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
    caption = text("The baseline is {baseline}.", baseline=scored.evaluation.baselines[0].name)
    if name == "group":
        size = frame["rows"] if target.labels else np.bincount(units, np.abs(scored.actual))
        frame = _largest_and_worst(frame, np.asarray(size), (ours[metric] - naive[metric]) * frame["rows"].to_numpy())
        caption = text(
            "{caption} The largest groups come first, then those where the model loses most.", caption=caption
        )
    yield Table(f"by-{name}", frame, title, caption, headers)


def _largest_and_worst(frame: pd.DataFrame, size: np.ndarray, excess: np.ndarray) -> pd.DataFrame:
    largest = np.argsort(-size, kind="stable")[:LARGEST]
    return frame.take(pd.unique(np.append(largest, np.argsort(-excess, kind="stable")))).reset_index(drop=True)
