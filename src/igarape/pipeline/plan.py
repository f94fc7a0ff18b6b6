"""What each stage depends on, and so whether it must run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from igarape.core.digests import digest_of_value
from igarape.core.errors import DataError
from igarape.core.settings import Stage
from igarape.core.text import Text, text
from igarape.data.study import MAIN
from igarape.lifecycle.record import RECORD, Notes, Origin, read_record
from igarape.lifecycle.tracking.champion import still_logged
from igarape.pipeline.job import Job
from igarape.storage.documents import from_json
from igarape.storage.locks import failure_mark
from igarape.storage.manifest import Manifest, library_versions, product_digest
from igarape.storage.outputs import Outputs

_NOT_HASHED = "ingest/origin.json"
"""New bytes that parse to the same table are no reason to log a run again."""
_CREDITS = {"citation", "licence"}


@dataclass(frozen=True)
class StageResult:
    """What became, or would become, of one stage."""

    outputs: Outputs | None
    reason: Text | None = None
    """Why it runs; `None` when it is reused."""
    seconds: float = 0.0


StageResults = Mapping[Stage, StageResult]


class FailedChecks(DataError):
    """`done` ends with the stage whose checks stop the run."""

    done: StageResults


def outputs_of(done: StageResults) -> dict[str, Outputs]:
    """Return the outputs of the stages that have any, in order."""
    return {stage: step.outputs for stage, step in done.items() if step.outputs}


def matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def inputs_of(reads: Sequence[str], done: StageResults) -> dict[str, Outputs]:
    """Return the files that match a stage's `reads`, as `stage/name`, each with the outputs that hold it."""
    made = outputs_of(done).values()
    every = {f"{outputs.stage}/{name}": outputs for outputs in made for name in outputs.files}
    return {name: outputs for name, outputs in every.items() if matches(name, reads)}


def manifest_of(job: Job, stage: Stage, reads: Sequence[str], done: StageResults) -> Manifest:
    inputs = {name: outputs.files[name.partition("/")[2]] for name, outputs in inputs_of(reads, done).items()}
    inputs.pop(_NOT_HASHED, None)
    code = {"igarape": product_digest()}
    if stage == "ingest":
        for source, fetched in (job.fetched or {}).items():
            for position, file in enumerate(fetched.files):
                inputs[file.name if file.name not in inputs else f"{file.name} ({source} {position})"] = file.digest
    if stage in ("prepare", "log"):
        code |= {name: digest_of_value(source) for name, source in job.code.items()}
    return Manifest(stage, list(reads), inputs, _settings_of(job, stage), code, library_versions())


def _settings_of(job: Job, stage: Stage) -> dict[str, Any]:
    sources = job.study.sources()
    if stage == "ingest":
        gaps = [finding.text.say() for fetched in (job.fetched or {}).values() for finding in fetched.findings]
        return {name: each.model_dump(mode="json", exclude=_CREDITS) for name, each in sources.items()} | {"gaps": gaps}
    settings = job.study.resolved(stage)
    if "checks" in settings and any(check.depends_on_clock for check in job.data_study.checks):
        settings["today"] = job.today.isoformat()
    if stage == "log":
        settings |= {name: each.model_dump(include=_CREDITS) for name, each in sources.items()}
        # An edit that leaves today's table as it was may still change how the model reads a new file.
        settings |= {"experiment": bool(job.overrides), "study": job.definition}
    return settings


def look_up(job: Job, manifest: Manifest) -> StageResult:
    """Return the stage's outputs if they can be reused, else the reason to run it."""
    if job.forces(manifest.stage):
        return StageResult(None, text("asked to start from {stage}", stage=job.start))
    outputs = job.store.find(manifest)
    if outputs is None:
        last = job.store.last(manifest.stage)
        if last is None:
            return StageResult(None, text("first run"))
        return StageResult(
            None, text("an output is missing or damaged") if last.key == manifest.key else manifest.differences(last)
        )
    if manifest.stage == "log":
        if job.store.last("log") != manifest:
            return StageResult(None, text("another run was logged since"))
        if not still_logged(job.workspace, job.name, read_record(job.store.read(outputs, RECORD)).run_id):
            return StageResult(None, text("MLflow no longer has the run, or its champion"))
    return StageResult(outputs)


def plan(job: Job) -> dict[Stage, StageResult]:
    """Say what a run would do, without doing any of it. It ends early at a stage whose checks are known to fail.

    The tasks are slow to import, so what each reads is taken from its last manifest. Had that changed, so would the
    digest of the code.
    """
    steps: dict[Stage, StageResult] = {}
    for stage in job.stages:
        first_to_run = next((earlier for earlier, step in steps.items() if step.reason), None)
        if first_to_run:
            steps[stage] = StageResult(None, text("may follow {stage}", stage=first_to_run))
            continue
        last = job.store.last(stage)
        step = steps[stage] = look_up(job, manifest_of(job, stage, last.reads if last else [], steps))
        if step.outputs and notes_of(job, step.outputs).failure:
            break
    return steps


def latest(job: Job) -> StageResults:
    """Return the outputs of the latest run in the job's lane, as far as it came and they are still whole."""
    done: dict[Stage, StageResult] = {}
    reached = job.store.reached().get(job.store.lane)
    for stage in job.kind.stages if reached else ():
        if reached in done or not (outputs := (manifest := job.store.last(stage)) and job.store.find(manifest)):
            break
        done[stage] = StageResult(outputs)
    return done


def notes_of(job: Job, outputs: Outputs) -> Notes:
    return from_json(Notes, job.store.read(outputs, "notes.json"))


def failed_stage(job: Job, done: StageResults) -> Outputs | None:
    """Return the outputs of the last stage done, if its checks stop the study."""
    last = next(reversed(outputs_of(done).values()), None)
    return last if last and notes_of(job, last).failure else None


def is_unlogged_failure(job: Job, done: StageResults) -> bool:
    """Whether checks stop a run that goes up to `log`, and MLflow has not been told of it yet."""
    failed, mark = failed_stage(job, done), failure_mark(job.workspace, job.name)
    return failed is not None and "log" in job.stages and not (mark.exists() and mark.read_text("utf-8") == failed.key)


def stop_if_failed(job: Job, done: StageResults) -> None:
    """Raise if the checks of the last stage done, now or on an earlier run, stop the study."""
    if failed := failed_stage(job, done):
        made, failure = outputs_of(done), notes_of(job, failed).failure
        files = from_json(Origin, job.store.read(made["ingest"], "origin.json")).files[MAIN]
        names = [file.name for file in files] or [job.name]
        where = names[0] if len(names) == 1 else text("{first} and {n} more files", first=names[0], n=len(names) - 1)
        error = FailedChecks(
            text(
                "{where}: {failure}\nNo model was trained; an earlier champion stays in use.",
                where=where,
                failure=failure,
            )
        )
        error.done = done
        raise error
