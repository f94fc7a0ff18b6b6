"""Igarapé from Python. These names are also at the top of the package."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from igarape.core.memory import with_spare_stack
from igarape.core.settings import Stage
from igarape.pipeline.job import Job
from igarape.pipeline.result import Result, conclude
from igarape.runtime.session import session
from igarape.storage.locks import study_lock
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study

if TYPE_CHECKING:
    import pandas as pd

    from igarape.lifecycle.model import StudyModel

__all__ = ["Result", "conclude", "load_model", "open_job", "predict", "run"]
Place = str | Path


@with_spare_stack
def run(
    study: Place,
    *,
    overrides: Mapping[str, Any] | None = None,
    start: Stage | None = None,
    stop: Stage | None = None,
    mirror: Place | None = None,
    promote: bool = False,
    workspace: Place | None = None,
) -> Result:
    """Run a study, by file or by name, as `igarape run` does. `overrides` maps dotted keys to values, like `--set`."""
    job = _job(study, workspace, overrides, mirror, start=start, stop=stop, promote=promote)
    with session(job.workspace) as running:
        return running.run(job)


@with_spare_stack
def predict(
    study: Place,
    rows: "pd.DataFrame | Place | None" = None,
    *,
    top: int | None = None,
    explain: bool = False,
    workspace: Place | None = None,
) -> "pd.DataFrame":
    """Apply the study's champion to a frame or a raw file. The result's `attrs` hold `version` and `findings`.

    A forecast study needs no `rows`, and gives the periods after its latest data.
    """
    from igarape.lifecycle import predicting

    place = _workspace(workspace)
    given = [Path(rows)] if isinstance(rows, str | Path) else [] if rows is None else rows
    predicted = predicting.predict(place, load_study(study, place), given, top, explain=explain)
    predicted.table.attrs = {"version": predicted.version, "findings": [str(each) for each in predicted.findings]}
    return predicted.table


def load_model(study: Place, *, workspace: Place | None = None) -> "StudyModel":
    """Return the study's champion. Its `predict` takes raw columns, and its `predictor` holds the fitted parts."""
    from igarape.lifecycle.predicting import champion_of
    from igarape.lifecycle.tracking import model_format

    place = _workspace(workspace)
    return model_format.load_model(champion_of(place, load_study(study, place)))


@contextmanager
def open_job(
    study: Place,
    *,
    overrides: Mapping[str, Any] | None = None,
    mirror: Place | None = None,
    workspace: Place | None = None,
) -> Iterator[Job]:
    """Give a job for `igarape.tasks` in a flow of your own, with the study locked and Prefect's server at hand."""
    from igarape.runtime.prefect_server import prefect_api

    job = _job(study, workspace, overrides, mirror)
    with study_lock(job.workspace, job.name), prefect_api(job.workspace) as api:
        from igarape.runtime.prefect_client import connected

        with connected(api):
            yield job


def _workspace(folder: Place | None) -> Workspace:
    return (Workspace(Path(folder).resolve()) if folder else Workspace.find()).activate()


def _job(
    study: Place, workspace: Place | None, overrides: Mapping[str, Any] | None, mirror: Place | None, **choices: Any
) -> Job:
    place = _workspace(workspace)
    typed = [f"{key}={json.dumps(value, default=str)}" for key, value in (overrides or {}).items()]
    file = load_study(study, place, typed)
    return Job.of(file, place.create(), mirror=Path(mirror).resolve() if mirror else None, **choices)
