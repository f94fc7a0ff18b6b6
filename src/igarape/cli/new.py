"""`igarape new`."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from igarape.cli.options import Set, output_option
from igarape.cli.output import print_findings, tell
from igarape.cli.read import data_files, source_keys
from igarape.core.errors import IgarapeError, StudyError
from igarape.core.shell import command_line
from igarape.core.text import text
from igarape.study.reserved import unreserved


def new(
    file: Annotated[
        str,
        typer.Argument(metavar=str(text("FILE")), help=str(text("A data file, or a quoted glob that stacks several."))),
    ],
    target: Annotated[
        str | None, typer.Option(metavar=str(text("COLUMN")), help=str(text("The column to predict.")))
    ] = None,
    output: Annotated[
        Path | None,
        output_option(text("The study to write. Left out: named after the data.")),
    ] = None,
    kind: Annotated[
        str | None, typer.Option(help=str(text("The kind of study. Left out: as the target suggests.")))
    ] = None,
    time: Annotated[
        str | None,
        typer.Option(
            metavar=str(text("COLUMN")), help=str(text("The column that orders the rows in time, or 'none'."))
        ),
    ] = None,
    overrides: Set = None,
    force: Annotated[bool, typer.Option("--force", help=str(text("Replace the study if it exists.")))] = False,
) -> None:
    from igarape.data.sources.settings import Source
    from igarape.pipeline.overwriting import refuse_overwriting
    from igarape.study.problems import validated

    path = output or Path(f"{_name(Path(file).stem)}.yaml")
    files = data_files(file)
    refuse_overwriting(path, [data for _, data in files], is_study=True)
    if path.suffix not in (".yaml", ".yml"):
        raise StudyError(text("{path}: end a study's name with .yaml.", path=path))
    if path.exists() and not force:
        raise StudyError(text("{path} already exists. Give another name to -o, or replace it with --force.", path=path))
    keys = source_keys(overrides or ())
    reading_keys = {key: keys.pop(key) for key in list(keys) if key in Source.model_fields}
    reading_keys = {"path": _seen_from(path.parent, file), **reading_keys}
    source = validated(Source, reading_keys, "--set")

    from igarape.data.reading.read import read_files
    from igarape.storage.files import write_json, write_text
    from igarape.study.drafting.choices import choose, year_from_above
    from igarape.study.drafting.wording import SCHEMA_FILE, write_out
    from igarape.study.load import json_schema

    reading = read_files(files, source)
    given = {"name": _name(path.stem), "kind": kind, "source": reading_keys, "target": target, "time": time, **keys}
    given = {key: value for key, value in given.items() if value is not None}
    if above := year_from_above(reading, given):
        given["source"] = reading_keys | above
        reading = read_files(files, validated(Source, given["source"], "--set"))
    print_findings(reading.findings)  # first, as they may be why no study can be drafted
    draft = choose(reading, given)
    write_text(path, write_out(draft, reading, path.name))
    with suppress(IgarapeError):  # the schema only helps an editor, and a source such as `*.json` would read it
        refuse_overwriting(path.with_name(SCHEMA_FILE), [])
        write_json(path.with_name(SCHEMA_FILE), json_schema())
    tell(text("Wrote {path}: {kind} on {n} rows.", path=path, kind=draft.keys["kind"], n=len(reading.table)))
    tell(text("Look it over, then run: {command}", command=command_line("igarape", "run", path)))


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
