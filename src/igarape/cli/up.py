"""`igarape up` and `igarape down`."""

import signal
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from igarape.cli.options import Mirror
from igarape.cli.output import err, out, printable, working
from igarape.cli.ui import print_mlflow
from igarape.storage.workspace import Workspace

if TYPE_CHECKING:
    from igarape.runtime.control import RunningServices


def up(
    studies: Annotated[
        list[str] | None, typer.Argument(metavar="[STUDY]...", help="Studies to deploy besides the workspace's own.")
    ] = None,
    foreground: Annotated[bool, typer.Option("--foreground", help="Stay running, for a service manager.")] = False,
    mirror: Mirror = None,
) -> None:
    """Start the Prefect server, a worker and the MLflow UI, and run the studies on their schedules."""
    from igarape.runtime import control

    workspace = Workspace.find()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        with working("Reading the studies") as progress:
            starting = control.up(workspace, studies or (), mirror=mirror, foreground=foreground, progress=progress)
            services = stack.enter_context(starting)
        _show(services, workspace)
        out.print(f"Stop them with {'Ctrl-C or ' if foreground else ''}'igarape down'.")
        if foreground:
            with suppress(KeyboardInterrupt):
                control.wait_for_down(workspace)


def down() -> None:
    """Stop what `igarape up` started."""
    from igarape.runtime import control

    workspace = Workspace.find()
    with working("Stopping"):
        was_up = control.down(workspace)
    out.print("Stopped." if was_up else "Nothing was running.")
    if control.server_in_use(workspace):
        out.print("A run is still using the Prefect server, which will stop when that run ends.")


def _show(services: "RunningServices", workspace: Workspace) -> None:
    from igarape.core.errors import without_login
    from igarape.runtime.credential import credential_file

    for problem in services.problems:
        err.print(f"! {printable(problem)}", style="yellow")
    out.print(printable(f"Prefect  {without_login(services.api.url).rstrip('/').removesuffix('/api')}"))
    if services.api.server:
        # Output that is not a terminal ends up in somebody's log.
        login = services.api.credential if out.file.isatty() else f"the line in {credential_file(workspace)}"
        out.print(printable(f"         log in with {login}"))
    print_mlflow(services.mlflow)
    out.print()
    width = max(map(len, services.deployments), default=0)
    for name, schedules in services.deployments.items():
        out.print(printable(f"{name:{width}}  {'; '.join(schedules) or 'on request'}"))
    if not services.deployments:
        out.print("No study is deployed. Put one in studies/, or name it: igarape up STUDY")
