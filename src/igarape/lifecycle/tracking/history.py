"""Reading earlier runs back from MLflow."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from posixpath import dirname
from tempfile import TemporaryDirectory
from typing import Any

from igarape.core.errors import IgarapeError
from igarape.core.text import text
from igarape.lifecycle.tracking.addresses import local_folder
from igarape.lifecycle.tracking.connection import Tracker

STUDY_TAG = "igarape.study"
VIEW = "scores"
VIEW_TAG = f"mlflow.sharedViewState.{VIEW}"
"""An experiment's tag: the columns that the printed link shows."""
VERSION_TAG = "igarape.version"
DEFINITION_TAG = "igarape.definition"
EXPERIMENT_TAG = "igarape.experiment"
HEADLINE_TAG = "igarape.headline"
HELD_TAG = "held"
STANDING_TAG = "igarape.standing"
MOST_RUNS = 200


@dataclass(frozen=True)
class LoggedRun:
    run_id: str
    version: int
    created: str
    definition: str
    experiment: bool
    headline: str
    score: float | None
    held: bool = False
    standing: str | None = None
    """What whoever uses the champion should know, as the JSON of a `Standing`."""


def logged_runs(tracker: Tracker, name: str, most: int | None = MOST_RUNS) -> list[LoggedRun]:
    """Return the study's latest finished runs, oldest first. With no `most`, as many as MLflow gives at once."""
    experiment = tracker.client.get_experiment_by_name(name)
    if experiment is None:
        return []
    wanted = f"attributes.status = 'FINISHED' AND tags.`{VERSION_TAG}` LIKE '%'"
    runs = tracker.client.search_runs([experiment.experiment_id], wanted, max_results=most or 50_000)
    return [_summary(run) for run in reversed(runs)]


def read_artifact(tracker: Tracker, run_id: str, name: str) -> bytes:
    """Raise `IgarapeError` only for what is really absent: a server's passing failure must not pass for that."""
    from mlflow.exceptions import MlflowException

    absent = IgarapeError(
        text("MLflow has no run {run_id} with a {name}. 'igarape status' lists the runs.", run_id=run_id, name=name)
    )
    try:
        folder = local_folder(tracker.client.get_run(run_id).info.artifact_uri)
    except MlflowException as error:
        if error.error_code in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE"):
            raise absent from error
        raise
    if folder and (folder / name).is_file():
        return (folder / name).read_bytes()
    if folder or name not in [each.path for each in tracker.client.list_artifacts(run_id, dirname(name) or None)]:
        raise absent
    with TemporaryDirectory() as scratch:
        return Path(tracker.client.download_artifacts(run_id, name, scratch)).read_bytes()


def deleted_runs(tracker: Tracker, run_ids: list[str]) -> set[str]:
    """Return those that MLflow knows to be deleted or cut short. One that it does not know may be on another server."""
    from mlflow.exceptions import MlflowException

    gone = set()
    for run_id in run_ids:
        try:
            info = tracker.client.get_run(run_id).info
        except MlflowException:
            continue
        if info.lifecycle_stage == "deleted" or info.status in ("KILLED", "FAILED"):
            gone.add(run_id)
    return gone


def _summary(run: Any) -> LoggedRun:
    tags = run.data.tags
    created = datetime.fromtimestamp(run.info.start_time / 1000, UTC).isoformat(timespec="seconds")
    headline = tags[HEADLINE_TAG]
    return LoggedRun(
        run.info.run_id,
        int(tags[VERSION_TAG]),
        created,
        tags[DEFINITION_TAG],
        json.loads(tags[EXPERIMENT_TAG]),
        headline,
        run.data.metrics.get(headline),
        tags.get(HELD_TAG) == "true",
        tags.get(STANDING_TAG),
    )
