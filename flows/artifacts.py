"""What a flow run shows under Artifacts. Each is keyed by its study, so Prefect also lists it from run to run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from prefect import get_run_logger
from prefect.artifacts import create_link_artifact, create_markdown_artifact, create_table_artifact

from igarape.core.digests import digest_of_value
from igarape.core.errors import without_passwords
from igarape.core.markdown import escaped
from igarape.core.names import slug
from igarape.core.text import show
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
        get_run_logger().warning("%s", f"Something could not be shown: {without_passwords(str(error))}")


@only_for_show()
def show_sources(job: Job) -> None:
    """Call it before `ingest`, whose last manifest says what the files were."""
    before = last.inputs if (last := job.store.last("ingest")) else {}
    files = [file for fetched in (job.fetched or {}).values() for file in fetched.files]
    rows = [
        {
            "file": file.name,
            "change": "none" if file.digest in before.values() else "changed" if file.name in before else "new",
            "bytes": show(file.size),
            "first seen": file.retrieved,
            "address": file.address,
        }
        for file in files
    ]
    names, digests = {file.name for file in files}, {file.digest for file in files}
    rows += [{"file": name, "change": "gone"} for name in before.keys() - names if before[name] not in digests]
    _table(
        job, "sources", "The source files, and how they changed", sorted(rows, key=lambda row: row["change"] == "none")
    )


@only_for_show()
def show_checks(job: Job, done: StageResults) -> None:
    checks = gathered([notes_of(job, outputs) for outputs in outputs_of(done).values()]).checks
    rows = [
        {
            "result": "passed" if check.passed else f"failed ({check.action})",
            "check": str(check.description),
            "offending rows": show(check.failed),
            "found": str(check.problem or ""),
        }
        for check in sorted(checks, key=lambda check: check.passed)
    ]
    _table(job, "checks", "The checks of the data", rows)


@only_for_show()
def show_result(result: Result) -> None:
    job, scores, record, made = result.job, result.scores, result.record, outputs_of(result.steps)
    if "train" in made:
        fit = from_json(FitSummary, job.store.read(made["train"], "fit.json"))
        rows = [
            {"model": each.name} | {key: show(value) for key, value in each.scores.items()} for each in fit.candidates
        ]
        chosen = [{**row, "chosen": "yes" * (row["model"] == fit.name)} for row in rows or [{"model": fit.name}]]
        _table(job, "leaderboard", "The candidates, with their scores within the training rows", chosen)
    if scores:
        _table(job, "scores", "The scores, beside the strongest baseline", result.score_rows())
    if record:
        alerts = [finding for finding in result.findings if finding.level == "alert"]
        decision = "held" if result.held else "promoted" if result.champion_changed else "not promoted in this run"
        said = [*alerts, *result.changes]
        verdict = "\n\n".join([f"**Version {record.version}: {decision}**", *map(escaped, said)])
        create_markdown_artifact(verdict, _key(job, "verdict"), "What changed, and whether the model took over")
        if record.experiment_id:
            show_mlflow_run(job, record.experiment_id, record.run_id)
            report = links.mlflow_run(job.workspace, record.experiment_id, record.run_id, "/artifacts/report.html")
            create_link_artifact(report, "Open the report", _key(job, "report"), "The report")


@only_for_show()
def show_mlflow_run(job: Job, experiment_id: str, run_id: str) -> None:
    link = links.mlflow_run(job.workspace, experiment_id, run_id)
    create_link_artifact(link, "Open the MLflow run", _key(job, "mlflow"), "The run in MLflow")


def _table(job: Job, name: str, description: str, rows: list[dict[str, Any]]) -> None:
    if rows:
        more = f" (the first {MOST_ROWS} of {len(rows):,})" * (len(rows) > MOST_ROWS)
        create_table_artifact(rows[:MOST_ROWS], _key(job, name), description + more)


def _key(job: Job, name: str) -> str:
    """A key has only small letters, digits and dashes. A digest keeps apart the studies whose names lose others."""
    plain = slug(job.name)
    return "-".join(filter(None, [plain, digest_of_value(job.name)[:4] * (plain != job.name), name]))
