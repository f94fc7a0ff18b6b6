"""The command's entry point."""

import logging
import sys
import warnings
from typing import Annotated

import typer

from igarape.cli import init, serve, ui, up
from igarape.cli.output import err, printable
from igarape.errors import IgarapeError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(init.init)
app.command()(ui.ui)
app.command()(up.up)
app.command()(up.down)
app.command()(serve.serve)


@app.callback()
def options(verbose: Annotated[bool, typer.Option("--verbose", help="Show the libraries' own logs.")] = False) -> None:
    """Take an open-data file to a checked, tracked, scheduled model."""
    if not verbose:
        warnings.simplefilter("ignore")
        logging.disable(logging.WARNING)


def main() -> None:
    try:
        app()
    except IgarapeError as error:
        err.print(f"Error: {printable(error)}", style="red")
        sys.exit(1)
