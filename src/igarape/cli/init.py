"""`igarape init`."""

from pathlib import Path
from typing import Annotated

import typer

from igarape.cli.output import err, printable, tell
from igarape.core.errors import IgarapeError
from igarape.core.text import text
from igarape.storage.os_errors import reason_of
from igarape.storage.workspace import Workspace


def init(
    folder: Annotated[
        Path, typer.Argument(metavar=f"[{text('DIR')}]", help=str(text("Made if it does not exist.")))
    ] = Path(),
) -> None:
    from igarape.runtime.scaffold import scaffold

    workspace = Workspace(folder.resolve())
    try:
        problems = scaffold(workspace)
    except OSError as error:
        raise IgarapeError(
            text(
                "A workspace cannot be made in {folder}: {reason} ({filename}).",
                folder=folder,
                reason=reason_of(error),
                filename=error.filename,
            )
        ) from error
    for problem in problems:
        err.print(f"! {printable(problem)}", style="yellow")
    tell(text("The workspace is ready in {folder}", folder=workspace.root))
    tell(text("Next, in that folder: igarape new FILE --target COLUMN -o studies/NAME.yaml"))
