"""Running one stage, or reusing it."""

import time
from dataclasses import replace
from importlib import import_module

from igarape.errors import DataError
from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import Done, Step, inputs_of, look_up, manifest_of, notes_of, outputs_of
from igarape.pipeline.record import Origin
from igarape.settings import Stage
from igarape.store.documents import from_json
from igarape.store.manifest import Manifest
from igarape.store.outputs import Outputs
from igarape.study.schema import MAIN
from igarape.workspace import switch_off_telemetry


def run_stage(job: Job, stage: Stage, done: Done, services: Services | None = None) -> Step:
    """Bring one stage up to date, given the earlier ones. The caller holds the study's lock."""
    began = time.perf_counter()
    services = services or Services()
    if stage == "ingest":
        job = job.with_files(services.progress)
    manifest = manifest_of(job, stage, done)
    step = look_up(job, manifest)
    if step.outputs is None:
        services.progress(f"{job.name}: {stage}")
    outputs = step.outputs or _compute(job, manifest, done, services)
    job.store.remember(manifest)
    stop_if_failed(job, {**done, stage: Step(outputs)})
    return Step(outputs, step.reason, time.perf_counter() - began)


def run_stages(job: Job, services: Services | None = None) -> dict[Stage, Step]:
    """Run all the job's stages in this process, with no flow around them."""
    done: dict[Stage, Step] = {}
    for stage in job.stages:
        done[stage] = run_stage(job, stage, done, services)
    return done


def outputs_aside(job: Job) -> list[Outputs]:
    """Find or compute the job's outputs, whatever its checks say, without their counting as the study's latest."""
    done: dict[Stage, Step] = {}
    for stage in job.stages:
        manifest = manifest_of(job, stage, done)
        done[stage] = Step(job.store.find(manifest) or _compute(job, manifest, done, Services()))
    return list(outputs_of(done).values())


def stop_if_failed(job: Job, done: Done) -> None:
    """Raise if the checks of the last stage done, now or on an earlier run, stop the study."""
    made = outputs_of(done)
    if made and (failure := notes_of(job, made[next(reversed(made))]).failure):
        files = from_json(Origin, job.store.read(made["ingest"], "origin.json")).files[MAIN]
        names = [file.name for file in files] or [job.name]
        where = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more files"
        raise DataError(f"{where}: {failure}\nNo model was trained; an earlier champion stays in use.")


def _compute(job: Job, manifest: Manifest, done: Done, services: Services) -> Outputs:
    switch_off_telemetry()  # a cluster's worker has not been through the command
    import pyarrow

    from igarape.pipeline.desk import Desk

    stage = manifest.stage
    # Ingest hashes the sources wherever the study names them, and the log records the study whole.
    seen = job if stage in ("ingest", "log") else replace(job, study=job.study.seen_by(stage), fetched=None)
    if stage == "prepare":
        services = replace(services, memory=job.data_study.source.limits.memory)
    with job.store.scratch(stage) as folder:
        desk = Desk(job.store, inputs_of(stage, done), folder)
        notes = import_module(f"igarape.pipeline.stages.{stage}").run(seen, desk, services)
        desk.write_document("notes.json", notes)
        outputs = job.store.commit(manifest, folder)
    pyarrow.default_memory_pool().release_unused()
    return outputs
