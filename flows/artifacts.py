"""What a flow run shows under Artifacts. Each is keyed by its study, so Prefect also lists it from run to run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prefect import get_run_logger
from prefect.artifacts import create_link_artifact, create_markdown_artifact, create_table_artifact

from igarape.core.digests import digest_of_value
from igarape.core.errors import without_passwords
from igarape.core.language import user_language
from igarape.core.markdown import escaped
from igarape.core.names import slug
from igarape.core.text import Text, show, text
from igarape.lifecycle.record import gathered
from igarape.pipeline import links
from igarape.pipeline.fits import FitSummary
from igarape.pipeline.job import Job
from igarape.pipeline.plan import StageResults, notes_of, outputs_of
from igarape.pipeline.result import Result
from igarape.storage.documents import from_json

MOST_ROWS = 200


@contextmanager
def only_for_show() -> Iterator[None]:
    """A run is no worse for something that could not be shown."""
    try:
        yield
    except Exception as error:
        said = text("Something could not be shown: {error}", error=without_passwords(str(error)))
        get_run_logger().warning("%s", said)


@only_for_show()
def show_sources(job: Job) -> None:
    """Call it before `ingest`, whose last manifest says what the files were."""
    before = last.inputs if (last := job.store.last("ingest")) else {}
    files = [file for fetched in (job.fetched or {}).values() for file in fetched.files]
    same, changed, new = text("none"), text("changed"), text("new")
    rows: list[list[object]] = [
        [
            file.name,
            same if file.digest in before.values() else changed if file.name in before else new,
            file.size,
            file.retrieved,
            file.address,
        ]
        for file in files
    ]
    names, digests = {file.name for file in files}, {file.digest for file in files}
    rows += [[name, text("gone")] for name in before.keys() - names if before[name] not in digests]
    rows.sort(key=lambda row: row[1] == same)
    headers = [text("file"), text("change"), "bytes", text("first seen"), text("address")]
    _table(job, "sources", text("The source files, and how they changed"), headers, rows)


@only_for_show()
def show_checks(job: Job, done: StageResults) -> None:
    checks = gathered([notes_of(job, outputs) for outputs in outputs_of(done).values()]).checks
    rows = [
        [
            text("passed") if check.passed else text("failed ({action})", action=check.action),
            check.description,
            check.failed,
            check.problem,
        ]
        for check in sorted(checks, key=lambda check: check.passed)
    ]
    headers = [text("result"), text("check"), text("offending rows"), text("found")]
    _table(job, "checks", text("The checks of the data"), headers, rows)


@only_for_show()
def show_result(result: Result) -> None:
    job, scores, record, made = result.job, result.scores, result.record, outputs_of(result.steps)
    if "train" in made:
        _show_candidates(job, from_json(FitSummary, job.store.read(made["train"], "fit.json")))
    if scores:
        rows = result.score_rows()
        about = text("The scores, beside the strongest baseline")
        _table(job, "scores", about, list(rows[0]), [list(row.values()) for row in rows])
    if record:
        alerts = [finding for finding in result.findings if finding.level == "alert"]
        decision = text("promoted") if result.champion_changed else text("not promoted in this run")
        title = text(
            "Version {version:d}: {decision}",
            version=record.version,
            decision=text("held") if result.held else decision,
        )
        verdict = "\n\n".join([f"**{title}**", *map(escaped, [*alerts, *result.changes])])
        about = text("What changed, and whether the model took over")
        create_markdown_artifact(verdict, _key(job, "verdict"), str(about))
        if record.experiment_id:
            show_mlflow_run(job, record.experiment_id, record.run_id)
            report = links.mlflow_run(job.workspace, record.experiment_id, record.run_id, "/artifacts/report.html")
            create_link_artifact(report, str(text("Open the report")), _key(job, "report"), str(text("The report")))


def _show_candidates(job: Job, fit: FitSummary) -> None:
    scores = [(each.name, each.scores) for each in fit.candidates] or [(fit.name, {})]
    keys = list(dict.fromkeys(key for _, each in scores for key in each))
    rows = [[name, *map(each.get, keys), text("yes") if name == fit.name else None] for name, each in scores]
    about = text("The candidates, with their scores within the training rows")
    _table(job, "leaderboard", about, [text("model"), *keys, text("chosen")], rows)


@only_for_show()
def show_mlflow_run(job: Job, experiment_id: str, run_id: str) -> None:
    link = links.mlflow_run(job.workspace, experiment_id, run_id)
    create_link_artifact(link, str(text("Open the MLflow run")), _key(job, "mlflow"), str(text("The run in MLflow")))


def _table(job: Job, name: str, about: Text, headers: Sequence[object], rows: Sequence[Sequence[object]]) -> None:
    """Show a table in the user's language. A row may end early."""
    if len(rows) > MOST_ROWS:
        about = text("{about} (the first {shown} of {n})", about=about, shown=MOST_ROWS, n=len(rows))
    shown = [
        {str(header): show(cell, user_language()) for header, cell in zip(headers, row, strict=False)}
        for row in rows[:MOST_ROWS]
    ]
    if shown:
        create_table_artifact(shown, _key(job, name), str(about))


def _key(job: Job, name: str) -> str:
    """A key has only small letters, digits and dashes. A digest keeps apart the studies whose names lose others."""
    plain = slug(job.name)
    return "-".join(filter(None, [plain, digest_of_value(job.name)[:4] * (plain != job.name), name]))
