"""Running a reinforcement study's stages."""

import pandas as pd

from igarape.study.load import load_study, parse_study
from tests.paths import ROOT
from tests.stages import run_study

NO_ROWS = pd.DataFrame()


def study_of(environment, **keys):
    return parse_study({"name": "test", "kind": "reinforcement", "environment": environment, **keys})


def bundled(name, *overrides):
    return load_study(ROOT / "studies" / f"{name}.yaml", None, overrides).study


def train(study):
    return run_study(study).fit


def run(study):
    done = run_study(study)
    return done.fit, done.evaluation


def metrics(study):
    return run_study(study).score()
