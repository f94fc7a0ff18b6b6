"""Getting the present bytes of a job's sources, of which some may be other studies' tables."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from igarape.core.errors import DataError, StudyError
from igarape.core.text import Label, joined, text
from igarape.data.fetching.fetched import Fetched
from igarape.data.sources.fetch import fetch
from igarape.data.sources.settings import Source
from igarape.lifecycle.record import RECORD, read_record
from igarape.lifecycle.tracking.champion import find_champion
from igarape.pipeline.job import Job, quietly
from igarape.pipeline.plan import latest, outputs_of
from igarape.storage.locks import study_lock
from igarape.storage.raw import CHUNK
from igarape.study.load import load_upstream

_TABLES = {"prepared": ("prepare", "table.parquet"), "predictions": ("evaluate", "predictions.parquet")}


def with_files(job: Job, progress: Callable[[Label], None] = quietly) -> Job:
    """Return the job with its sources' current bytes kept, unless it already has them."""
    if job.fetched is not None:
        return job
    fetched = {
        name: _of_study(job, source, progress)
        if source.study
        else fetch(source, job.path.parent, job.raw, mirror=job.mirror, progress=progress)
        for name, source in job.study.sources().items()
    }
    return replace(job, fetched=fetched)


def upstream_of(job: Job) -> list[Job]:
    """Return a job for each study whose table this one reads."""
    return [_job_of(job, source) for source in job.study.sources().values() if source.study]


def with_upstream(jobs: Sequence[Job]) -> list[Job]:
    """Return the jobs in an order in which each follows the studies that it reads, adding those that are not there."""
    ordered: list[Job] = []

    def visit(job: Job, readers: list[str]) -> None:
        if job.name in readers:
            circle = joined(job.name)
            for reader in reversed(readers[readers.index(job.name) :]):
                circle = text("{reader} reads {read}", reader=reader, read=circle)
            raise StudyError(
                text("source.study: studies cannot read each other in a circle, but {circle}.", circle=circle)
            )
        for other in upstream_of(job):
            if not any(is_same_run(other, each) for each in ordered):
                visit(next((each for each in jobs if is_same_run(other, each)), other), [*readers, job.name])
        if not any(job is each for each in ordered):
            ordered.append(job)

    for job in jobs:
        visit(job, [])
    return ordered


def is_same_run(upstream: Job, other: Job) -> bool:
    """Whether running `other` brings the `upstream` study wholly up to date."""
    return other.path == upstream.path and not other.overrides and other.stages == upstream.stages


def failed_upstream(job: Job, failed: Sequence[Job]) -> Job | None:
    return next((other for other in upstream_of(job) for each in failed if is_same_run(other, each)), None)


def not_after(upstream: Job) -> DataError:
    return DataError(
        text("source.study: {name} failed, so this study did not run. Mend that one first.", name=upstream.name)
    )


def _job_of(reader: Job, source: Source) -> Job:
    return Job.of(
        load_upstream(reader.path, str(source.study), reader.workspace), reader.workspace, mirror=reader.mirror
    )


def _of_study(reader: Job, source: Source, progress: Callable[[Label], None]) -> Fetched:
    """The table is kept like any file, so the run can be replayed after the other study has moved on."""
    job, table = _job_of(reader, source), source.table or "prepared"
    stage, file = _TABLES[table]
    if job.name == reader.name or stage not in job.stages or "ingest" not in job.stages:
        raise StudyError(
            text(
                "source.study: {name} cannot give {reader} a table. Name another study of rows.",
                name=job.name,
                reader=reader.name,
            )
        )
    with study_lock(job.workspace, job.name, progress):
        made = outputs_of(latest(job))
        if "log" not in made or file not in made[stage].files:
            raise DataError(
                text(
                    "source.study: {name} has no finished run with a table '{table}'. Run it first.",
                    name=job.name,
                    table=table,
                )
            )
        record, champion = read_record(job.store.read(made["log"], RECORD)), find_champion(job.workspace, job.name)
        if record.review.held and (champion is None or champion.version != record.version):
            raise DataError(
                text("source.study: the last refresh of {name} was held. Mend its data, or promote it.", name=job.name)
            )
        with job.store.open(made[stage], file) as stream:
            chunks = iter(partial(stream.read, CHUNK), b"")
            return Fetched([job.raw.keep_bytes(chunks, f"{job.name}-{table}.parquet", f"study:{job.name}/{table}")])
