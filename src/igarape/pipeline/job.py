"""One run of one study, as it was asked for."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from igarape.core.errors import StudyError, listed
from igarape.core.kind import Kind
from igarape.core.settings import STAGES, Stage
from igarape.core.study import Study
from igarape.core.text import Label, text
from igarape.core.threads import ParallelMap
from igarape.data.fetching.fetched import Fetched
from igarape.data.study import DataStudy
from igarape.kinds import kinds
from igarape.lifecycle.ownership import require_own_name
from igarape.storage.outputs import StageStore
from igarape.storage.raw import RawStore
from igarape.storage.workspace import Workspace
from igarape.study.load import StudyFile

if TYPE_CHECKING:
    from igarape.lifecycle.tracking.runs import OpenRun

STORAGE_VARIABLE = "IGARAPE_STORAGE"


def quietly(message: Label) -> None:
    """Report no progress."""


@dataclass(frozen=True)
class Services:
    """What a stage may use without it being hashed, since it changes how the work is done but not its result."""

    progress: Callable[[Label], None] = quietly
    parallel_map: ParallelMap | None = None
    mlflow_run: "Callable[[], OpenRun] | None" = None
    """Gives the flow's MLflow run, and starts it if it has not started. Without it, `log` starts one of its own."""


@dataclass(frozen=True)
class Job:
    name: str
    study: Study
    workspace: Workspace
    store: StageStore
    path: Path
    """The study's file, where its relative paths start."""
    overrides: tuple[str, ...] = ()
    start: Stage | None = None
    stop: Stage | None = None
    promote: bool = False
    mirror: Path | None = None
    code: dict[str, str] = field(default_factory=dict)
    """The source text of the user's own steps."""
    fetched: dict[str, Fetched] | None = None
    today: date = field(default_factory=date.today)

    @classmethod
    def of(cls, file: StudyFile, workspace: Workspace, **choices: Any) -> Self:
        study = file.study
        require_own_name(workspace, study.name, file.path)
        store = StageStore(storage_of(workspace, study.name), "experiment" if file.overrides else "study")
        job = cls(study.name, study, workspace, store, file.path, file.overrides, code=file.code(), **choices)
        if not job.stages:
            raise StudyError(
                text(
                    "{name} has no stage up to '{stop}'. Its stages are {stages}.",
                    name=job.name,
                    stop=job.stop,
                    stages=listed(job.kind.stages),
                )
            )
        if job.start and job.stop and STAGES.index(job.start) > STAGES.index(job.stop):
            raise StudyError(
                text(
                    "'{start}' comes after '{stop}'. The order is: {stages}.",
                    start=job.start,
                    stop=job.stop,
                    stages=", ".join(STAGES),
                )
            )
        return job

    @property
    def kind(self) -> Kind:
        return kinds()[self.study.kind]

    @property
    def definition(self) -> str:
        return self.study.definition(self.code)

    @property
    def file(self) -> str:
        """The study's file as runs record it: from the workspace, and by its name alone if it lies outside."""
        root = self.workspace.root
        return self.path.relative_to(root).as_posix() if self.path.is_relative_to(root) else self.path.name

    @property
    def data_study(self) -> DataStudy:
        """The study, for the stages that only studies with a source have."""
        assert isinstance(self.study, DataStudy)
        return self.study

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in self.kind.stages if STAGES.index(stage) <= STAGES.index(self.stop or "log")]

    @property
    def raw(self) -> RawStore:
        return RawStore(self.workspace.raw)

    @property
    def downloads(self) -> bool:
        return self.mirror is None and any(source.downloads for source in self.study.sources().values())

    def forces(self, stage: Stage) -> bool:
        return self.start is not None and STAGES.index(stage) >= STAGES.index(self.start)


def storage_of(workspace: Workspace, name: str) -> str:
    shared = os.environ.get(STORAGE_VARIABLE)
    return f"{shared.rstrip('/')}/{name}" if shared else str(workspace.processed / name)
