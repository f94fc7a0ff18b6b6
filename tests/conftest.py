import gc
import os
import shutil
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from igarape.storage.workspace import Workspace, switch_off_telemetry
from tests import open_files

pytest.register_assert_rewrite("tests.in_blocks")
switch_off_telemetry()
os.environ["IGARAPE_LANGUAGE"] = "en"
# The test processes fill the cores themselves, and the libraries' idle threads would spin against them.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000, 50, 100)  # as the command does: the libraries hold millions of lasting objects
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


def pytest_configure(config):
    """Keep the libraries out of the home folder, and the tests away from a developer's own servers."""
    for name in [name for name in os.environ if name.startswith(("PREFECT_API", "MLFLOW_TRACKING", "IGARAPE_STORAGE"))]:
        del os.environ[name]
    cache = Path(config.rootpath, ".pytest_cache")
    os.environ.setdefault("PREFECT_HOME", str(cache / "prefect"))
    os.environ.setdefault("MPLCONFIGDIR", str(cache / "matplotlib"))


@pytest.fixture(autouse=True)
def nothing_open_is_renamed_or_deleted():
    """Linux and macOS allow it, so only this tells that the code would fail on Windows."""
    yield
    faults = open_files.take_faults()
    assert not faults, "\n".join(faults)


@pytest.fixture(scope="session")
def common(tmp_path_factory):
    """A workspace that all the test processes share."""
    base = tmp_path_factory.getbasetemp()
    return Workspace((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "common").create()


@pytest.fixture(scope="session")
def prefect_server(common):
    """The environment that points at the one Prefect server of the end-to-end tests."""
    from igarape.runtime.prefect_server import prefect_api

    before = dict(os.environ)
    with prefect_api(common) as api:
        api.wait()
        variables = {name: value for name, value in os.environ.items() if before.get(name) != value}
        for name in variables.keys() - before.keys():
            del os.environ[name]
        yield variables


@pytest.fixture(scope="session")
def new_user(common, prefect_server):
    """Give a function that makes a workspace, with a copy of an empty MLflow database to save its creation."""
    from igarape.lifecycle.tracking.connection import connect
    from tests.harness import User

    connect(common)

    def make(root):
        shutil.copy(common.mlflow_db, Workspace(root).create().mlflow_db)
        return User(root)

    return make


@pytest.fixture
def user(new_user, prefect_server, tmp_path, monkeypatch):
    made = new_user(tmp_path / "work space")
    monkeypatch.chdir(made.root)
    with patch.dict(os.environ, prefect_server):
        yield made


@pytest.fixture
def no_flow(monkeypatch):
    """Run the stages with no Prefect flow around them, in tests of other things. Only a flow logs a failed run."""
    from igarape.pipeline.result import conclude
    from igarape.pipeline.runner import run_stages
    from igarape.tasks import IN_ORDER

    def run(job, services, failure):
        assert not (failure or job.downloads)
        return conclude(job, run_stages(job, IN_ORDER, services))

    monkeypatch.setattr("igarape.runtime.session.Session._start", lambda *_: run)


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing is a third of a small run, which tests of other things are spared."""
    # The page comes first: imported later, it would take the stand-in and keep it for the tests that follow.
    for module in ("igarape.report.explore.page", "igarape.report.charts.draw"):
        monkeypatch.setattr(import_module(module), "draw", lambda *_: b"")
