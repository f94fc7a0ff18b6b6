"""`igarape ui`."""

from typing import TYPE_CHECKING, Annotated

import typer

from igarape.cli.options import Port
from igarape.cli.output import out, printable, tell, working
from igarape.core.errors import without_login
from igarape.core.text import text
from igarape.storage.workspace import Workspace

if TYPE_CHECKING:
    from igarape.runtime.login import Login


def ui(
    port: Port = None,
    browser: Annotated[bool, typer.Option(help=str(text("Open the page in the web browser.")))] = True,
) -> None:
    from igarape.runtime import control, loopback, mlflow_servers
    from igarape.runtime.login import Login
    from igarape.storage.service_lock import MLFLOW, USUAL_PORTS, ServiceLock

    def show(mlflow: "Login | str") -> None:
        print_mlflow(mlflow)
        if browser:
            mlflow_servers.open_in_browser(mlflow if isinstance(mlflow, str) else mlflow.redirect_file.as_uri())

    workspace = Workspace.find().create().activate()
    if port is None and (running := ServiceLock(workspace, MLFLOW).look()):
        return show(control.ui_login(workspace, running))
    with working(text("Starting MLflow")):
        store = control.tracking_store(workspace)
        if control.is_server(store):
            return show(without_login(store))
        listener = loopback.listen(USUAL_PORTS[MLFLOW]) if port is None else loopback.listen_on(port)
        login = Login.of(workspace, listener.getsockname()[1])
        app = mlflow_servers.ui_app(login, store)
    try:
        login.write_redirect_file()
        show(login)
        tell(text("Stop it with Ctrl-C."))
        return mlflow_servers.serve(app, listener)
    finally:
        login.remove_redirect_file()


def print_mlflow(mlflow: "Login | str") -> None:
    """Say how to reach MLflow. The link that logs in goes only to a terminal: other output ends up in a log."""
    if isinstance(mlflow, str):
        out.print(printable(f"MLflow   {mlflow}"))
    elif out.file.isatty():
        out.print(f"MLflow   {mlflow.link}")
    else:
        way_in = text("log in by opening {file}", file=mlflow.redirect_file)
        tell(f"MLflow   {mlflow.address}\n         {way_in}")
