"""The command's entry point."""

import atexit
import gc
import logging
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from igarape.cli import explore, init, new, predict, read, run, serve, status, table, ui, up, upkeep
from igarape.cli.output import out, print_error
from igarape.cli.termination import leaving_no_files
from igarape.core.errors import IgarapeError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(init.init)
app.command()(run.demo)
app.command()(read.read)
app.command()(explore.explore)
app.command()(new.new)
app.command()(run.run)
app.command()(status.status)
app.command()(table.table)
app.command()(predict.predict)
app.command()(ui.ui)
app.command()(up.up)
app.command()(up.down)
app.command()(upkeep.promote)
app.command()(upkeep.replay)
app.command()(serve.serve)
app.command()(upkeep.clean)
app.command()(upkeep.schema)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        out.print(f"igarape {version('igarape')}")
        raise typer.Exit


@app.callback()
def options(
    verbose: Annotated[bool, typer.Option("--verbose", help="Show the libraries' own logs.")] = False,
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    """Take an open-data file to a checked, tracked, scheduled model."""
    if verbose:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "INFO")
    else:
        warnings.simplefilter("ignore")
        logging.disable(logging.CRITICAL)
        for name in ("prefect.flow_runs", "prefect.task_runs"):  # These go to Prefect's server, not the terminal.
            logger = logging.getLogger(name)
            logger.propagate = False
            logger.isEnabledFor = lambda level: level >= logging.INFO  # type: ignore[method-assign]


def execute(arguments: list[str], ending: Callable[[int], object] = lambda status: None) -> None:
    """Run the command and end the process. `ending` is told the exit status once all has been written."""
    # The libraries make millions of lasting objects as they load; scanning those again and again wastes seconds.
    gc.set_threshold(0 if arguments[:1] == ["predict"] else 200_000, 50, 100)
    status = 1

    @atexit.register  # before the libraries' own handlers, and so run after them
    def leave() -> None:
        """Taking the libraries' modules apart, as Python would now, takes a third of a second."""
        with suppress(OSError):
            sys.stdout.flush()
            ending(status)
        os._exit(status)

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        with leaving_no_files():
            app(sorted(arguments, key=lambda argument: argument != "--verbose"), prog_name="igarape")
    except SystemExit as exit:
        status = exit.code if isinstance(exit.code, int) else int(exit.code is not None)
        raise
    except (IgarapeError, OSError, MemoryError) as error:
        from igarape.pipeline.failures import in_plain_words

        print_error(in_plain_words(error) or error)
