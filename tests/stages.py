"""A study of any kind through its stages, with no flow or files around them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from igarape.core.contract import Training
from igarape.kinds import kinds
from igarape.ml.registry import REGISTRY, Auto
from igarape.study.load import parse_study


def hashed_for(study, stage):
    """A stage that read any other key would be reused although that key changed. Here it fails instead."""
    view = study.model_copy()
    for name in type(study).model_fields.keys() - study.keys_of(stage):
        del view.__dict__[name]
    return view


def study_of(kind, **keys):
    source = {"source": {"path": "table.csv"}} if "ingest" in kinds()[kind].stages else {}
    return parse_study({"name": "test", "kind": kind, **source, **keys})


@dataclass
class Run:
    """`evaluation` is computed when it is first asked for."""

    study: object
    method: object
    split: object
    training: Training
    test: pd.DataFrame
    fit: object
    early_findings: list

    @property
    def train(self):
        return self.training.rows

    @cached_property
    def evaluation(self):
        evaluation = self.method.evaluate(hashed_for(self.study, "evaluate"), self.fit, self.train, self.test)
        assert np.isfinite(list(evaluation.metrics.values())).all()
        assert evaluation.headline in evaluation.metrics.keys() & evaluation.baselines[0].metrics.keys()
        return evaluation

    @property
    def metrics(self):
        return self.evaluation.metrics

    @property
    def findings(self):
        return {found.code: str(found) for found in [*self.early_findings, *self.evaluation.findings]}

    def finding(self, code):
        """One of those made before `evaluate`."""
        return next((found for found in self.early_findings if found.code == code), None)

    def table(self, name):
        return next(table.frame for table in self.evaluation.tables if table.name == name)

    def predict(self, rows):
        return self.fit.predictor.predict(rows).table

    def score(self):
        return self.method.score(self.study, self.fit.predictor, self.test)


def run_study(study, table=None, **training):
    kind, split, findings = kinds()[study.kind], None, []
    rows = test = gap = pd.DataFrame()
    if "split" in kind.stages:
        split = kind.method.split(hashed_for(study, "split"), table)
        rows, test, findings = table.take(split.train), table.take(split.test), list(split.findings)
        gap = table.drop(table.index[np.concatenate([split.train, split.test, split.pending]).astype(int)])
    if "features" in kind.stages:
        features = kind.method.features(hashed_for(study, "features"), rows, test)
        training["transformer"], findings = features.transformer, findings + features.findings
    given = Training(rows, **training)
    fit = replace(kind.method.train(hashed_for(study, "train"), given), gap=gap)
    return Run(study, kind.method, split, given, test, fit, findings + fit.findings)


def models_of(kind):
    """The kind's own models by name, without the `auto` that stands for them all."""
    return {name: model for name, model in kinds() and REGISTRY[kind].items() if model is not Auto}
