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
from igarape.pipeline.plan import StageResults, failed_stage, is_unlogged_failure
from igarape.storage.files import write_text
from igarape.storage.locks import failure_mark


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
        job, failed, checks = self.job, isinstance(error, Exception), failed_stage(self.job, done)
        known = checks and not (self.run or is_unlogged_failure(job, done))
        if self.unreachable or known or not (failed or self.run):
            return
        with suppress(Exception):  # MLflow or the disk may be the cause, which must not be hidden.
            run = self.open(done)
            if failed and run.tracker.client.get_run(run.run_id).info.status != "FINISHED":
                run.log_seconds()
                log_failure(run, job, without_passwords(str(in_plain_words(error) or repr(error))), done)
                write_text(failure_mark(job.workspace, job.name), checks.key if checks else "")
        with suppress(Exception):
            if self.run:
                close_abandoned(self.run.tracker, job.name, "FAILED" if failed else "KILLED")
                find_champion(job.workspace, job.name)  # caches MLflow's answer, for a quick `predict`
