"""`igarape new`."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from igarape.cli.options import Set
from igarape.cli.output import out, print_findings, printable
from igarape.cli.read import data_files, source_keys
from igarape.core.errors import IgarapeError, StudyError
from igarape.core.shell import command_line
from igarape.study.reserved import unreserved


def new(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A data file, or a quoted glob that stacks several.")],
    target: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column to predict.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The study to write. Left out: named after the data.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help="The kind of study. Left out: as the target suggests.")] = None,
    time: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that orders the rows in time, or 'none'.")
    ] = None,
    overrides: Set = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the study if it exists.")] = False,
) -> None:
    """Draft a commented study, ready to run. --set takes the keys of `source`, and the study's others."""
    from igarape.data.sources.settings import Source
    from igarape.pipeline.overwriting import refuse_overwriting
    from igarape.study.problems import validated

    path = output or Path(f"{_name(Path(file).stem)}.yaml")
    files = data_files(file)
    refuse_overwriting(path, [data for _, data in files], is_study=True)
    if path.suffix not in (".yaml", ".yml"):
        raise StudyError(f"{path}: end a study's name with .yaml.")
    if path.exists() and not force:
        raise StudyError(f"{path} already exists. Give another name to -o, or replace it with --force.")
    keys = source_keys(overrides or ())
    reading_keys = {key: keys.pop(key) for key in list(keys) if key in Source.model_fields}
    reading_keys = {"path": _seen_from(path.parent, file), **reading_keys}
    source = validated(Source, reading_keys, "--set")

    from igarape.data.reading.read import read_files
    from igarape.storage.files import write_json, write_text
    from igarape.study.drafting.choices import choose
    from igarape.study.drafting.wording import SCHEMA_FILE, write_out
    from igarape.study.load import json_schema

    reading = read_files(files, source)
    given = {"name": _name(path.stem), "kind": kind, "source": reading_keys, "target": target, "time": time, **keys}
    draft = choose(reading, {key: value for key, value in given.items() if value is not None})
    write_text(path, write_out(draft, reading, path.name))
    with suppress(IgarapeError):  # the schema only helps an editor, and a source such as `*.json` would read it
        refuse_overwriting(path.with_name(SCHEMA_FILE), [])
        write_json(path.with_name(SCHEMA_FILE), json_schema())
    out.print(f"Wrote {printable(path)}: {draft.keys['kind']} on {len(reading.table):,} rows.")
    print_findings(reading.findings)
    out.print(printable(f"Look it over, then run: {command_line('igarape', 'run', path)}"))


def _name(stem: str) -> str:
    return unreserved(re.sub(r"[^\w.-]+", "-", stem).strip("-._")[:80] or "study")


def _seen_from(folder: Path, file: str) -> str:
    """Return the data's path from the study's folder, so that the two can move together."""
    data = Path(file).expanduser()
    data = data.parent.resolve() / data.name
    try:
        return Path(os.path.relpath(data, folder.resolve())).as_posix()
    except ValueError:  # On Windows, another drive.
        return data.as_posix()
