"""Where a study stands, found without running it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from igarape.core.errors import DataError
from igarape.core.text import Label
from igarape.lifecycle.tracking.champion import Version, find_champion, noted_runs
from igarape.lifecycle.tracking.history import LoggedRun
from igarape.pipeline.disk_use import Held, held_by
from igarape.pipeline.job import Job
from igarape.pipeline.plan import StageResults, plan, stop_if_failed
from igarape.pipeline.sources import with_files
from igarape.study.timetable import next_run


@dataclass(frozen=True)
class Status:
    steps: StageResults
    problem: Label | None
    champion: Version | None
    runs: list[LoggedRun]
    next_run: datetime | None
    disk: Held


def status_of(job: Job, now: datetime, progress: Callable[[Label], None]) -> Status:
    """The source is fetched, since only its bytes tell whether it changed."""
    workspace = job.workspace.create().activate()
    steps: StageResults = {}
    problem = None
    try:
        steps = plan(with_files(job, progress))
        stop_if_failed(job, steps)
    except DataError as error:
        problem = error.text
    due = next_run(job.study.schedule, now) if job.study.schedule else None
    return Status(
        steps,
        problem,
        find_champion(workspace, job.name),
        noted_runs(workspace, job.name),
        due,
        held_by(workspace, job.name),
    )
