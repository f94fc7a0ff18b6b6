from igarape.pipeline import links
from igarape.storage.service_lock import LIGHT, ServiceLock
from igarape.storage.workspace import Workspace


def test_a_link_leads_to_where_the_pages_will_be_and_holds_no_password(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path).create()
    (light := ServiceLock(workspace, LIGHT)).folder.mkdir(parents=True)
    with light.claim():
        light.announce(port=40001)
        assert links.prefect_run(workspace, "http://127.0.0.1:40001", "a") == "http://127.0.0.1:4200/runs/flow-run/a"
    assert links.prefect_run(workspace, "https://me:pw@team.test/", "a") == "https://team.test/runs/flow-run/a"
    assert links.mlflow_run(workspace, "1", "b").startswith("http://127.0.0.1:5000/#/experiments/1/runs/b?")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "https://me:pw@team.test/mlflow")
    assert links.mlflow_run(workspace, "1", "b").startswith("https://team.test/mlflow/#/experiments/1/")
