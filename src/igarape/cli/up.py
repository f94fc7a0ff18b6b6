"""`igarape up` and `igarape down`."""

import signal
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from igarape.cli.options import Mirror
from igarape.cli.output import err, out, printable, tell, working
from igarape.cli.ui import print_mlflow
from igarape.core.text import text
from igarape.storage.workspace import Workspace

if TYPE_CHECKING:
    from igarape.runtime.control import RunningServices


def up(
    studies: Annotated[
        list[str] | None,
        typer.Argument(
            metavar=f"[{text('STUDY')}]...", help=str(text("Studies to deploy besides the workspace's own."))
        ),
    ] = None,
    foreground: Annotated[
        bool, typer.Option("--foreground", help=str(text("Stay running, for a service manager.")))
    ] = False,
    mirror: Mirror = None,
) -> None:
    from igarape.runtime import control

    workspace = Workspace.find()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        with working(text("Reading the studies")) as progress:
            starting = control.up(workspace, studies or (), mirror=mirror, foreground=foreground, progress=progress)
            services = stack.enter_context(starting)
        _show(services, workspace)
        tell(text("Stop them with Ctrl-C or 'igarape down'.") if foreground else text("Stop them with 'igarape down'."))
        if foreground:
            with suppress(KeyboardInterrupt):
                control.wait_for_down(workspace)


def down() -> None:
    from igarape.runtime import control

    workspace = Workspace.find()
    with working(text("Stopping")):
        was_up = control.down(workspace)
    tell(text("Stopped.") if was_up else text("Nothing was running."))
    if control.server_in_use(workspace):
        tell(text("A run is still using the Prefect server, which will stop when that run ends."))


def _show(services: "RunningServices", workspace: Workspace) -> None:
    from igarape.core.errors import without_login
    from igarape.runtime.credential import credential_file

    for problem in services.problems:
        err.print(f"! {printable(problem)}", style="yellow")
    out.print(printable(f"Prefect  {without_login(services.api.url).rstrip('/').removesuffix('/api')}"))
    if services.api.server:
        # Output that is not a terminal ends up in somebody's log.
        if out.file.isatty():
            way_in = text("log in with {credential}", credential=services.api.credential)
        else:
            way_in = text("log in with the line in {file}", file=credential_file(workspace))
        tell(f"         {way_in}")
    print_mlflow(services.mlflow)
    out.print()
    width = max(map(len, services.deployments), default=0)
    for name, schedules in services.deployments.items():
        out.print(printable(f"{name:{width}}  {'; '.join(schedules) or text('on request')}"))
    if not services.deployments:
        tell(text("No study is deployed. Put one in studies/, or name it: igarape up STUDY"))
