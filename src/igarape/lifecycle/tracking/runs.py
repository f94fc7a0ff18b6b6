"""Writing a run to MLflow."""

import json
import re
import socket
import time
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, LoggedModelOutput, Metric, Param, RunTag
from mlflow.exceptions import MlflowException

from igarape.core.digests import digest_of_file, digest_of_value
from igarape.lifecycle.model import StudyModel
from igarape.lifecycle.tracking.champion import ALIAS, DIGEST_TAG, MODEL_FILE, versions
from igarape.lifecycle.tracking.connection import Tracker, users_uri
from igarape.lifecycle.tracking.model_format import save_model
from igarape.storage.files import write_text
from igarape.storage.locks import logging_mark
from igarape.storage.raw import Snapshot

STUDY_TAG = "igarape.study"
_WRITER_TAG = "igarape.writer"
LONGEST_NAME = 250
LONGEST_VALUE = 6000


def safe_name(name: str) -> str:
    """Return a metric's or parameter's name as MLflow accepts it, whatever a user's column is called.

    >>> safe_name("Preço (R$)/../x")
    'Preço _R___x'
    """
    return re.sub(r"[^\w .-]+|\.{2,}", "_", unicodedata.normalize("NFC", name)).strip(".")[:LONGEST_NAME] or "_"


@dataclass(frozen=True)
class OpenRun:
    tracker: Tracker
    name: str
    experiment_id: str
    run_id: str

    def log(
        self,
        params: Mapping[str, Any] | None = None,
        metrics: Mapping[str, float | Sequence[float]] | None = None,
        tags: Mapping[str, Any] | None = None,
        model_id: str | None = None,
    ) -> None:
        """Log in one batch. A metric given as a sequence becomes a curve."""
        now = int(time.time() * 1000)
        points = [
            Metric(safe_name(name), float(value), now, step, model_id=model_id)
            for name, values in (metrics or {}).items()
            for step, value in enumerate(values if isinstance(values, Sequence) else [values])
            if isfinite(value)
        ]
        self.tracker.client.log_batch(
            self.run_id,
            points,
            [Param(name, value) for name, value in _as_text(params or {}).items()],
            [RunTag(name, value) for name, value in _as_text(tags or {}).items()],
        )

    def log_sources(self, files: Sequence[Snapshot]) -> None:
        datasets = [
            Dataset(file.name[:500], file.digest[:32], "local", json.dumps({"uri": file.address})) for file in files
        ]
        context = [InputTag("mlflow.data.context", "source")]
        self.tracker.client.log_inputs(self.run_id, [DatasetInput(dataset, context) for dataset in datasets])

    def log_files(self, folder: Path) -> None:
        self.tracker.client.log_artifacts(self.run_id, str(folder))

    def log_child(self, name: str, params: Mapping[str, Any], metrics: Mapping[str, float]) -> None:
        tags = {"mlflow.parentRunId": self.run_id, _WRITER_TAG: _writer(self.tracker)}
        child = self.tracker.client.create_run(self.experiment_id, tags=tags, run_name=name[:LONGEST_NAME])
        OpenRun(self.tracker, self.name, self.experiment_id, child.info.run_id).log(params, metrics)
        self.tracker.client.set_terminated(child.info.run_id)

    def register(self, model: StudyModel, metrics: Mapping[str, float]) -> int:
        """Log the model with its metrics, and return its new version."""
        client = self.tracker.client
        logged = client.create_logged_model(self.experiment_id, "model", self.run_id)
        with TemporaryDirectory() as scratch:
            save_model(model, folder := Path(scratch, "model"))
            client.log_model_artifacts(logged.model_id, str(folder))
            tags = {DIGEST_TAG: digest_of_file(folder / MODEL_FILE)}
        client.finalize_logged_model(logged.model_id, "READY")
        client.log_outputs(self.run_id, [LoggedModelOutput(logged.model_id, 0)])
        self.log(metrics=metrics, model_id=logged.model_id)
        if not client.search_registered_models(f"name = '{self.name}'"):
            client.create_registered_model(self.name)
        source = logged.artifact_location  # MLflow would look `models:/ID` up on its global address, not on ours
        return int(client.create_model_version(self.name, source, self.run_id, tags, model_id=logged.model_id).version)


@contextmanager
def open_run(tracker: Tracker, name: str) -> Iterator[OpenRun]:
    """Start a run in the study's experiment. The caller holds the study's lock."""
    experiment_id = _experiment(tracker, name)
    close_abandoned(tracker, name)
    tags = {STUDY_TAG: name, _WRITER_TAG: _writer(tracker), "mlflow.source.name": "igarape"}
    write_text(logging_mark(tracker.workspace, name), "")
    run_id = tracker.client.create_run(experiment_id, tags=tags).info.run_id
    try:
        yield OpenRun(tracker, name, experiment_id, run_id)
    except BaseException:
        with suppress(Exception):  # on a full disk this fails too, and the next run does it
            close_abandoned(tracker, name)
        raise
    tracker.client.set_terminated(run_id)
    logging_mark(tracker.workspace, name).unlink()


def close_abandoned(tracker: Tracker, name: str) -> None:
    """End the runs that were cut short, and withdraw their model versions. The caller holds the study's lock."""
    client, experiment = tracker.client, tracker.client.get_experiment_by_name(name)
    unfinished = f"attributes.status = 'RUNNING' AND tags.`{_WRITER_TAG}` = '{_writer(tracker)}'"
    for run in client.search_runs([experiment.experiment_id], unfinished) if experiment else []:
        status = "KILLED"
        for version in (each for each in versions(tracker, name) if each.run_id == run.info.run_id):
            if str(client.get_registered_model(name).aliases.get(ALIAS)) == str(version.version):
                status = "FINISHED"  # moving the alias is the last thing that a run does
            else:
                client.delete_model_version(name, version.version)
        client.set_terminated(run.info.run_id, status)
    logging_mark(tracker.workspace, name).unlink(missing_ok=True)


def _experiment(tracker: Tracker, name: str) -> str:
    client = tracker.client
    if not (experiment := client.get_experiment_by_name(name)):
        tags = {STUDY_TAG: name, "mlflow.experimentKind": "custom_model_development"}
        try:
            return client.create_experiment(name, tracker.artifact_location(name), tags)
        except MlflowException:  # on a team's server, someone else was quicker
            if not (experiment := client.get_experiment_by_name(name)):
                raise
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    return experiment.experiment_id


def _writer(tracker: Tracker) -> str:
    """On a shared server, a run that another workspace is writing is none of our business."""
    return digest_of_value([socket.gethostname(), str(tracker.workspace.root)]) if users_uri() else "workspace"


def _as_text(values: Mapping[str, Any]) -> dict[str, str]:
    return {
        safe_name(name): (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))[:LONGEST_VALUE]
        for name, value in values.items()
    }
