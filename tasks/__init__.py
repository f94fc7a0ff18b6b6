"""The Prefect tasks, one per stage.

Each takes the job and what the earlier stages gave, and gives that back with its own step added. They pass
addresses and digests, never frames.
"""

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE

from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import Done
from igarape.pipeline.runner import run_stage
from igarape.settings import STAGES, Stage


def _task_of(stage: Stage) -> Task[..., Done]:
    # Prefect's own cache sees neither a changed file nor a deleted output; the stage's manifest does.
    @task(name=stage, task_run_name=stage, cache_policy=NO_CACHE, persist_result=False)
    def run(job: Job, done: Done | None = None, services: Services | None = None) -> Done:
        step = run_stage(job, stage, done or {}, services)
        get_run_logger().info("%s", f"Ran: {step.reason}" if step.reason else "Reused: nothing changed")
        return {**(done or {}), stage: step}

    return run


TASKS = {stage: _task_of(stage) for stage in STAGES}
ingest, validate, prepare, split, features, train, evaluate, log = TASKS.values()
