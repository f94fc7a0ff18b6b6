"""The one flow: it takes a study through its stages, whether a command, a program or a schedule started it."""

from collections.abc import Collection
from typing import Any

from prefect import flow
from pydantic.json_schema import SkipJsonSchema

from igarape.core.settings import Stage
from igarape.flows.study_run import FLOW_NAME, StudyRun, study_run
from igarape.pipeline.job import Job, Services
from igarape.pipeline.result import Result
from igarape.tasks import evaluate, features, ingest, log, prepare, split, train, validate


@flow(name=FLOW_NAME, persist_result=False)
def run_study(
    study: str, workspace: str, start: Stage | None = None, mirror: str | None = None, given: SkipJsonSchema[Any] = None
) -> dict[str, Any]:
    """Run a study, reusing the stages whose inputs have not changed.

    Args:
        study: The study's file, relative to the workspace, or its name.
        workspace: The workspace's folder, absolute or from the worker's folder.
        start: Run this stage and the later ones even if nothing changed.
        mirror: A folder of local copies to read instead of downloading.
        given: The `StudyRun` of a caller in this process, which has loaded and locked the study already.
    """
    with study_run(study, workspace, start, mirror, given) as run:
        run(ingest)  # the publisher's bytes, as typed columns
        run(validate)  # the checks, which may drop rows or stop the run
        run(prepare)  # the study's steps: filters, joins, lags
        run(split)  # training rows and test rows
        run(features)  # filling, encoding and scaling, learnt from the training rows
        run(train)  # the best of the candidate models
        run(evaluate)  # its scores on the test rows, beside the baselines
        run(log)  # the review against the champion, the report, MLflow and the promotion
        return run.finish()


def run_job(job: Job, services: Services, runner: Any = None, remote: Collection[Stage] = ()) -> Result:
    """Run the flow for a caller that holds the study's lock. The `remote` stages are submitted to the task `runner`."""
    run = StudyRun(job, services, remote)
    run_study.with_options(flow_run_name="{study}", task_runner=runner)(job.name, str(job.workspace.root), given=run)
    return run.result
