"""The arguments that several commands share."""

from glob import escape
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Any

import typer

from igarape.core.text import Text, text


def complete_study(incomplete: str) -> list[str]:
    from igarape.study.load import bundled_studies

    files = [str(path) for path in Path().glob(f"{escape(incomplete)}*.y*ml")] if not Path(incomplete).anchor else []
    return [*files, *(name for name in bundled_studies() if name.startswith(incomplete))]


StudyName = Annotated[
    str,
    typer.Argument(
        metavar=str(text("STUDY")), help=str(text("A study file, or a study's name.")), autocompletion=complete_study
    ),
]
Json = Annotated[bool, typer.Option("--json", help=str(text("Print one JSON document on standard output.")))]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar=str(text("KEY=VALUE")), help=str(text("Override a key; the value is YAML. Repeatable."))
    ),
]
Mirror = Annotated[
    Path | None,
    typer.Option(
        metavar=str(text("DIR")),
        exists=True,
        file_okay=False,
        resolve_path=True,
        help=str(text("Read downloads from here.")),
    ),
]
Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help=str(text("Listen here. Left out: the usual port, if free.")))
]


def output_option(said: Text) -> Any:
    """Windows' shells leave a `~` as it was typed."""
    return typer.Option("--output", "-o", help=str(said), callback=lambda path: path and Path(expanduser(path)))  # noqa: PTH111
