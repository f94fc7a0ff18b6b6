"""The command's entry point."""

import atexit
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
from igarape.cli.typer_words import Command, Group
from igarape.core.errors import IgarapeError
from igarape.core.memory import collect_rarely, with_spare_stack
from igarape.core.shell import exit_status
from igarape.core.text import Text, text

COMMANDS: dict[Callable[..., None], Text] = {
    init.init: text("Make a workspace: a folder for studies, their data and their runs."),
    run.demo: text("Run the bundled studies that need no download, and print a table of results."),
    read.read: text("Show how a file is read. --set takes the keys of a study's `source`."),
    explore.explore: text(
        "Describe a file, or a study's prepared table, before any model. --set also takes `language`."
    ),
    new.new: text("Draft a commented study, ready to run. --set takes the keys of `source`, and the study's others."),
    run.run: text("Run studies, reusing the stages whose inputs have not changed."),
    status.status: text(
        "Say what a run would do and why, which model is the champion, and when the next scheduled run is."
    ),
    table.table: text("List, show or write the tables of a study's latest run."),
    predict.predict: text("Apply a study's champion to a raw file, or forecast the periods after its latest data."),
    ui.ui: text("Open the MLflow UI, with the workspace's runs and models."),
    up.up: text("Start the Prefect server, a worker and the MLflow UI, and run the studies on their schedules."),
    up.down: text("Stop what `igarape up` started."),
    upkeep.promote: text("Choose a study's champion by hand, or roll back to an older one."),
    upkeep.replay: text(
        "Run an old run again from its kept bytes and study, and compare the metrics. Exits with 1 if they differ."
    ),
    serve.serve: text("Answer HTTP requests with the champion's predictions."),
    upkeep.clean: text("Free disk: remove stage outputs, and raw versions that no logged run was made from."),
    upkeep.schema: text("Print the study file's JSON Schema, for editors."),
}

# Help is worded as this module loads, which is once the language is known: a forkserver imports it after forking.
app = typer.Typer(
    cls=Group,
    help=str(text("Take an open-data file to a checked, tracked, scheduled model.")),
    options_metavar=str(text("[OPTIONS]")),
    subcommand_metavar=str(text("COMMAND [ARGS]...")),
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command, summary in COMMANDS.items():
    app.command(cls=Command, help=str(summary), options_metavar=str(text("[OPTIONS]")))(command)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        out.print(f"igarape {version('igarape')}")
        raise typer.Exit


@app.callback()
def options(
    verbose: Annotated[bool, typer.Option("--verbose", help=str(text("Show the libraries' own logs.")))] = False,
    version: Annotated[bool, typer.Option("--version", callback=_version, help=str(text("Show the version.")))] = False,
) -> None:
    if verbose:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "INFO")
    else:
        warnings.simplefilter("ignore")
        logging.disable(logging.CRITICAL)
        for name in ("prefect.flow_runs", "prefect.task_runs"):  # These go to Prefect's server, not the terminal.
            logger = logging.getLogger(name)
            logger.propagate = False
            logger.isEnabledFor = lambda level: level >= logging.INFO  # type: ignore[method-assign]


@with_spare_stack
def execute(arguments: list[str], ending: Callable[[int], object] = lambda status: None) -> None:
    """Run the command and end the process. `ending` is told the exit status once all has been written."""
    collect_rarely(never=arguments[:1] == ["predict"])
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
        status = exit_status(exit)
        raise
    except (IgarapeError, OSError, MemoryError) as error:
        from igarape.pipeline.failures import in_plain_words

        print_error(in_plain_words(error) or error)
