"""`igarape table`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from igarape.cli.options import Json, StudyName
from igarape.cli.output import err, out, print_json, print_table, printable, shortened
from igarape.core.errors import IgarapeError
from igarape.core.shell import command_line
from igarape.storage.workspace import Workspace

if TYPE_CHECKING:
    from igarape.pipeline.stage_tables import StageTables

FIRST_ROWS, LONGEST_CELL = 5, 24


def table(
    study: StudyName,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Such as evaluate/predictions.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the table here: .parquet, .csv or .xlsx.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List, show or write the tables of a study's latest run."""
    from igarape.pipeline.job import Job
    from igarape.pipeline.plan import latest
    from igarape.pipeline.stage_tables import StageTables
    from igarape.storage.locks import study_lock
    from igarape.study.load import load_study

    workspace = Workspace.find()
    job = Job.of(file := load_study(study, workspace), workspace)
    job = replace(job, store=replace(job.store, lane=job.store.reached().get("latest", "study")))
    if not job.store.reached() or job.store.last(job.stages[0]) is None:
        raise IgarapeError(f"{job.name} has no tables yet. Make them with: {command_line('igarape', 'run', study)}")
    if job.store.lane == "experiment":
        err.print("The latest run was an experiment, with --set.", style="dim")
    with study_lock(workspace, job.name, err.print):
        tables = StageTables(job.name, job.store, latest(job))
        if output:
            from igarape.data.export import write_table
            from igarape.pipeline.overwriting import refuse_overwriting

            if name is None:
                raise IgarapeError(f"Say which table to write. Choose from: {', '.join(tables.files)}.")
            refuse_overwriting(output, [], file)
            write_table(tables.read(name), output)
            err.print(f"Wrote {printable(output)}")
        names = [name] if name else list(tables.files)
        if as_json:
            print_json([{"name": each, "rows": tables.rows(each), "path": tables.place(each)} for each in names])
        elif name is None:
            print_table(
                ["table", "rows", "file"], [[each, f"{tables.rows(each):,}", _where(tables, each)] for each in names]
            )
        elif not output:
            print_first_rows(tables, name, out)


def print_first_rows(tables: "StageTables", name: str, console: Console) -> None:
    """Print as many columns as fit the terminal, and name the others."""
    from igarape.data.reading.shapes import excerpt, spell

    head = tables.read(name, FIRST_ROWS)
    console.print(printable(f"{name}: {tables.rows(name):,} rows, {head.shape[1]:,} columns"), style="bold")
    columns, room = list[list[str]](), console.width
    for header, cells in head.items():
        spelt = [f"{cell:.10g}" if isinstance(cell, float) and cell == cell else spell(cell) for cell in cells.tolist()]
        column = [str(header), *(excerpt([cell], LONGEST_CELL) for cell in spelt)]
        if (room := room - 2 - max(map(len, column))) < 0 and columns:
            break
        columns.append(column)
    if columns:
        headers, *rows = zip(*columns, strict=True)
        print_table(headers, rows, console)
    if rest := [str(header) for header in head.columns[len(columns) :]]:
        console.print(printable(f"  and {excerpt([', '.join(rest)], 400)}"), style="dim")
    console.print(printable(f"File: {_where(tables, name)}"))


def _where(tables: "StageTables", name: str) -> str:
    place = tables.place(name)
    return "none; computed when asked for" if place is None else shortened(place)
