"""The flow of several studies, each of which is a subflow."""

from typing import Any

from prefect import flow
from prefect.states import Completed, Failed
from pydantic.json_schema import SkipJsonSchema

from igarape.core.errors import IgarapeError, listed
from igarape.core.settings import Stage
from igarape.core.text import text
from igarape.flows.study import run_study, run_subflow
from igarape.flows.study_run import leave, open_workspace, reference_in
from igarape.pipeline.job import Job
from igarape.pipeline.recovery import close_abandoned
from igarape.pipeline.sources import failed_upstream, with_upstream
from igarape.storage.workspace import Workspace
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
    failed = given() if given else _run_each(studies, place, start, stop, mirror)
    leave(place)
    return Failed(message=str(text("These studies failed: {names}.", names=listed(failed)))) if failed else Completed()


def _run_each(
    studies: list[str], place: Workspace, start: Stage | None, stop: Stage | None, mirror: str | None
) -> list[str]:
    """Return the names of those that failed. One that cannot be loaded is still run, to say so and call its webhook."""
    jobs, broken, failed = [], [], list[Job]()
    for study in studies:
        try:
            job = Job.of(load_study(reference_in(place, study), place), place, start=start, stop=stop)
            jobs.append(with_upstream([job])[-1])
        except IgarapeError:
            run_study(study, str(place.root), start, stop, mirror=mirror, return_state=True)
            broken.append(study)
    for job in with_upstream(jobs):
        if failed_upstream(job, failed) or not run_subflow(job, mirror).is_completed():
            failed.append(job)
    return broken + [job.name for job in failed]
