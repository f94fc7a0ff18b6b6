"""Where a study stands, found without running it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from igarape.errors import DataError
from igarape.pipeline.job import Job
from igarape.pipeline.plan import Done, foresee
from igarape.pipeline.runner import stop_if_failed
from igarape.services.timetable import next_run
from igarape.tracking.champion import Version, find_champion, noted_runs
from igarape.tracking.history import LoggedRun


@dataclass(frozen=True)
class Status:
    steps: Done
    problem: str | None
    champion: Version | None
    runs: list[LoggedRun]
    next_run: datetime | None


def status_of(job: Job, now: datetime, progress: Callable[[str], None]) -> Status:
    """The source is fetched, since only its bytes tell whether it changed."""
    workspace = job.workspace.create().activate()
    steps: Done = {}
    problem = None
    try:
        steps = foresee(job.with_files(progress))
        stop_if_failed(job, steps)
    except DataError as error:
        problem = str(error)
    due = next_run(job.study.schedule, now) if job.study.schedule else None
    return Status(steps, problem, find_champion(workspace, job.name), noted_runs(workspace, job.name), due)
