"""The server that a run starts for itself."""

import os
import shutil
import sys
from pathlib import Path

import httpx
import pytest

from igarape.runtime.prefect_server import prefect_api
from igarape.storage.service_lock import LIGHT, ServiceLock
from igarape.storage.workspace import Workspace
from tests.runtime.tools import FOREIGN, eventually, finish, processes_of, query, start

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
    doomed, *runs = (start(FLOW, root, how, cwd=tmp_path, HOME=str(home)) for how in ("hang", "go", "go", "wait"))
    try:
        url = doomed.stdout.readline().strip()
        assert [finish(run).strip() for run in runs[:2]] == [url] * 2
        eventually(lambda: "RUNNING" in states(root, "task_run"))
        for headers in FOREIGN:
            assert httpx.post(f"{url}/flows/filter", headers=headers, trust_env=False).status_code == 403
        secret = (root / ".igarape/credential").read_text().strip()
        assert httpx.post(f"{url}/flows/filter", trust_env=False).status_code == 401
        assert not [process for process in processes_of(root) if secret in " ".join(process.cmdline())]
        assert sys.platform == "win32" or (root / ".igarape/credential").stat().st_mode & 0o777 == 0o600

        assert finish(runs[2]).strip() == url
        assert states(root, "flow_run") == {"COMPLETED": 3, "RUNNING": 1}, "a live run is left alone"
        shutil.copytree(root / ".igarape/services", tmp_path / "copy/.igarape/services")
        assert ServiceLock(Workspace(root), LIGHT).look()
        assert not ServiceLock(Workspace(tmp_path / "copy"), LIGHT).look()
    finally:
        for run in (doomed, *runs):
            run.kill()
        doomed.communicate()
    eventually(lambda: not processes_of(root), 60)
    assert not list(home.iterdir())

    moved = root.rename(tmp_path / "moved")
    finish(start(FLOW, moved, cwd=tmp_path))
    assert states(moved, "flow_run") == {"COMPLETED": 4, "CRASHED": 1}
    assert states(moved, "task_run") == {"COMPLETED": 32, "CRASHED": 1}
    assert not root.exists()
    assert not processes_of(moved)


def test_a_service_makes_nothing_where_its_workspace_was(tmp_path):
    service = ServiceLock(Workspace(tmp_path / "old").create(), LIGHT)
    with service.gate(), service.claim():
        service.announce()
    service.workspace.root.rename(tmp_path / "new")
    assert service.look() is None
    for block in (service.gate(), service.lease(), service.claim()):
        with pytest.raises(FileNotFoundError), block:
            pass
    assert not service.workspace.root.exists()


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
