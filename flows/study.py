"""The flow that takes a study through its stages."""

from collections.abc import Collection
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger
from prefect.runtime import flow_run
from prefect.task_runners import TaskRunner

from igarape.flows.recovery import close_abandoned, close_late_tasks
from igarape.pipeline.failures import watched
from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import Done
from igarape.pipeline.result import conclude
from igarape.services.attendance import sign_off
from igarape.settings import Stage
from igarape.store.locks import study_lock
from igarape.study.load import load_study, notify_of
from igarape.tasks import TASKS
from igarape.workspace import Workspace

FLOW_NAME = "study"
# Not a parameter, which Prefect would store with any webhook's address in it; nor a closure, which Dask would pickle.
_request: ContextVar[tuple[Job, Services, Collection[Stage]]] = ContextVar("request")


@flow(name=FLOW_NAME, persist_result=False)
def run_study(study: str, workspace: str, start: Stage | None = None, mirror: str | None = None) -> dict[str, Any]:
    """Run a study, reusing the stages whose inputs have not changed.

    Args:
        study: The study's file, relative to the workspace, or its name.
        workspace: The workspace's folder, absolute or from the worker's folder.
        start: Run this stage and the later ones even if nothing changed.
        mirror: A folder of local copies to read instead of downloading.
    """
    place = Workspace(Path(workspace).resolve()).create().activate()
    close_abandoned(place)
    reference = place.root / study if (place.root / study).is_file() else study
    logger = get_run_logger()
    with watched(*notify_of(reference, place)):
        name = load_study(reference, place).study.name
        with study_lock(place, name, logger.info):
            file = load_study(reference, place)  # again: it may have been edited during the wait
            job = Job.of(file, place, start=start, mirror=place.root / mirror if mirror else None)
            summary = conclude(job, _through_stages(job, Services())).summary()
    for line in [*summary["findings"], *summary.get("changes", ()), summary["metrics"]]:
        logger.info("%s", line)
    return summary


def run_job(
    job: Job, services: Services, runner: TaskRunner[Any] | None = None, remote: Collection[Stage] = ()
) -> Done:
    """Run the same flow for a caller that holds the study's lock. The `remote` stages are submitted to `runner`."""
    token = _request.set((job, services, remote))
    try:
        run = flow(name=FLOW_NAME, flow_run_name="{study}", task_runner=runner, persist_result=False)(_requested)
        return run(job.name, str(job.workspace.root))
    finally:
        _request.reset(token)


def _requested(study: str, workspace: str) -> Done:
    job, services, remote = _request.get()
    close_abandoned(job.workspace)
    return _through_stages(job, services, remote)


def _through_stages(job: Job, services: Services, remote: Collection[Stage] = ()) -> Done:
    done: Done = {}
    for stage in job.stages:
        done = TASKS[stage].submit(job, done).result() if stage in remote else TASKS[stage](job, done, services)
    close_late_tasks(FLOW_NAME)
    sign_off(job.workspace, flow_run.id)
    return done
