"""Writing a run to MLflow."""

import json
import re
import socket
import time
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from igarape.core.digests import digest_of_file, digest_of_value
from igarape.core.markdown import escaped
from igarape.core.text import Text, text
from igarape.kinds import kinds
from igarape.lifecycle.model import StudyModel
from igarape.lifecycle.tracking.champion import ALIAS, CHALLENGER, DIGEST_TAG, MODEL_FILE, versions
from igarape.lifecycle.tracking.connection import Tracker, users_uri
from igarape.lifecycle.tracking.history import STUDY_TAG, VIEW_TAG
from igarape.lifecycle.tracking.model_format import column_type, save_model
from igarape.storage.files import write_text
from igarape.storage.locks import logging_mark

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
    flow_run_url: str | None = None
    seconds: Mapping[str, float] = field(default_factory=dict)
    """What the flow's stages have taken so far."""

    def log(
        self,
        params: Mapping[str, Any] | None = None,
        metrics: Mapping[str, float | Sequence[float]] | None = None,
        tags: Mapping[str, Any] | None = None,
        model_id: str | None = None,
    ) -> None:
        """Log in one batch. A metric given as a sequence becomes a curve."""
        from mlflow.entities import Metric, Param, RunTag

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

    def log_seconds(self, **more: float) -> None:
        """Call it after the scores are logged, as MLflow's page lists metrics in that order."""
        self.log(metrics={f"seconds_{stage}": round(each, 3) for stage, each in {**self.seconds, **more}.items()})

    def log_dataset(self, context: str, name: str, digest: str, address: str, head: pd.DataFrame, rows: int) -> None:
        """Log the rows used for `context`, such as training. `head` gives their columns and types."""
        from mlflow.entities import Dataset, DatasetInput, InputTag

        kind, source = ("http", {"url": address}) if address.startswith("http") else ("local", {"uri": address})
        schema = {"mlflow_colspec": [{"type": column_type(cells), "name": name} for name, cells in head.items()]}
        profile = {"num_rows": rows, "num_elements": rows * head.shape[1]}
        dataset = Dataset(name[:500], digest[:32], kind, *(json.dumps(each) for each in (source, schema, profile)))
        self.tracker.client.log_inputs(self.run_id, [DatasetInput(dataset, [InputTag("mlflow.data.context", context)])])

    def note(self, *paragraphs: object) -> dict[str, str]:
        """Return the tag that holds the run's description, which starts with the link to its flow run."""
        link = [f"[{text('Flow run in Prefect')}]({self.flow_run_url})"] * bool(self.flow_run_url)
        return {"mlflow.note.content": "\n\n".join([*link, *map(escaped, paragraphs)])}

    def show_first(self, metrics: Sequence[str]) -> None:
        """Save the view of the experiment's runs that the printed link opens."""
        columns = ["attributes.`Created`", *(f"metrics.`{safe_name(name)}`" for name in metrics)]
        view = json.dumps({"selectedColumns": [*columns, "params.`data.rows`", "tags.`comparison`"]})
        self.tracker.client.set_experiment_tag(self.experiment_id, VIEW_TAG, view)

    def log_files(self, folder: Path) -> None:
        self.tracker.client.log_artifacts(self.run_id, str(folder))

    def log_child(self, name: str, params: Mapping[str, Any], metrics: Mapping[str, float]) -> None:
        tags = {"mlflow.parentRunId": self.run_id, _WRITER_TAG: _writer(self.tracker)}
        child = self.tracker.client.create_run(self.experiment_id, tags=tags, run_name=name[:LONGEST_NAME])
        OpenRun(self.tracker, self.name, self.experiment_id, child.info.run_id).log(params, metrics)
        self.tracker.client.set_terminated(child.info.run_id)

    def register(self, model: StudyModel, example: pd.DataFrame, metrics: Mapping[str, float], summary: Text) -> int:
        """Log the model with its metrics and some raw rows that it takes, and return its new version."""
        from mlflow.entities import LoggedModelOutput

        client = self.tracker.client
        logged = client.create_logged_model(self.experiment_id, "model", self.run_id)
        with TemporaryDirectory() as scratch:
            save_model(model, example, folder := Path(scratch, "model"))
            client.log_model_artifacts(logged.model_id, str(folder))
            tags = {DIGEST_TAG: digest_of_file(folder / MODEL_FILE)}
        client.finalize_logged_model(logged.model_id, "READY")
        client.log_outputs(self.run_id, [LoggedModelOutput(logged.model_id, 0)])
        self.log(metrics=metrics, model_id=logged.model_id)
        if not client.search_registered_models(f"name = '{self.name}'"):
            about = model.study.described or kinds()[model.study.kind].title
            client.create_registered_model(self.name, description=escaped(about))
        source = logged.artifact_location  # MLflow would look `models:/ID` up on its global address, not on ours
        options: dict[str, Any] = {"description": escaped(summary), "model_id": logged.model_id}
        return int(client.create_model_version(self.name, source, self.run_id, tags, **options).version)

    def set_challenger(self, version: int) -> None:
        self.tracker.client.set_registered_model_alias(self.name, CHALLENGER, str(version))


def start_run(tracker: Tracker, name: str, began: float | None = None, flow_run_url: str | None = None) -> OpenRun:
    """Start a run in the study's experiment, dated `began` in Unix seconds. The caller holds the study's lock."""
    experiment_id = _experiment(tracker, name)
    close_abandoned(tracker, name)
    tags = {STUDY_TAG: name, _WRITER_TAG: _writer(tracker), "mlflow.source.name": "igarape"}
    run = OpenRun(tracker, name, experiment_id, "", flow_run_url)
    write_text(logging_mark(tracker.workspace, name), "")
    created = tracker.client.create_run(experiment_id, int(1000 * (began or time.time())), tags | run.note(), name)
    return replace(run, run_id=created.info.run_id)


@contextmanager
def finishing(run: OpenRun) -> Iterator[None]:
    """End the run with the block. If that fails, so does the run, and any version that it registered is withdrawn."""
    try:
        yield
    except BaseException as error:
        with suppress(Exception):  # on a full disk this fails too, and the next run does it
            close_abandoned(run.tracker, run.name, "FAILED" if isinstance(error, Exception) else "KILLED")
        raise
    run.tracker.client.set_terminated(run.run_id)
    logging_mark(run.tracker.workspace, run.name).unlink()


def close_abandoned(tracker: Tracker, name: str, ending: str = "KILLED") -> None:
    """End the runs that were cut short, and withdraw their model versions. The caller holds the study's lock."""
    client, experiment = tracker.client, tracker.client.get_experiment_by_name(name)
    unfinished = f"attributes.status = 'RUNNING' AND tags.`{_WRITER_TAG}` = '{_writer(tracker)}'"
    for run in client.search_runs([experiment.experiment_id], unfinished) if experiment else []:
        status = ending
        for version in (each for each in versions(tracker, name) if each.run_id == run.info.run_id):
            if str(client.get_registered_model(name).aliases.get(ALIAS)) == str(version.version):
                status = "FINISHED"  # moving the alias is the last thing that a run does
            else:
                client.delete_model_version(name, version.version)
        client.set_terminated(run.info.run_id, status)
    logging_mark(tracker.workspace, name).unlink(missing_ok=True)


def _experiment(tracker: Tracker, name: str) -> str:
    from mlflow.exceptions import MlflowException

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
