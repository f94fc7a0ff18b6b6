"""`igarape ui`."""

from typing import Annotated

import typer

from igarape.cli.options import Port
from igarape.cli.output import out, printable, working
from igarape.workspace import Workspace


def ui(
    port: Port = None,
    browser: Annotated[bool, typer.Option(help="Open the page in the web browser.")] = True,
) -> None:
    """Open the MLflow UI, with the workspace's runs and models."""
    from igarape.services import control, loopback, mlflow_servers
    from igarape.services.presence import Presence
    from igarape.services.supervisor import MLFLOW

    def show(url: str) -> None:
        out.print(printable(f"MLflow  {url}"))
        if browser:
            mlflow_servers.open_in_browser(url)

    workspace = Workspace.find().create().activate()
    if port is None and (running := Presence(workspace, MLFLOW).look()):
        return show(loopback.address(running["port"]))
    with working("Starting MLflow"):
        store = control.tracking_store(workspace)
        if control.is_server(store):
            return show(loopback.without_password(store))
        listener = loopback.listen(mlflow_servers.USUAL_UI_PORT) if port is None else loopback.listen_on(port)
        app = mlflow_servers.ui_app(workspace, store)
    show(loopback.address(listener.getsockname()[1]))
    out.print("Stop it with Ctrl-C.")
    return mlflow_servers.serve(app, listener)
