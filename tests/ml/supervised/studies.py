"""Supervised studies and tables for the tests."""

import json

import numpy as np
import pandas as pd

from igarape.data.prepare.apply import apply_steps
from igarape.data.reading.read import read_files
from igarape.lifecycle.model import StudyModel
from igarape.lifecycle.tracking.model_format import save_model
from igarape.study.load import parse_study
from igarape.study.yaml_text import parse_yaml
from tests import stages
from tests.paths import CASES
from tests.stages import run_study


def study_of(kind, **keys):
    return stages.study_of(kind, **{"target": "y"} | keys)


def train(table, kind, *, parallel_map=None, **keys):
    return run_study(study_of(kind, **keys), table, parallel_map=parallel_map)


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


def chart_of(evaluation, name):
    return next(chart for chart in evaluation.charts if chart.name == name)


def through_mlflow(trained, rows, folder):
    """Save the model as a run does, and predict with what MLflow itself loads."""
    from mlflow import pyfunc

    trained.train.to_csv(folder / "table.csv", index=False)
    inferred_schema = read_files([("table.csv", folder / "table.csv")], trained.study.source).inferred_schema
    save_model(
        StudyModel(
            json.dumps(trained.study.published()),
            trained.fit.predictor,
            list(trained.train),
            json.dumps(inferred_schema),
            {},
            {},
        ),
        trained.train,
        folder / "model",
    )
    return pyfunc.load_model(str(folder / "model")).predict(rows)


def case_study(name, file, **keys):
    """Train a case's own study on one of its files."""
    study = parse_study(parse_yaml((CASES / name / "study.yaml").read_text("utf-8"), name) | {"name": name} | keys)
    table = read_files([(file, CASES / name / file)], study.source).table
    return run_study(study, apply_steps(table, study.prepare, lookup_tables={}, code={}).table)
