"""`igarape promote`, `replay`, `clean` and `schema`."""

from typing import Annotated

import typer
from rich.filesize import decimal

from igarape.cli.options import Json, StudyName
from igarape.cli.output import out, print_findings, print_json, print_table, working
from igarape.storage.workspace import Workspace


def promote(
    study: StudyName,
    version: Annotated[
        int | None, typer.Argument(help="A version from 'igarape status'. Left out: the newest.")
    ] = None,
) -> None:
    """Choose a study's champion by hand, or roll back to an older one."""
    from igarape.pipeline.job import Job
    from igarape.pipeline.promotion import promote_version
    from igarape.storage.locks import study_lock
    from igarape.study.load import load_study

    workspace = Workspace.find()
    job = Job.of(load_study(study, workspace), workspace)
    with working("Promoting") as progress, study_lock(workspace.create(), job.name, progress):
        done = promote_version(job, version)
    out.print(f"The champion of {job.name} is version {done.after}." + f" It was {done.before}." * bool(done.before))
    print_findings([done.unsent] if done.unsent else [])


def replay(run_id: Annotated[str, typer.Argument(help="A run from 'igarape status'.")], as_json: Json = False) -> None:
    """Run an old run again from its kept bytes and study, and compare the metrics. Exits with 1 if they differ."""
    from igarape.pipeline.job import Services
    from igarape.runtime import replay as replaying

    with working("Replaying") as progress:
        replayed = replaying.replay(Workspace.find(), run_id, Services(progress))
    logged = replayed.record.scores.metrics
    if as_json:
        libraries = {name: {"logged": then, "now": now} for name, (then, now) in replayed.libraries.items()}
        compared = {"metrics": replayed.metrics, "logged": logged, "same": replayed.same, "libraries": libraries}
        print_json({"study": replayed.record.study["name"], "run_id": run_id, **compared})
    else:
        rows = [[name, repr(value), repr(replayed.metrics.get(name))] for name, value in logged.items()]
        print_table(["metric", "logged", "replayed"], rows, out)
        for name, (then, now) in replayed.libraries.items():
            out.print(f"{name} was {then}, and is now {now}.")
        out.print("The metrics are the same." if replayed.same else "The metrics differ.", style="bold")
    raise typer.Exit(0 if replayed.same else 1)


def clean() -> None:
    """Free disk: remove stage outputs, and raw versions that no logged run was made from."""
    from igarape.pipeline import cleaning

    workspace = Workspace.find()
    if not workspace.exists():
        out.print(f"There is no workspace at {workspace.root}, and so nothing to clean.")
        return
    with working("Cleaning") as progress:
        freed = cleaning.clean(workspace, progress)
    out.print(f"Freed {decimal(freed.stage_outputs)} of stage outputs and {decimal(freed.raw)} of raw files.")
    out.print(f"Kept every run, model and report, and the {decimal(freed.raw_kept)} of raw files that they came from.")


def schema() -> None:
    """Print the study file's JSON Schema, for editors."""
    from igarape.study.load import json_schema

    print_json(json_schema())
