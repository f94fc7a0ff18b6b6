"""What users stored with a release opens whole. `make_workspace.py` made each archive here, with that release."""

import json
import os
import re
import shutil
import tarfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

from igarape.lifecycle import predicting
from igarape.lifecycle.tracking.champion import noted_runs, set_champion
from igarape.lifecycle.tracking.connection import connect
from igarape.study.load import load_study
from tests.harness import User, said_everywhere
from tests.released.make_workspace import NEW_ROWS, STUDIES
from tests.runtime.tools import finish, start

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def stored(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as archive:
        archive.extractall(root, filter="data")
    return User(root)


@pytest.fixture
def user(stored, prefect_server, monkeypatch):
    monkeypatch.chdir(stored.root)
    with patch.dict(os.environ, prefect_server):
        yield stored


@pytest.mark.parametrize("name", STUDIES)
def test_every_model_predicts_the_same(user, name):
    workspace, runs = user.workspace, noted_runs(user.workspace, name)
    assert len(runs) == len(list(user.root.glob(f"expected/{name}-*")))
    for run in runs:
        set_champion(connect(workspace), name, run.version)
        rows = [user.root / "new" / NEW_ROWS.get(name, "homes.csv")]
        predicted = predicting.predict(workspace, load_study(name, workspace), rows).table
        expected = pd.read_parquet(user.root / "expected" / f"{name}-{run.version}.parquet")
        pd.testing.assert_frame_equal(predicted.drop(columns="note"), expected.drop(columns="note"), rtol=1e-9)


@pytest.mark.parametrize("name", STUDIES)
def test_the_champions_run_replays(user, name):
    said = user.types("replay", noted_runs(user.workspace, name)[-1].run_id, "--json")
    assert json.loads(said.out)["same"], said.text


@pytest.mark.parametrize("name", STUDIES)
def test_it_refreshes(user, name, no_flow):
    for file in (user.root / "later").iterdir():
        shutil.copy(file, user.root)
    before = user.champion(name)
    result = user.runs(study=name)
    assert result["version"] == before + 1 and not result["held"]
    assert not re.search("cannot|unknown|edited", str(result["changes"]))
    assert name == "corridor" or said_everywhere(result, "Added since the last run")
    assert name != "river" or said_everywhere(result, "earlier predictions is now known")


def test_it_deploys(user, prefect_server):
    pool = re.search(r'work_pool: &work_pool\s+name: "(.+)"', user.workspace.deployments.read_text("utf-8"))[1]
    for command in (["work-pool", "create", pool, "--type", "process"], ["--no-prompt", "deploy", "--all"]):
        said = finish(start("-m", "prefect", *command, cwd=user.root, **prefect_server))
    assert said.count("successfully created") == len(STUDIES)
