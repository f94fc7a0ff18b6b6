"""Running one stage, or reusing its outputs."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pyarrow

from igarape.core.settings import Stage
from igarape.lifecycle.record import Notes
from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import StageResult, StageResults, inputs_of, look_up, manifest_of, stop_if_failed
from igarape.pipeline.sources import with_files
from igarape.pipeline.stage_io import StageIO
from igarape.storage.manifest import Manifest
from igarape.storage.outputs import Outputs
from igarape.storage.workspace import switch_off_telemetry


@dataclass(frozen=True)
class StageCode:
    """A stage's function, with patterns for the files that it reads and writes."""

    name: Stage
    function: Callable[[Job, StageIO, Services], Notes]
    reads: Sequence[str]
    writes: Sequence[str]


def run_stage(job: Job, stage: StageCode, done: StageResults, services: Services) -> StageResult:
    """Bring one stage up to date, given the earlier ones. The caller holds the study's lock."""
    began = time.perf_counter()
    job = with_files(job, services.progress) if stage.name == "ingest" else job
    manifest = manifest_of(job, stage.name, stage.reads, done)
    found = look_up(job, manifest)
    if found.outputs is None:
        services.progress(f"{job.name}: {stage.name}")
        if services.mlflow_run and stage.name != "ingest":  # New bytes may parse to the same table.
            services.mlflow_run()
    outputs = found.outputs or compute(job, stage, manifest, done, services)
    job.store.remember(manifest)
    job.store.note_reached(stage.name)
    result = StageResult(outputs, found.reason, time.perf_counter() - began)
    stop_if_failed(job, {**done, stage.name: result})
    return result


def run_stages(job: Job, stages: Sequence[StageCode], services: Services | None = None) -> StageResults:
    """Run those of the stages that the job has, with no flow around them."""
    done: dict[Stage, StageResult] = {}
    for stage in (stage for stage in stages if stage.name in job.stages):
        done[stage.name] = run_stage(job, stage, done, services or Services())
    return done


def compute(job: Job, stage: StageCode, manifest: Manifest, done: StageResults, services: Services) -> Outputs:
    switch_off_telemetry()  # a cluster's worker has not been through the command
    with job.store.scratch(stage.name) as folder:
        io = StageIO(job.store, inputs_of(stage.reads, done), folder, stage.reads, [*stage.writes, "notes.json"])
        io.write_document("notes.json", stage.function(job, io, services))
        outputs = job.store.commit(manifest, folder)
    pyarrow.default_memory_pool().release_unused()
    return outputs
