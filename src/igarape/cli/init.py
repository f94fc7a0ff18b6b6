"""`igarape init`."""

from pathlib import Path
from typing import Annotated

import typer

from igarape.cli.output import err, out, printable
from igarape.core.errors import IgarapeError
from igarape.storage.workspace import Workspace


def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Made if it does not exist.")] = Path()) -> None:
    """Make a workspace: a folder for studies, their data and their runs."""
    from igarape.runtime.scaffold import scaffold

    workspace = Workspace(folder.resolve())
    try:
        problems = scaffold(workspace)
    except OSError as error:
        raise IgarapeError(f"A workspace cannot be made in {folder}: {error.strerror} ({error.filename}).") from error
    for problem in problems:
        err.print(f"! {printable(problem)}", style="yellow")
    out.print(printable(f"The workspace is ready in {workspace.root}"))
    out.print("Next, in that folder: igarape new FILE --target COLUMN -o studies/NAME.yaml")
