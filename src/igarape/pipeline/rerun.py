"""Rebuilding an earlier run's tables and model from its raw snapshots, to review a new run against."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from igarape.core.errors import IgarapeError
from igarape.core.settings import Stage
from igarape.data.fetching.fetched import Fetched
from igarape.data.sources.settings import ORIGINS
from igarape.data.study import DataStudy
from igarape.lifecycle.record import RunRecord
from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import StageResult, inputs_of, manifest_of
from igarape.pipeline.runner import StageCode, compute
from igarape.pipeline.stage_io import StageIO

PREPARED = "prepare/table.parquet"
Rerun = Callable[..., StageIO | None]
"""`rerun`, with the job and the stages given."""


def has_same_bytes(job: Job, record: RunRecord) -> bool:
    """Whether the job's sources are as they were in that run, leaving aside those that an edit put in."""
    then, now = _files_then(job, record), job.fetched or {}
    return all([file.digest for file in then[name].files] == [file.digest for file in now[name].files] for name in now)


def rerun(
    job: Job, stages: Sequence[StageCode], record: RunRecord, stop: Stage, *, own_study: bool = False
) -> StageIO | None:
    """Take a run's bytes through the job's study, or through the run's own, and open all the outputs up to `stop`.

    They are usually still there from that run. Returns `None` if the bytes are lost or the study cannot use them.
    """
    if own_study:
        files = {name: Fetched(each) for name, each in record.origin.files.items()}
        then = replace(job, study=record.parsed_study(), code=record.code, fetched=files)
    else:
        then = replace(job, fetched=_files_then(job, record))
    if not isinstance(then.study, DataStudy):
        return None
    then = replace(then, stop=stop, today=record.day)
    try:
        io = outputs_aside(then, stages)
    except (IgarapeError, KeyError):
        return None
    return io if own_study or set(job.data_study.role_columns()) <= set(io.columns(PREPARED)) else None


def outputs_aside(job: Job, stages: Sequence[StageCode]) -> StageIO:
    """Open the outputs of the job's stages, made whatever their checks say and without counting as its latest."""
    done: dict[Stage, StageResult] = {}
    for stage in (stage for stage in stages if stage.name in job.stages):
        manifest = manifest_of(job, stage.name, stage.reads, done)
        done[stage.name] = StageResult(job.store.find(manifest) or compute(job, stage, manifest, done, Services()))
    return StageIO(job.store, inputs_of(["*"], done), Path())


def _files_then(job: Job, record: RunRecord) -> dict[str, Fetched]:
    """Return the run's files for each of the job's sources, less those that an edit of the study has put aside."""
    files, kept = dict(job.fetched or {}), record.origin.files
    before, now = (
        {
            name: source.model_dump(include={*ORIGINS, "years", "each", "table"})
            for name, source in study.sources().items()
        }
        for study in (record.parsed_study(), job.study)
    )
    for name in (name for name in now if files[name].files):
        if same := next((each for each in (name, *before) if before.get(each) == now[name] and kept.get(each)), None):
            files[name] = Fetched(kept[same], files[name].findings)
        elif kept.get(name) and before[name] not in now.values():
            # Fewer years, say. Another file altogether is still held against the old one.
            wanted = {file.name for file in files[name].files}
            files[name] = Fetched([file for file in kept[name] if file.name in wanted] or kept[name])
    return files
