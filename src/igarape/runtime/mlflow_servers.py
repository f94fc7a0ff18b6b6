"""MLflow's UI, run inside the calling process and behind our guard.

`python -m igarape.runtime.mlflow_servers WORKSPACE` is the UI of `igarape up`.
"""

import mimetypes
import os
import socket
import sys
import threading
import warnings
import webbrowser
from contextlib import suppress
from functools import partial
from pathlib import Path

from igarape.core.text import text
from igarape.lifecycle.tracking.addresses import file_uri
from igarape.lifecycle.tracking.history import STUDY_TAG, VIEW, VIEW_TAG
from igarape.runtime import loopback
from igarape.runtime.login import Login, requiring
from igarape.runtime.supervisor import STORE_VARIABLE, with_supervisor
from igarape.storage.service_lock import MLFLOW, USUAL_PORTS, ServiceLock
from igarape.storage.workspace import Workspace

_DEFAULTS = """<script>
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] = true;
localStorage["mlflow.assistant.panelOpen_v1"] = false;
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
</script>
<style>[data-assistant-ui] { display: none !important }</style>"""


def ui_app(login: Login, store: str) -> loopback.App:
    """Return MLflow's UI over the tracking store at the address `store`, for those who log in."""
    os.environ.update(
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
        MLFLOW_ENABLE_AI_GATEWAY="false",
        MLFLOW_MODEL_CATALOG_URI="",  # a list of language models, which it would download
    )
    warnings.filterwarnings("ignore", module="mlflow")  # about its own use of other libraries
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say plain text, which browsers do not run.
    from mlflow.server.constants import ARTIFACT_ROOT_ENV_VAR, BACKEND_STORE_URI_ENV_VAR, REGISTRY_STORE_URI_ENV_VAR
    from mlflow.server.fastapi_app import create_fastapi_app
    from mlflow.server.handlers import initialize_backend_stores

    artifacts = file_uri(login.workspace.mlruns)
    os.environ.update(
        {BACKEND_STORE_URI_ENV_VAR: store, REGISTRY_STORE_URI_ENV_VAR: store, ARTIFACT_ROOT_ENV_VAR: artifacts}
    )
    initialize_backend_stores(store, store, artifacts)
    return requiring(login, _without_assistant(create_fastapi_app()), partial(_first_page, store))


def _first_page(store: str) -> str:
    """Return the runs of the study that last ran, with their scores."""
    from mlflow import MlflowClient

    client = MlflowClient(store, store)
    studies = {each.experiment_id: each.tags for each in client.search_experiments() if STUDY_TAG in each.tags}
    for run in client.search_runs(list(studies), max_results=1):
        view = f"&viewStateShareKey={VIEW}" * (VIEW_TAG in studies[run.info.experiment_id])
        return f"/#/experiments/{run.info.experiment_id}/runs?workflowType=machine_learning{view}"
    return "/#/experiments?workflowType=machine_learning"


def _without_assistant(app: loopback.App) -> loopback.App:
    """The UI's chat assistant can run commands and write to the home folder. Only the browser can keep it shut."""
    from mlflow.server import app as pages

    index = Path(str(pages.static_folder), "index.html").read_text("utf-8").replace("<head>", f"<head>{_DEFAULTS}", 1)

    async def filtered(scope: loopback.Message, receive: loopback.Receive, send: loopback.Send) -> None:
        if "/mlflow/assistant" in scope.get("path", ""):
            await loopback.reply(scope, send, 403, str(text("MLflow's assistant is switched off.")))
        elif scope.get("path") == "/":
            await loopback.reply(scope, send, 200, index, {"content-type": "text/html; charset=utf-8"})
        else:
            await app(scope, receive, send)

    return filtered


def serve(app: loopback.App, listener: socket.socket) -> None:
    """Serve until interrupted. Requests that came since the socket began to listen are answered too."""
    with listener, suppress(KeyboardInterrupt):
        loopback.server(app).run([listener])


def open_in_browser(url: str) -> None:
    """Open a page where there is a desktop. Without one, Python would start a text browser in this terminal."""
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        threading.Thread(target=webbrowser.open, args=(url,)).start()


def main(root: str) -> None:
    workspace = Workspace(Path(root)).activate()
    service = ServiceLock(workspace, MLFLOW)
    with service.claim(), loopback.listen(USUAL_PORTS[MLFLOW]) as listener:
        login = Login.of(workspace, listener.getsockname()[1])
        with_supervisor(workspace, login.remove_redirect_file)
        app = ui_app(login, os.environ[STORE_VARIABLE])
        login.write_redirect_file()
        service.announce(port=login.port, nonce=login.nonce)
        serve(app, listener)


if __name__ == "__main__":
    main(*sys.argv[1:])
