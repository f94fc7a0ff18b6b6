"""What each stage depends on, and so whether it must run."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from igarape.pipeline.job import Job
from igarape.pipeline.record import RECORD, Notes, read_record
from igarape.settings import Stage
from igarape.store.digests import digest_of_value
from igarape.store.documents import from_json
from igarape.store.manifest import Manifest, library_versions, product_digest
from igarape.store.outputs import Outputs
from igarape.tracking.champion import still_logged

NEEDS: dict[Stage, tuple[str, ...]] = {
    "ingest": (),
    "validate": ("ingest/source.parquet",),
    "prepare": ("ingest/*.parquet", "validate/dropped.parquet"),
    "split": ("prepare/table.parquet",),
    "features": ("split/train.parquet", "split/test.parquet"),
    "train": ("ingest/side-*", "split/train.parquet", "split/test.parquet", "features/transformer.skops"),
    "evaluate": ("split/train.parquet", "split/test.parquet", "split/gap.parquet", "train/*"),
    "log": (
        "*/notes.json",
        "*/expectations.json",
        "*/offending.parquet",
        "ingest/settled.json",
        "ingest/origin.json",
        "ingest/*.parquet",
        "prepare/table.parquet",
        "prepare/series.json",
        "prepare/labels.json",
        "split/*",
        "train/*",
        "evaluate/*",
    ),
}
"""The earlier stages' files that each stage hashes, and may read."""
_NOT_HASHED = "ingest/origin.json"
"""New bytes that parse to the same table are no reason to log a run again."""
_CREDITS = {"citation", "licence"}


@dataclass(frozen=True)
class Step:
    """What became, or would become, of one stage."""

    outputs: Outputs | None
    reason: str | None = None
    """Why it runs; `None` when it is reused."""
    seconds: float = 0.0


Done = Mapping[Stage, Step]


def outputs_of(done: Done) -> dict[str, Outputs]:
    """Return the outputs of the stages that have any, in order."""
    return {stage: step.outputs for stage, step in done.items() if step.outputs}


def inputs_of(stage: Stage, done: Done) -> dict[str, Outputs]:
    """Return the files that `stage` may read, as `stage/name`, each with the outputs that hold it."""
    made = outputs_of(done).values()
    every = {f"{outputs.stage}/{name}": outputs for outputs in made for name in outputs.files}
    return {name: outputs for name, outputs in every.items() if any(fnmatchcase(name, need) for need in NEEDS[stage])}


def manifest_of(job: Job, stage: Stage, done: Done) -> Manifest:
    inputs = {name: outputs.files[name.partition("/")[2]] for name, outputs in inputs_of(stage, done).items()}
    inputs.pop(_NOT_HASHED, None)
    code = {"igarape": product_digest()}
    if stage == "ingest":
        for source, fetched in (job.fetched or {}).items():
            for position, file in enumerate(fetched.files):
                inputs[file.name if file.name not in inputs else f"{file.name} ({source} {position})"] = file.digest
    if stage in ("prepare", "log"):
        code |= {name: digest_of_value(source) for name, source in job.code.items()}
    return Manifest(stage, inputs, _settings_of(job, stage), code, library_versions())


def _settings_of(job: Job, stage: Stage) -> dict[str, Any]:
    sources = job.study.sources()
    if stage == "ingest":
        gaps = [str(finding) for fetched in (job.fetched or {}).values() for finding in fetched.findings]
        return {name: each.model_dump(mode="json", exclude=_CREDITS) for name, each in sources.items()} | {"gaps": gaps}
    settings = job.study.resolved(stage)
    if "checks" in settings and any(check.depends_on_clock for check in job.data_study.checks):
        settings["today"] = job.today.isoformat()
    if stage == "log":
        settings |= {name: each.model_dump(include=_CREDITS) for name, each in sources.items()}
        settings["experiment"] = bool(job.overrides)
    return settings


def look_up(job: Job, manifest: Manifest) -> Step:
    """Return the stage's outputs if they can be reused, else the reason to run it."""
    if job.forces(manifest.stage):
        return Step(None, f"asked to start from {job.start}")
    outputs = job.store.find(manifest)
    if outputs is None:
        last = job.store.last(manifest.stage)
        if last is None:
            return Step(None, "first run")
        return Step(None, "an output is missing or damaged" if last.key == manifest.key else manifest.differences(last))
    if manifest.stage == "log":
        if job.store.last("log") != manifest:
            return Step(None, "another run was logged since")
        if not still_logged(job.workspace, job.name, read_record(job.store.read(outputs, RECORD)).run_id):
            return Step(None, "MLflow no longer has the run, or its champion")
    return Step(outputs)


def foresee(job: Job) -> dict[Stage, Step]:
    """Say what a run would do, without doing any of it. It ends early at a stage whose checks are known to fail."""
    steps: dict[Stage, Step] = {}
    for stage in job.stages:
        first_to_run = next((earlier for earlier, step in steps.items() if step.reason), None)
        if first_to_run:
            steps[stage] = Step(None, f"may follow {first_to_run}")
            continue
        step = steps[stage] = look_up(job, manifest_of(job, stage, steps))
        if step.outputs and notes_of(job, step.outputs).failure:
            break
    return steps


def notes_of(job: Job, outputs: Outputs) -> Notes:
    return from_json(Notes, job.store.read(outputs, "notes.json"))
