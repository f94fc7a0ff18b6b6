"""Where a run is found in Prefect's and MLflow's pages. One that is not running now is expected on its usual port."""

from igarape.core.errors import without_login
from igarape.lifecycle.tracking.connection import users_uri
from igarape.storage.service_lock import FULL, LIGHT, MLFLOW, USUAL_PORTS, ServiceLock
from igarape.storage.workspace import Workspace


def prefect_run(workspace: Workspace, pages: str, flow_run: str) -> str:
    """`pages` is where Prefect takes its own UI to be. The server that a command starts for itself has none."""
    light = ServiceLock(workspace, LIGHT).look()
    if light and pages.rstrip("/").endswith(f":{light['port']}"):
        pages = _own(workspace, FULL)
    return f"{without_login(pages).rstrip('/')}/runs/flow-run/{flow_run}"


def mlflow_run(workspace: Workspace, experiment_id: str, run_id: str, page: str = "") -> str:
    """`page` is one of the run's, such as `/artifacts`."""
    uri = users_uri() or ""
    pages = without_login(uri).rstrip("/") if uri.startswith(("http://", "https://")) else _own(workspace, MLFLOW)
    return f"{pages}/#/experiments/{experiment_id}/runs/{run_id}{page}?workflowType=machine_learning"


def _own(workspace: Workspace, service: str) -> str:
    running = ServiceLock(workspace, service).look()
    return f"http://127.0.0.1:{running['port'] if running else USUAL_PORTS[service]}"
