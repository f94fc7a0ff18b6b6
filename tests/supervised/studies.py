"""Takes a table through a supervised kind's steps, with no flow around them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from igarape.kinds import kinds
from igarape.kinds.contract import Training
from igarape.model import StudyModel
from igarape.prepare.apply import apply_steps
from igarape.sources.reading.read import read_files
from igarape.study.load import parse_study
from igarape.study.yaml_text import parse_yaml
from igarape.tracking.model_format import save_model
from tests.paths import CASES


@dataclass
class Trained:
    study: object
    method: object
    train: pd.DataFrame
    test: pd.DataFrame
    fit: object
    findings: list

    def evaluate(self):
        return self.method.evaluate(self.study.seen_by("evaluate"), self.fit, self.train, self.test)

    def predict(self, rows):
        return self.fit.predictor.predict(rows).table

    def score(self):
        return self.method.score(self.study, self.fit.predictor, self.test)

    def finding(self, code):
        return next((finding for finding in self.findings if finding.code == code), None)


def study_of(kind, **keys):
    return parse_study({"name": "test", "kind": kind, "source": {"path": "table.csv"}, "target": "y", **keys})


def train(table, kind, *, spread=None, **keys):
    return train_study(study_of(kind, **keys), table, spread)


def train_study(study, table, spread=None):
    method = kinds()[study.kind].method
    split = method.split(study.seen_by("split"), table)
    rows, test = table.take(split.train), table.take(split.test)
    features = method.features(study.seen_by("features"), rows, test)
    fit = method.train(study.seen_by("train"), Training(rows, features.transformer, spread=spread))
    fit = replace(fit, gap=table.drop(table.index[[*split.train, *split.test, *split.pending]]))
    return Trained(study, method, rows, test, fit, [*split.findings, *features.findings, *fit.findings])


def case(name, file="train.csv", **options):
    return pd.read_csv(CASES / name / file, **options)


def simulated(kind, rows=200, classes=2, seed=0):
    """Two numbers and a category that all bear on `y`."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"a": random.uniform(0, 10, rows), "b": random.exponential(2, rows), "c": random.choice(list("pqr"), rows)}
    )
    signal = table["a"] - table["b"] + 3 * (table["c"] == "q") + random.normal(size=rows)
    names = ["low", "middle", "high"] if classes == 3 else ["no", "yes"]
    return table.assign(y=signal if kind == "regression" else pd.qcut(signal, classes, names).astype(str))


def table_of(evaluation, name):
    return next(table.frame for table in evaluation.tables if table.name == name)


def through_mlflow(trained, rows, folder):
    """Save the model as a run does, and predict with what MLflow itself loads."""
    from mlflow import pyfunc

    trained.train.to_csv(folder / "table.csv", index=False)
    settled = read_files([("table.csv", folder / "table.csv")], trained.study.source).settled
    save_model(
        StudyModel(trained.study.model_dump(mode="json"), trained.fit.predictor, list(trained.train), settled, {}, {}),
        folder / "model",
    )
    return pyfunc.load_model(str(folder / "model")).predict(rows)


def case_study(name, file, **keys):
    """Train a case's own study on one of its files."""
    study = parse_study(parse_yaml((CASES / name / "study.yaml").read_text("utf-8"), name) | {"name": name} | keys)
    table = read_files([(file, CASES / name / file)], study.source).table
    return train_study(study, apply_steps(table, study.prepare, sides={}, code={}).table)
