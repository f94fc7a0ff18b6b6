"""`igarape predict`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from igarape.cli.options import Json, Set, StudyName, output_option
from igarape.cli.output import err, out, print_findings, print_json, print_table, tell
from igarape.cli.read import data_files
from igarape.core.language import user_language
from igarape.core.text import show, text
from igarape.storage.workspace import Workspace

SHOWN_ROWS = 10


def predict(
    study: StudyName,
    patterns: Annotated[
        list[str] | None,
        typer.Argument(
            metavar=f"[{text('FILE')}]...",
            help=str(text("Raw files; several stack. A forecast needs none.")),
        ),
    ] = None,
    output: Annotated[Path | None, output_option(text("A .csv, .parquet or .xlsx to write."))] = None,
    top: Annotated[int | None, typer.Option(min=1, help=str(text("How many items to recommend to each user.")))] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help=str(text("Add each column's effect on the prediction.")))
    ] = False,
    overrides: Set = None,
    as_json: Json = False,
) -> None:
    from igarape.pipeline.overwriting import refuse_overwriting
    from igarape.study.load import load_study

    workspace = Workspace.find().activate()
    files = list({path.resolve(): path for each in patterns or () for _, path in data_files(each)}.values())
    loaded = load_study(study, workspace, overrides or [])
    if output:
        refuse_overwriting(output, files, loaded)

    from igarape.data.export import write_table
    from igarape.lifecycle import predicting

    predicted = predicting.predict(workspace, loaded, files, top, explain=explain)
    table, console = predicted.table, err if as_json else out
    if output:
        write_table(table, output)
    else:
        last, ahead = table.tail(SHOWN_ROWS), "q10" in predicted.answers.predictions
        kept = [position for position in range(last.shape[1]) if position < 2 or position >= predicted.given_columns]
        kept = [at for at in kept if at < predicted.given_columns or not str(last.columns[at]).startswith("effect_")]
        if ahead:  # The deciles would not fit across a terminal.
            kept = [at for at, name in enumerate(last) if not re.fullmatch(r"q\d0|origin|probability_.*_by_then", name)]
        cells = last.iloc[:, kept].astype(object).where(last.iloc[:, kept].notna(), None).to_numpy().tolist()
        print_table(
            list(last.columns[kept]),
            [[_shown(cell) for cell in row] for row in cells],
            console,
        )
    made = text(
        "{n:prediction|predictions} by {name}, version {version:d}",
        n=len(table),
        name=loaded.study.name,
        version=predicted.version,
    )
    saved = text("{made}, saved in {output}.", made=made, output=output)
    tell(saved if output else text("{made}, not saved; -o FILE does that.", made=made), console)
    print_findings(predicted.findings, console, loaded.study.glossary(user_language()))
    if as_json:
        summary = {"study": loaded.study.name, "version": predicted.version, "rows": len(table), "output": output}
        print_json(summary | {"findings": predicted.findings})


def _shown(cell: object) -> str:
    """Whole numbers may be years, weeks or codes, and so get no thousands marks."""
    spec = (",.0f" if 1e7 <= abs(cell) < 1e15 else ".7g") if isinstance(cell, float) else "d" * (type(cell) is int)
    return show(cell, user_language(), spec)
