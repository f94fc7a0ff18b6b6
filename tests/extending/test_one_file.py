"""A model of any kind, a metric, a step or a source is added by one new file. `added/` has one of each."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from igarape.kinds import kinds
from tests.paths import ROOT


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    shutil.copytree(ROOT / "src" / "igarape", folder / "igarape")
    added = Path(__file__).with_name("added")
    for file in added.rglob("*.py"):
        with (folder / "igarape" / file.relative_to(added)).open("xb") as new:
            new.write(file.read_bytes())
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}
    done = subprocess.run(
        [sys.executable, "-m", "tests.extending.use_them"], cwd=folder, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


@pytest.mark.parametrize("kind", kinds())
def test_a_model_is_trained_scored_and_stored(found, kind):
    name, score, once_stored = found[kind]
    assert (name, score) == ("added", pytest.approx(once_stored))


def test_a_metric_chooses_the_model_and_gets_an_interval(found):
    headline, score, by_hand, (low, high) = found["metric"]
    assert (headline, score) == ("wape", pytest.approx(by_hand)) and low < score < high


def test_a_source_is_fetched_and_read(found):
    assert found["source"] == [1, 2, 3]


def test_a_step_is_applied(found):
    assert found["step"] == [2, 4, 6]
