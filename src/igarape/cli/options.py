"""The arguments that several commands share."""

from glob import escape
from pathlib import Path
from typing import Annotated

import typer


def complete_study(incomplete: str) -> list[str]:
    from igarape.study.load import bundled_studies

    files = [str(path) for path in Path().glob(f"{escape(incomplete)}*.y*ml")] if not Path(incomplete).anchor else []
    return [*files, *(name for name in bundled_studies() if name.startswith(incomplete))]


StudyName = Annotated[
    str, typer.Argument(metavar="STUDY", help="A study file, or a study's name.", autocompletion=complete_study)
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document on standard output.")]
Set = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a key; the value is YAML. Repeatable.")
]
Mirror = Annotated[
    Path | None,
    typer.Option(metavar="DIR", exists=True, file_okay=False, resolve_path=True, help="Read downloads from here."),
]
Port = Annotated[int | None, typer.Option(min=1, max=65535, help="Listen here. Left out: the usual port, if free.")]
