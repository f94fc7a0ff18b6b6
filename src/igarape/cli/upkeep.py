"""`igarape promote`, `replay`, `clean` and `schema`."""

from typing import Annotated

import typer

from igarape.cli.options import Json, StudyName
from igarape.cli.output import out, print_findings, print_json, print_table, size_in_words, tell, working
from igarape.core.text import joined, text
from igarape.storage.workspace import Workspace


def promote(
    study: StudyName,
    version: Annotated[
        int | None,
        typer.Argument(
            metavar=f"[{text('VERSION')}]", help=str(text("A version from 'igarape status'. Left out: the newest."))
        ),
    ] = None,
) -> None:
    from igarape.pipeline.job import Job
    from igarape.pipeline.promotion import promote_version
    from igarape.storage.locks import study_lock
    from igarape.study.load import load_study

    workspace = Workspace.find()
    job = Job.of(load_study(study, workspace), workspace)
    with working(text("Promoting")) as progress, study_lock(workspace.create(), job.name, progress):
        done = promote_version(job, version)
    now = text("The champion of {name} is version {version:d}.", name=job.name, version=done.after)
    tell(joined(now, text("It was {version:d}.", version=done.before) if done.before else None))
    print_findings(done.findings)


def replay(
    run_id: Annotated[str, typer.Argument(metavar=str(text("RUN_ID")), help=str(text("A run from 'igarape status'.")))],
    as_json: Json = False,
) -> None:
    from igarape.pipeline.job import Services
    from igarape.pipeline.result import metric_label
    from igarape.runtime import replay as replaying

    with working(text("Replaying")) as progress:
        replayed = replaying.replay(Workspace.find(), run_id, Services(progress))
    logged = replayed.record.scores.metrics
    if as_json:
        libraries = {name: {"logged": then, "now": now} for name, (then, now) in replayed.libraries.items()}
        compared = {"metrics": replayed.metrics, "logged": logged, "same": replayed.same, "libraries": libraries}
        print_json({"study": replayed.record.study["name"], "run_id": run_id, **compared})
    else:
        kind = replayed.record.study["kind"]
        rows = [[metric_label(kind, name), repr(logged[name]), repr(replayed.metrics.get(name))] for name in logged]
        print_table([text("metric"), text("logged"), text("replayed")], rows, out)
        for name, (then, now) in replayed.libraries.items():
            tell(text("{library} was {then}, and is now {now}.", library=name, then=then or "—", now=now or "—"))
        tell(text("The metrics are the same.") if replayed.same else text("The metrics differ."), style="bold")
    raise typer.Exit(0 if replayed.same else 1)


def clean(
    keep: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help=str(text("Also drop each study's runs before the latest N, but never the champion's.")),
        ),
    ] = None,
) -> None:
    from igarape.pipeline import cleaning

    workspace = Workspace.find()
    if not workspace.exists():
        tell(text("There is no workspace at {folder}, and so nothing to clean.", folder=workspace.root))
        return
    with working(text("Cleaning")) as progress:
        freed = cleaning.clean(workspace, progress, keep)
    outputs, raw, kept = map(size_in_words, (freed.stage_outputs, freed.raw, freed.raw_kept))
    tell(text("Freed {outputs} of stage outputs and {raw} of raw files.", outputs=outputs, raw=raw))
    if freed.runs_dropped:
        tell(
            text(
                "Dropped {n:older run|older runs}, with {size} of models and files.",
                n=freed.runs_dropped,
                size=size_in_words(freed.runs),
            )
        )
        tell(text("Kept the {kept} of raw files that the other runs came from.", kept=kept))
        return
    tell(text("Kept every run, model and report, and the {kept} of raw files that they came from.", kept=kept))


def schema() -> None:
    from igarape.study.load import json_schema

    print_json(json_schema())
