"""The flow of several studies, each of which is a subflow."""

from typing import Any

from prefect import flow
from prefect.states import Completed, Failed
from pydantic.json_schema import SkipJsonSchema

from igarape.core.errors import listed
from igarape.core.settings import Stage
from igarape.flows.study import run_subflow
from igarape.flows.study_run import leave, open_workspace, reference_in
from igarape.pipeline.job import Job
from igarape.pipeline.recovery import close_abandoned
from igarape.pipeline.sources import with_upstream
from igarape.study.load import load_study


@flow(name="studies", persist_result=False)
def run_studies(
    studies: list[str],
    workspace: str,
    start: Stage | None = None,
    stop: Stage | None = None,
    mirror: str | None = None,
    given: SkipJsonSchema[Any] = None,
) -> Any:
    """Run studies, each after those whose tables it reads. One that fails does not stop the others.

    Args:
        studies: The studies' files, relative to the workspace, or their names.
        workspace: The workspace's folder, absolute or from the worker's folder.
        start: Run this stage and the later ones even if nothing changed.
        stop: Stop after this stage.
        mirror: A folder of local copies to read instead of downloading.
        given: A function of a caller in this process, which runs the subflows and names the studies that failed.
    """
    close_abandoned(place := open_workspace(workspace))
    if given:
        failed = given()
    else:
        jobs = [Job.of(load_study(reference_in(place, each), place), place, start=start, stop=stop) for each in studies]
        failed = [job.name for job in with_upstream(jobs) if not run_subflow(job, mirror).is_completed()]
    leave(place)
    return Failed(message=f"These studies failed: {listed(failed)}.") if failed else Completed()
