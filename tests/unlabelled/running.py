"""A kind's stages in a row, as a run calls them, without Prefect or files."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from igarape.kinds import kinds
from igarape.kinds.contract import Training
from igarape.study.load import parse_study


@dataclass
class Outcome:
    study: Any
    method: Any
    fit: Any
    evaluation: Any
    test: pd.DataFrame
    findings: dict[str, str]

    @property
    def metrics(self):
        return self.evaluation.metrics

    def table(self, name):
        return next(table.frame for table in self.evaluation.tables if table.name == name)

    def predict(self, rows):
        return self.fit.predictor.predict(rows).table


def run(kind, table, previous=None, **keys):
    study = parse_study({"name": "study", "kind": kind, "source": {"path": "data.csv"}, **keys})
    return run_study(study, table, previous)


def run_study(study, table, previous=None):
    method = kinds()[study.kind].method
    split = method.split(study.seen_by("split"), table)
    train, test = table.take(split.train), table.take(split.test)
    features = method.features(study.seen_by("features"), train, test)
    training = Training(train, features.transformer, previous=lambda: previous and previous.fit.predictor)
    fit = method.train(study.seen_by("train"), training)
    evaluation = method.evaluate(study.seen_by("evaluate"), fit, train, test)
    findings = {found.code: str(found) for stage in (split, features, fit, evaluation) for found in stage.findings}
    assert np.isfinite(list(evaluation.metrics.values())).all()
    assert evaluation.headline in evaluation.metrics.keys() & evaluation.baselines[0].metrics.keys()
    return Outcome(study, method, fit, evaluation, test, findings)


def blobs(centres, sizes=40, spread=1.0, seed=0):
    points = np.repeat(np.array(centres, float), sizes, axis=0)
    points += np.random.default_rng(seed).normal(0, spread, points.shape)
    return pd.DataFrame(points, columns=list("abcdefgh")[: points.shape[1]])


def customers(rows=300, seed=0):
    """A table as people keep one: an identifier, names, a date, a category, a tick and blanks."""
    random = np.random.default_rng(seed)
    rich = np.arange(rows) % 2 == 0
    income = random.normal(np.where(rich, 9000, 2000), 500)
    table = pd.DataFrame(
        {
            "id": np.arange(rows) + 1,
            "name": [f"Person {number}" for number in range(rows)],
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 365, rows), "D"),
            "region": random.choice(["north", "south", "east"], rows, p=[0.5, 0.48, 0.02]),
            "member": random.random(rows) < 0.3,
            "income": income,
            "spend": income / 10 + random.normal(0, 20, rows),
        }
    )
    table.loc[10::25, "income"] = np.nan
    table.loc[7::40, "region"] = None
    return table
