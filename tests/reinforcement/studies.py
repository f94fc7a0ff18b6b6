"""Running a reinforcement study's stages."""

import pandas as pd

from igarape.kinds.contract import Training
from igarape.kinds.reinforcement.method import METHOD
from igarape.study.load import load_study, parse_study
from tests.paths import ROOT

NO_ROWS = pd.DataFrame()


def study_of(environment, **keys):
    return parse_study({"name": "test", "kind": "reinforcement", "environment": environment, **keys})


def bundled(name, *overrides):
    return load_study(ROOT / "studies" / f"{name}.yaml", None, overrides).study


def train(study):
    return METHOD.train(study.seen_by("train"), Training())


def run(study):
    fit = train(study)
    return fit, METHOD.evaluate(study.seen_by("evaluate"), fit, NO_ROWS, NO_ROWS)


def metrics(study):
    return METHOD.score(study, train(study).predictor, NO_ROWS)
