"""What the flow holds while it runs: the locked job, and its stages' results so far."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from prefect import get_run_logger
from prefect.runtime import flow_run

from igarape.core.settings import Stage
from igarape.pipeline.failures import watched
from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import StageResults
from igarape.pipeline.recovery import close_abandoned, close_late_tasks
from igarape.pipeline.result import Result, conclude
from igarape.pipeline.run_liveness import release_flow_run
from igarape.storage.locks import study_lock
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study, notify_of
from igarape.tasks.stage import StageTask

FLOW_NAME = "study"


class StudyRun:
    """One run in progress. Call it with a task to run that stage. The `remote` ones go to the task runner."""

    # With no `__dict__`, Prefect stores only the class's name as the parameter, and no webhook's address from the job.
    __slots__ = ("done", "job", "remote", "result", "services")
    result: Result

    def __init__(self, job: Job, services: Services, remote: Collection[Stage] = ()) -> None:
        self.job, self.services, self.remote = job, services, remote
        self.done: StageResults = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Prefect sends a flow's parameters along with each remote task, which has no use for this one."""
        return object, ()

    def __call__(self, task: StageTask) -> None:
        """Run a task, unless the study's kind lacks its stage or the job stops before it."""
        if task.name in self.job.stages:
            job, done = self.job, self.done
            self.done = task.submit(job, done).result() if task.name in self.remote else task(job, done, self.services)

    def finish(self) -> dict[str, Any]:
        """Publish the report, and return the document of `igarape run --json`."""
        self.result = conclude(self.job, self.done)
        summary = self.result.summary()
        for line in [*summary["findings"], *summary.get("changes", ()), summary["metrics"]]:
            get_run_logger().info("%s", line)
        close_late_tasks(FLOW_NAME)
        release_flow_run(self.job.workspace, flow_run.id)
        return summary


@contextmanager
def study_run(
    study: str, workspace: str, start: Stage | None, mirror: str | None, given: StudyRun | None
) -> Iterator[StudyRun]:
    """Give the caller's run or, for a deployment, load and lock the study and call its webhook on any failure."""
    place = given.job.workspace if given else Workspace(Path(workspace).resolve()).create().activate()
    close_abandoned(place)
    with ExitStack() as stack:
        if given is None:
            reference = place.root / study if (place.root / study).is_file() else study
            stack.enter_context(watched(*notify_of(reference, place)))
            stack.enter_context(study_lock(place, load_study(reference, place).study.name, get_run_logger().info))
            file = load_study(reference, place)  # again: it may have been edited during the wait
            given = StudyRun(
                Job.of(file, place, start=start, mirror=place.root / mirror if mirror else None), Services()
            )
        yield given
