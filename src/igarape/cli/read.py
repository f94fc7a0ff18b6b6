"""`igarape read`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from igarape.cli.options import Json, Set
from igarape.cli.output import err, out, print_findings, print_json, printable

if TYPE_CHECKING:
    import pandas as pd

_TYPES = {"i": "integer", "f": "number", "b": "boolean", "M": "date"}
_FIRST_ROWS, _FIRST_COLUMNS = 5, 100


def read(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A data file, or a quoted glob that stacks several.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the table here: .parquet, .csv or .xlsx.")
    ] = None,
    overrides: Set = None,
    as_json: Json = False,
) -> None:
    """Show how a file is read. --set takes the keys of a study's `source`."""
    from igarape.data.sources.settings import Source
    from igarape.study.problems import validated

    source = validated(Source, {**source_keys(overrides or ()), "path": file}, "--set")
    files = data_files(file)
    if output:
        from igarape.pipeline.overwriting import refuse_overwriting

        refuse_overwriting(output, [path for _, path in files])
    from igarape.data.export import write_table, writer_for
    from igarape.data.reading.read import read_files

    if output:
        writer_for(output)
    reading = read_files(files, source)
    table = reading.table
    if output:
        write_table(table, output)
        err.print(f"Wrote {printable(output)}")
    if as_json:
        columns = [
            {"name": name, "type": _type(cells), "non_null": int(cells.count())} for name, cells in table.items()
        ]
        said = {"decisions": list(map(str, reading.decisions)), "findings": list(map(str, reading.findings))}
        print_json({"rows": len(table), "columns": columns, **said})
        return
    out.print(f"{printable(file)}: {len(table):,} rows, {table.shape[1]:,} columns", style="bold")
    _print_columns(table)
    out.print("Decisions", style="bold")
    for decision in reading.decisions:
        out.print(f"  - {printable(decision)}")
    if reading.findings:
        out.print("Findings", style="bold")
        print_findings(reading.findings)


def source_keys(overrides: Sequence[str]) -> dict[str, Any]:
    from igarape.study.overrides import apply_overrides

    return apply_overrides({}, [override.removeprefix("source.") for override in overrides])


def data_files(pattern: str) -> list[tuple[str, Path]]:
    """Find the files as a study's `path` would."""
    from igarape.data.fetching.local import find_local
    from igarape.storage.raw import RawStore
    from igarape.storage.workspace import Workspace

    found = find_local(pattern, Path(), RawStore(Workspace.find().raw))
    names_differ = len({path.name for path in found}) == len(found)
    return [(printable(path.name if names_differ else path.as_posix()), path) for path in found]


def _type(cells: "pd.Series") -> str:
    return _TYPES.get(cells.dtype.kind, "text")


def _print_columns(table: "pd.DataFrame") -> None:
    """A line for each column, so that a wide table fits the terminal."""
    from rich.box import SIMPLE_HEAD
    from rich.table import Column, Table

    from igarape.data.reading.shapes import excerpt, spell

    names, counts = Column("Column", overflow="fold"), Column("Values", justify="right", no_wrap=True)
    shown = Table(names, Column("Type", no_wrap=True), counts, Column("First rows", overflow="fold"), box=SIMPLE_HEAD)
    for name, cells in table.iloc[:, :_FIRST_COLUMNS].items():
        first = [excerpt([spell(cell)], 24) or "(missing)" for cell in cells.head(_FIRST_ROWS).tolist()]
        shown.add_row(printable(name), _type(cells), f"{cells.count():,}", printable(" | ".join(first)))
    out.print(shown, soft_wrap=False)
    if table.shape[1] > _FIRST_COLUMNS:
        out.print(f"  and {table.shape[1] - _FIRST_COLUMNS:,} more columns, which --json lists\n")
