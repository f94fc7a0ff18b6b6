"""`igarape table`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from igarape.cli.options import Json, StudyName, output_option
from igarape.cli.output import (
    err,
    out,
    print_json,
    print_table,
    print_written,
    shape_in_words,
    shortened,
    tell,
)
from igarape.core.errors import IgarapeError
from igarape.core.language import user_language
from igarape.core.shell import command_line
from igarape.core.text import Label, show, text
from igarape.storage.workspace import Workspace

if TYPE_CHECKING:
    from igarape.pipeline.stage_tables import StageTables

FIRST_ROWS, LONGEST_CELL = 5, 24


def table(
    study: StudyName,
    name: Annotated[
        str | None, typer.Argument(metavar=f"[{text('NAME')}]", help=str(text("Such as evaluate/predictions.")))
    ] = None,
    output: Annotated[Path | None, output_option(text("Write the table here: .parquet, .csv or .xlsx."))] = None,
    as_json: Json = False,
) -> None:
    from igarape.pipeline.job import Job
    from igarape.pipeline.plan import latest
    from igarape.pipeline.stage_tables import StageTables
    from igarape.storage.locks import study_lock
    from igarape.study.load import load_study

    workspace = Workspace.find()
    job = Job.of(file := load_study(study, workspace), workspace)
    job = replace(job, store=replace(job.store, lane=job.store.reached().get("latest", "study")))
    if not job.store.reached() or job.store.last(job.stages[0]) is None:
        raise IgarapeError(
            text(
                "{name} has no tables yet. Make them with: {command}",
                name=job.name,
                command=command_line("igarape", "run", study),
            )
        )
    if job.store.lane == "experiment":
        tell(text("The latest run was an experiment, with --set."), err, "dim")
    with study_lock(workspace, job.name, err.print):
        tables = StageTables(job.name, job.store, latest(job))
        if output:
            from igarape.data.export import write_table
            from igarape.pipeline.overwriting import refuse_overwriting

            if name is None:
                raise IgarapeError(
                    text("Say which table to write. Choose from: {tables}.", tables=", ".join(tables.files))
                )
            refuse_overwriting(output, [], file)
            write_table(tables.read(name), output)
            print_written(output)
        names = [name] if name else list(tables.files)
        if as_json:
            print_json([{"name": each, "rows": tables.rows(each), "path": tables.place(each)} for each in names])
        elif name is None:
            print_table(
                [text("table"), text("rows"), text("file")],
                [[each, show(tables.rows(each), user_language()), _where(tables, each)] for each in names],
            )
        elif not output:
            print_first_rows(tables, name, out)


def print_first_rows(tables: "StageTables", name: str, console: Console) -> None:
    """Print as many columns as fit the terminal, and name the others."""
    from igarape.data.reading.shapes import excerpt, spell

    head = tables.read(name, FIRST_ROWS)
    tell(shape_in_words(name, tables.rows(name), head.shape[1]), console, "bold")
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
        others = text("and {columns}", columns=excerpt([", ".join(rest)], 400))
        tell(f"  {others}", console, "dim")
    tell(text("File: {place}", place=_where(tables, name)), console)


def _where(tables: "StageTables", name: str) -> Label:
    place = tables.place(name)
    return text("none; computed when asked for") if place is None else shortened(place)
