"""The server that a run starts for itself."""

import os
import shutil
import sys
from pathlib import Path

import httpx
import pytest

from igarape.services.prefect_server import LIGHT, prefect_api
from igarape.services.presence import Presence
from igarape.workspace import Workspace
from tests.services.tools import eventually, finish, processes_of, query, start

FLOW = Path(__file__).with_name("small_flow.py")


def states(root, table):
    return dict(query(root / ".igarape/prefect/prefect.db", f"SELECT state_type, count(*) FROM {table} GROUP BY 1"))


@pytest.fixture
def own_environment(monkeypatch):
    for name in ("PREFECT_API_URL", "PREFECT_HOME", "MPLCONFIGDIR"):
        monkeypatch.setenv(name, "")
        monkeypatch.delenv(name)


def test_runs_share_one_server_and_a_killed_one_is_closed_later(tmp_path):
    root, home = tmp_path / "estação 1", tmp_path / "home"
    home.mkdir()
    runs = [start(FLOW, root, cwd=tmp_path, HOME=str(home)) for _ in range(4)]
    assert len({finish(run) for run in runs}) == 1
    assert not processes_of(root)
    assert (states(root, "flow_run"), states(root, "task_run")) == ({"COMPLETED": 4}, {"COMPLETED": 32})
    assert not list(home.iterdir())

    doomed = start(FLOW, root, "hang", cwd=tmp_path)
    try:
        url = doomed.stdout.readline().strip()
        eventually(lambda: "RUNNING" in states(root, "task_run"))
        secret = (root / ".igarape/credential").read_text().strip()
        assert httpx.post(f"{url}/flows/filter", trust_env=False).status_code == 401
        assert not [process for process in processes_of(root) if secret in " ".join(process.cmdline())]
        assert sys.platform == "win32" or (root / ".igarape/credential").stat().st_mode & 0o777 == 0o600

        assert finish(start(FLOW, root, cwd=tmp_path)).strip() == url
        assert states(root, "flow_run") == {"COMPLETED": 5, "RUNNING": 1}, "a live run is left alone"
        shutil.copytree(root / ".igarape/services", tmp_path / "copy/.igarape/services")
        assert Presence(Workspace(root), LIGHT).look()
        assert not Presence(Workspace(tmp_path / "copy"), LIGHT).look()
    finally:
        doomed.kill()
        doomed.communicate()
    eventually(lambda: not processes_of(root), 60)

    moved = root.rename(tmp_path / "moved")
    finish(start(FLOW, moved, cwd=tmp_path))
    assert states(moved, "flow_run") == {"COMPLETED": 6, "CRASHED": 1}
    assert states(moved, "task_run") == {"COMPLETED": 48, "CRASHED": 1}
    assert not root.exists()
    assert not processes_of(moved)


def test_leaving_early_stops_the_server_and_restores_the_environment(tmp_path, own_environment):
    with prefect_api(Workspace(tmp_path)) as api:
        assert os.environ["PREFECT_API_URL"] == api.url
        assert api.credential not in repr(api)
        assert processes_of(tmp_path)
    assert not processes_of(tmp_path)
    assert not {"PREFECT_API_URL", "PREFECT_API_AUTH_STRING"} & os.environ.keys()


def test_the_users_server_is_obeyed(tmp_path, own_environment, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", "https://prefect.example/api")
    with prefect_api(Workspace(tmp_path)) as api:
        assert (api.url, api.server) == ("https://prefect.example/api", None)
        assert not processes_of(tmp_path)
