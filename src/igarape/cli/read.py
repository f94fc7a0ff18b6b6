"""`igarape read`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from igarape.cli.options import Json, Set, output_option
from igarape.cli.output import out, print_findings, print_json, print_written, printable, shape_in_words, tell
from igarape.core.language import user_language
from igarape.core.text import Text, show, text

if TYPE_CHECKING:
    import pandas as pd

_TYPES = {"i": text("integer"), "f": text("number"), "b": text("boolean"), "M": text("date")}
_FIRST_ROWS, _FIRST_COLUMNS = 5, 100


def read(
    file: Annotated[
        str,
        typer.Argument(metavar=str(text("FILE")), help=str(text("A data file, or a quoted glob that stacks several."))),
    ],
    output: Annotated[Path | None, output_option(text("Write the table here: .parquet, .csv or .xlsx."))] = None,
    overrides: Set = None,
    as_json: Json = False,
) -> None:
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
        print_written(output)
    if as_json:
        columns = [
            {"name": name, "type": _type(cells), "non_null": int(cells.count())} for name, cells in table.items()
        ]
        print_json(
            {"rows": len(table), "columns": columns, "decisions": reading.decisions, "findings": reading.findings}
        )
        return
    tell(shape_in_words(file, *table.shape), style="bold")
    _print_columns(table)
    tell(text("Decisions"), style="bold")
    for decision in reading.decisions:
        out.print(f"  - {printable(decision)}")
    if reading.findings:
        tell(text("Findings"), style="bold")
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


def _type(cells: "pd.Series") -> Text:
    return _TYPES.get(cells.dtype.kind, text("text"))


def _print_columns(table: "pd.DataFrame") -> None:
    """A line for each column, so that a wide table fits the terminal."""
    from rich.box import SIMPLE_HEAD
    from rich.table import Column, Table

    from igarape.data.reading.shapes import excerpt, spell

    shown = Table(
        Column(str(text("Column")), overflow="fold"),
        Column(str(text("Type")), no_wrap=True),
        Column(str(text("Values")), justify="right", no_wrap=True),
        Column(str(text("First rows")), overflow="fold"),
        box=SIMPLE_HEAD,
    )
    for name, cells in table.iloc[:, :_FIRST_COLUMNS].items():
        first = [excerpt([spell(cell)], 24) or str(text("(missing)")) for cell in cells.head(_FIRST_ROWS).tolist()]
        shown.add_row(
            printable(name), str(_type(cells)), show(cells.count(), user_language()), printable(" | ".join(first))
        )
    out.print(shown, soft_wrap=False)
    if table.shape[1] > _FIRST_COLUMNS:
        out.print(f"  {text('and {n} more columns, which --json lists', n=table.shape[1] - _FIRST_COLUMNS)}\n")
