"""The MLflow run that spans a flow."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from igarape.core.errors import without_passwords
from igarape.lifecycle.tracking.champion import find_champion
from igarape.lifecycle.tracking.connection import connect
from igarape.lifecycle.tracking.runs import OpenRun, close_abandoned, start_run
from igarape.pipeline.failures import in_plain_words
from igarape.pipeline.job import Job
from igarape.pipeline.mlflow_record import log_failure
from igarape.pipeline.plan import FailedChecks, StageResults


@dataclass
class TrackedRun:
    """It is dated from the flow's start, but made only once a stage has work to do. `log` ends it, if all goes well."""

    job: Job
    flow_run_url: str
    began: float = field(default_factory=time.time)
    run: OpenRun | None = None
    unreachable: bool = False

    def open(self, done: StageResults) -> OpenRun:
        """Return the run, with the times of the stages that are `done`."""
        if self.run is None:
            self.unreachable = True
            self.run = start_run(connect(self.job.workspace), self.job.name, self.began, self.flow_run_url)
            self.unreachable = False
        return replace(self.run, seconds={stage: result.seconds for stage, result in done.items()})

    def discard(self) -> None:
        """Delete a run whose stages all came to the outputs that an earlier run has logged."""
        if self.run:
            close_abandoned(self.run.tracker, self.job.name)
            self.run.tracker.client.delete_run(self.run.run_id)
            self.run = None

    def fail(self, error: BaseException, done: StageResults) -> None:
        """End the run with its cause. Checks that fail as they did in an earlier run are not logged again."""
        known = isinstance(error, FailedChecks) and not any(result.reason for result in done.values())
        failed = isinstance(error, Exception)
        if self.unreachable or known or not (failed or self.run):
            return
        with suppress(Exception):  # MLflow or the disk may be the cause, which must not be hidden.
            run = self.open(done)
            if failed and run.tracker.client.get_run(run.run_id).info.status != "FINISHED":
                cause = str(in_plain_words(error) or f"{type(error).__name__}: {error}")
                run.log_seconds()
                log_failure(run, self.job, without_passwords(cause), done)
            close_abandoned(run.tracker, self.job.name, "FAILED" if failed else "KILLED")
            find_champion(self.job.workspace, self.job.name)  # caches MLflow's answer, for a quick `predict`
