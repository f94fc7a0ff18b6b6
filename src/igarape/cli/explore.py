"""`igarape explore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from igarape.cli.options import Set, output_option
from igarape.cli.output import err, out, print_findings, print_written, shape_in_words, tell
from igarape.cli.read import data_files, source_keys
from igarape.core.errors import DataError, StudyError
from igarape.core.findings import warning
from igarape.core.language import Language, user_language
from igarape.core.text import text
from igarape.storage.workspace import Workspace

if TYPE_CHECKING:
    from igarape.report.explore.description import Subject
    from igarape.study.load import StudyFile


def explore(
    what: Annotated[
        str,
        typer.Argument(metavar=str(text("FILE_OR_STUDY")), help=str(text("A data file, a quoted glob, or a study."))),
    ],
    output: Annotated[Path | None, output_option(text("The page to write. Left out: explore.html."))] = None,
    mirror: Annotated[
        Path | None, typer.Option(help=str(text("For a study, a folder of copies to read instead of downloading.")))
    ] = None,
    overrides: Set = None,
) -> None:
    from igarape.pipeline.overwriting import refuse_overwriting
    from igarape.storage.files import write_text
    from igarape.study.load import bundled_studies, load_study, name_in, workspace_studies

    workspace, output = Workspace.find(), output or Path("explore.html")
    if output.suffix.lower() not in (".html", ".htm"):
        raise StudyError(text("{output}: end the page's name with .html.", output=output))
    named = not Path(what).is_file() and what in (*bundled_studies(), *map(name_in, workspace_studies(workspace)))
    if named or Path(what).suffix.lower() in (".yaml", ".yml"):
        file = load_study(what, workspace, overrides or [])
        refuse_overwriting(output, [], file)
        subject, language = _of_study(file, workspace, mirror), file.study.language
    else:
        subject, language = _of_files(what, overrides or [], output)
    if subject.table.empty:
        raise DataError(text("{name} has no rows to describe.", name=subject.name))
    from igarape.report.explore.page import render_exploration

    page, findings = render_exploration(subject, language)
    write_text(output, page)
    tell(shape_in_words(subject.name, *subject.table.shape), style="bold")
    print_findings(findings, glossary=subject.glossary)
    print_written(output, out)


def _of_files(pattern: str, overrides: list[str], output: Path) -> "tuple[Subject, Language]":
    from igarape.core.study import Study
    from igarape.data.reading.read import read_files
    from igarape.data.sources.settings import Source
    from igarape.pipeline.overwriting import refuse_overwriting
    from igarape.report.explore.description import Subject
    from igarape.study.problems import validated

    keys, files = source_keys(overrides), data_files(pattern)
    language = validated(
        Study, {"name": "table", "kind": "", "language": keys.pop("language", user_language())}, "--set"
    ).language
    refuse_overwriting(output, [path for _, path in files])
    reading = read_files(files, validated(Source, {**keys, "path": pattern}, "--set"))
    return Subject(Path(pattern).name, reading.table, reading.findings), language


def _of_study(file: "StudyFile", workspace: Workspace, mirror: Path | None) -> "Subject":
    """Its stages run here, with no servers, and a failed check does not stop them."""
    from igarape.lifecycle.record import Notes, gathered
    from igarape.pipeline.job import Job
    from igarape.pipeline.rerun import PREPARED, outputs_aside
    from igarape.pipeline.sources import with_files
    from igarape.report.explore.description import Subject
    from igarape.storage.locks import study_lock

    job = Job.of(file, workspace.activate().create(), mirror=mirror.resolve() if mirror else None)
    if "prepare" not in job.stages:
        raise StudyError(text("{name} is a simulation, and has no table to describe.", name=job.name))
    from igarape.tasks import ingest, prepare, validate

    with study_lock(job.workspace, job.name, err.print):
        io = outputs_aside(with_files(job), [task.code for task in (ingest, validate, prepare)])
        notes = gathered([io.document(Notes, name) for name in io.inputs if name.endswith("/notes.json")])
        study = job.data_study
        failed = [
            warning("check-failed", "The check {check} fails: {problem}.", check=each.description, problem=each.problem)
            for each in notes.checks
            if not each.passed and each.action == "stop"
        ]
        return Subject(
            job.name,
            io.table(PREPARED),
            [*failed, *notes.findings],
            study.time,
            study.groups,
            study.outcome,
            study.glossary(),
        )
