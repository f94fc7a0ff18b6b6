"""What the flow holds while it runs: the locked job, its stages' results so far, and its MLflow run."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from prefect import State, get_client, get_run_logger
from prefect.runtime import flow_run
from prefect.settings import PREFECT_API_URL, PREFECT_UI_URL
from prefect.states import Completed

from igarape.core.errors import IgarapeError, without_passwords
from igarape.core.settings import Stage
from igarape.flows import artifacts
from igarape.pipeline import links
from igarape.pipeline.failures import in_plain_words, keeping_failed_checks, watched
from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import FailedChecks, StageResults
from igarape.pipeline.recovery import close_abandoned, close_late_tasks
from igarape.pipeline.result import Result, conclude
from igarape.pipeline.run_liveness import release_flow_run
from igarape.pipeline.sources import with_files, with_upstream
from igarape.pipeline.tracked_run import TrackedRun
from igarape.storage.locks import study_lock
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study, notify_of
from igarape.tasks.stage import StageTask, failed_state

FLOW_NAMES = ("study", "studies")


class StudyRun:
    """One run in progress. Call it with a task to run that stage. The `remote` ones go to the task runner."""

    # With no `__dict__`, Prefect stores only the class's name as the parameter, and no webhook's address from the job.
    __slots__ = ("attended", "done", "error", "job", "last_state", "remote", "result", "services", "tracked")
    result: Result
    tracked: TrackedRun

    def __init__(self, job: Job, services: Services, remote: Collection[Stage] = (), attended: bool = False) -> None:
        self.job, self.services, self.remote, self.attended = job, services, remote, attended
        self.done: StageResults = {}
        self.error: IgarapeError | None = None
        """Why the run failed; before it starts, why its caller could not download."""
        self.last_state: State[Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Prefect sends a flow's parameters along with each remote task, which has no use for this one."""
        return object, ()

    def fetch(self, download: Any) -> None:
        """Get the sources' bytes: by the task where that means downloading, retried just once if someone is waiting."""
        failure, self.error = self.error, None
        if self.job.downloads:
            patient = download.with_options(retries=1, retry_delay_seconds=1) if self.attended else download
            self.last_state = patient(self.job, self.services, failure, return_state=True)
            self.job = replace(self.job, fetched=self.last_state.result())
        self.job = with_files(self.job, self.services.progress)
        artifacts.show_sources(self.job)

    def __call__(self, task: StageTask) -> None:
        """Run a task, unless the study's kind lacks its stage or the job stops before it."""
        if task.name not in self.job.stages:
            return
        if task.name in self.remote:
            self.done = task.submit(self.job, self.done).result()
            return
        mlflow_run = partial(self.tracked.open, self.done) if "log" in self.job.stages else None
        services = replace(self.services, mlflow_run=mlflow_run)
        after = [self.last_state] if self.last_state else None
        self.last_state = state = task(self.job, self.done, services, wait_for=after, return_state=True)
        self.done = state.result()

    def state(self) -> State[Any]:
        """Return the flow's last state. Its data is the document of `igarape run --json`."""
        if self.error:
            get_run_logger().error("%s", without_passwords(str(self.error)))
            return failed_state(self.error)
        summary = self.result.summary()
        if self.result.held:
            cause = next(str(finding) for finding in self.result.findings if finding.level == "alert")
            get_run_logger().warning("%s", cause)
            return Completed(name="Held", message=cause, data=summary)
        return Completed(message=str(self.result.scores.in_short) if self.result.scores else None, data=summary)

    @contextmanager
    def recorded(self) -> Iterator[None]:
        """Tag the flow run, and leave in Prefect and MLflow what became of the stages that run in the block."""
        job = self.job
        with artifacts.only_for_show(), get_client(sync_client=True) as client:
            client.update_flow_run(flow_run.id, tags={*flow_run.tags, job.name, job.study.kind})
        pages = PREFECT_API_URL.value().rstrip("/").removesuffix("/api")
        pages = pages if pages.startswith("http://127.0.0.1") else PREFECT_UI_URL.value() or pages
        self.tracked = TrackedRun(job, links.prefect_run(job.workspace, pages, flow_run.id))
        try:
            yield
        except BaseException as error:
            self._record_failure(error)
            raise
        if "log" in self.done and not self.done["log"].reason:
            with artifacts.only_for_show():
                self.tracked.discard()
        self.result = conclude(self.job, self.done)
        artifacts.show_checks(job, self.done)
        artifacts.show_result(self.result)

    def _record_failure(self, error: BaseException) -> None:
        done = error.done if isinstance(error, FailedChecks) else self.done
        if "log" in self.job.stages:
            self.tracked.fail(error, done)
        if isinstance(error, Exception):
            if self.tracked.run:
                artifacts.show_mlflow_run(self.job, self.tracked.run.experiment_id, self.tracked.run.run_id)
            artifacts.show_checks(self.job, done)


@contextmanager
def study_run(
    study: str, workspace: str, given: StudyRun | None, overrides: list[str], **choices: Any
) -> Iterator[StudyRun]:
    """Give the caller's run or, for a deployment, load and lock the study and call its webhook on any failure.

    A problem that the user can mend ends the block, and is kept as the run's `error`.
    """
    place = given.job.workspace if given else open_workspace(workspace)
    close_abandoned(place)
    run = given
    try:
        with ExitStack() as stack:
            if run is None:
                reference = reference_in(place, study)
                stack.enter_context(watched(*notify_of(reference, place)))
                name = load_study(reference, place, overrides).study.name
                stack.enter_context(study_lock(place, name, get_run_logger().info))
                file = load_study(reference, place, overrides)  # again: it may have been edited during the wait
                mirror = choices.pop("mirror")
                job = Job.of(file, place, mirror=mirror and place.root / mirror, **choices)
                with_upstream([job])  # which refuses a circle
                stack.enter_context(keeping_failed_checks(job))
                run = StudyRun(job, Services())
            with run.recorded():
                yield run
    except Exception as error:
        if run is None or (plain := in_plain_words(error)) is None:
            raise
        run.error = plain
    leave(place)


def open_workspace(folder: str) -> Workspace:
    return Workspace(Path(folder).resolve()).create().activate()


def reference_in(workspace: Workspace, study: str) -> Path | str:
    return workspace.root / study if (workspace.root / study).is_file() else study


def leave(workspace: Workspace) -> None:
    """Say that the flow has come to its end in order."""
    close_late_tasks(*FLOW_NAMES)
    release_flow_run(workspace, flow_run.id)
