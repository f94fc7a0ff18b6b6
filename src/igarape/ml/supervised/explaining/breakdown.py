"""Scores set side by side: of the candidates, and of the test rows by month and by group."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from igarape.core.contract import Fit, Table
from igarape.core.spellings import label
from igarape.core.text import Text, cell, text
from igarape.ml.metrics import metrics_of
from igarape.ml.supervised.naive import season_column
from igarape.ml.supervised.names import candidate_label
from igarape.ml.supervised.scoring import Scored
from igarape.ml.supervised.settings import SupervisedStudy

LARGEST = 10
MOST_CELLS = 1_000_000
"""Groups times classes. Beyond it, a group has too few rows for its score to say anything."""


def leaderboard(study: SupervisedStudy, fit: Fit) -> Iterator[Table]:
    if len(fit.candidates) < (1 if study.validation else 2):
        return
    frame = pd.DataFrame([{"model": candidate.name, **candidate.scores} for candidate in fit.candidates])
    first = [name for name in ("model", study.chosen_by) if name in frame]
    metrics = metrics_of(study.kind)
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
        {candidate.name: candidate_label(study.kind, candidate.name) for candidate in fit.candidates},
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
    ours, naive = target.outcomes(scored.actual, scored.estimate).grouped(units), scored.naive.grouped(units)
    names = ["" if pd.isna(value) else label(value) for value in values.tolist()]
    frame = pd.DataFrame({name: names, "rows": np.bincount(units)})
    headers = {name: heading, "rows": text("Test rows")}
    metrics = metrics_of("classification" if target.labels else "regression")
    for metric in ("accuracy", "brier") if target.labels else ("mae", "rmse"):
        frame[metric], frame[f"baseline_{metric}"] = ours.measure(metrics[metric]), naive.measure(metrics[metric])
        headers[metric] = metrics[metric].label
        headers[f"baseline_{metric}"] = text("{metric}, baseline", metric=metrics[metric].label)
    caption = text("The baseline is {baseline}.", baseline=scored.evaluation.baselines[0].name)
    if name == "group":
        size = frame["rows"] if target.labels else np.bincount(units, np.abs(scored.actual))
        frame = _largest_and_worst(
            frame, np.asarray(size), np.asarray((frame[metric] - frame[f"baseline_{metric}"]) * frame["rows"])
        )
        caption = text(
            "{caption} The largest groups come first, then those where the model loses most.", caption=caption
        )
    words = {value: cell(str(keys.name), value) for value in frame[name]} if name == "group" else {}
    yield Table(f"by-{name}", frame, title, caption, headers, words)


def _largest_and_worst(frame: pd.DataFrame, size: np.ndarray, excess: np.ndarray) -> pd.DataFrame:
    largest = np.argsort(-size, kind="stable")[:LARGEST]
    return frame.take(pd.unique(np.append(largest, np.argsort(-excess, kind="stable")))).reset_index(drop=True)
