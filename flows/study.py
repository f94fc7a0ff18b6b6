"""The flow of one study: it goes through its stages, whether a command, a program or a schedule started it."""

from collections.abc import Collection
from typing import Any

from prefect import State, flow
from pydantic.json_schema import SkipJsonSchema

from igarape.core.errors import IgarapeError
from igarape.core.settings import Stage
from igarape.flows.study_run import StudyRun, study_run
from igarape.pipeline.job import Job, Services
from igarape.pipeline.result import Result
from igarape.pipeline.sources import not_after, upstream_of
from igarape.tasks import download, evaluate, features, ingest, log, prepare, split, train, validate


@flow(name="study", persist_result=False)
def run_study(
    study: str,
    workspace: str,
    start: Stage | None = None,
    stop: Stage | None = None,
    overrides: list[str] | None = None,
    promote: bool = False,
    mirror: str | None = None,
    given: SkipJsonSchema[Any] = None,
) -> Any:
    """Run a study, reusing the stages whose inputs have not changed.

    Args:
        study: The study's file, relative to the workspace, or its name.
        workspace: The workspace's folder, absolute or from the worker's folder.
        start: Run this stage and the later ones even if nothing changed.
        stop: Stop after this stage.
        overrides: Keys to change for this run, each as in --set split.test=0.3. They make it an experiment.
        promote: Make this run's model the champion, even if it is an experiment's or the refresh is held.
        mirror: A folder of local copies to read instead of downloading.
        given: The `StudyRun` of a caller in this process, which has loaded and locked the study already.
    """
    choices = {"start": start, "stop": stop, "promote": promote, "mirror": mirror}
    with study_run(study, workspace, given, overrides or [], **choices) as run:
        for other in [] if given else upstream_of(run.job):  # the studies whose tables this one reads
            if not run_subflow(other, mirror).is_completed():
                raise not_after(other)
        run.fetch(download)  # the publisher's bytes, kept as they came
        run(ingest)  # those bytes, as typed columns
        run(validate)  # the checks, which may drop rows or stop the run
        run(prepare)  # the study's steps: filters, joins, lags
        run(split)  # training rows and test rows
        run(features)  # filling, encoding and scaling, learnt from the training rows
        run(train)  # the best of the candidate models
        run(evaluate)  # its scores on the test rows, beside the baselines
        run(log)  # the review against the champion, the report, MLflow and the promotion
    return run.state()


def run_subflow(job: Job, mirror: str | None) -> State[Any]:
    """Run a study from within another flow, which loads it afresh and locks it."""
    named = run_study.with_options(flow_run_name=job.name)
    return named(str(job.path), str(job.workspace.root), job.start, job.stop, mirror=mirror, return_state=True)


def run_job(
    job: Job, services: Services, failure: IgarapeError | None, runner: Any = None, remote: Collection[Stage] = ()
) -> Result:
    """Run the flow for a caller that holds the study's lock, and whose download may have met a `failure`.

    The `remote` stages are submitted to the task `runner`. Overrides are not among the parameters that Prefect stores,
    as one may hold a webhook's address.
    """
    run = StudyRun(job, services, remote, attended=True)
    run.error = failure
    named = run_study.with_options(flow_run_name="{study}", task_runner=runner)
    named(job.name, str(job.workspace.root), job.start, stop=job.stop, promote=job.promote, given=run)
    if run.error:
        raise run.error
    return run.result
