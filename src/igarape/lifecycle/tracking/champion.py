"""Which version of a study's model is in use.

MLflow is the authority, but importing it takes seconds. Its answer is therefore noted down, and trusted for as long
as the workspace's database has not been written to.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from igarape.core.digests import digest_of_file
from igarape.core.errors import IgarapeError
from igarape.core.text import text
from igarape.lifecycle.tracking.addresses import local_folder
from igarape.lifecycle.tracking.connection import Tracker, connect, users_uri
from igarape.lifecycle.tracking.history import LoggedRun, logged_runs
from igarape.storage.files import write_json
from igarape.storage.workspace import Workspace

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

ALIAS, CHALLENGER = "champion", "challenger"
"""The version in use, and the newest one that was kept out of use since."""
MODEL_FILE = "model.skops"
DIGEST_TAG = "igarape.digest"


@dataclass(frozen=True)
class Version:
    """A registered model version, with its files on this machine."""

    name: str
    version: int
    run_id: str
    place: str
    digest: str

    @property
    def folder(self) -> Path:
        return Path(self.place)

    def is_intact(self) -> bool:
        return (self.folder / MODEL_FILE).is_file() and digest_of_file(self.folder / MODEL_FILE) == self.digest


def champion(workspace: Workspace, name: str) -> Version:
    found = find_champion(workspace, name)
    if found is None:
        raise IgarapeError(
            text("{name} has no model yet in {folder}. Train one with 'igarape run'.", name=name, folder=workspace.root)
        )
    return found


def find_champion(workspace: Workspace, name: str) -> Version | None:
    noted = _registry(workspace, name)["champion"]
    return Version(**noted) if noted else None


def noted_runs(workspace: Workspace, name: str) -> list[LoggedRun]:
    return [LoggedRun(**run) for run in _registry(workspace, name)["runs"]]


def still_logged(workspace: Workspace, name: str, run_id: str) -> bool:
    """Whether MLflow still has the run and its model, and the study a champion that can be used."""
    noted = _registry(workspace, name)
    kept = any(run["run_id"] == run_id for run in noted["runs"])
    return kept and bool(noted["champion"]) and Version(**noted["champion"]).is_intact()


def set_champion(tracker: Tracker, name: str, version: int) -> None:
    tracker.client.set_registered_model_alias(name, ALIAS, str(version))
    if int(tracker.client.get_registered_model(name).aliases.get(CHALLENGER, version + 1)) <= version:
        tracker.client.delete_registered_model_alias(name, CHALLENGER)


def versions(tracker: Tracker, name: str) -> list["ModelVersion"]:
    """Return the study's model versions, oldest first. A study's name holds no quote."""
    found = tracker.client.search_model_versions(f"name = '{name}'", max_results=10_000)
    return sorted(found, key=lambda each: int(each.version))


def locate(tracker: Tracker, registered: "ModelVersion") -> Version:
    name, number = registered.name, int(registered.version)
    digest = registered.tags.get(DIGEST_TAG, "")
    address = tracker.client.get_model_version_download_uri(name, str(number))
    folder = local_folder(address)
    copy = tracker.workspace.state / "models" / f"{name}-{number}-{registered.run_id}"
    version = Version(name, number, str(registered.run_id), str(folder or copy), digest)
    if folder is None and not version.is_intact():
        from mlflow.artifacts import download_artifacts

        download_artifacts(f"{address}/", dst_path=str(copy), tracking_uri=tracker.uri)
    return version


def _registry(workspace: Workspace, name: str) -> dict[str, Any]:
    if users_uri():
        return _ask(connect(workspace), name)
    if not workspace.mlflow_db.exists():
        return {"champion": None, "runs": []}
    file = workspace.state / "champions" / f"{name}.json"
    try:
        noted = json.loads(file.read_bytes())
        if noted["stamp"] == _stamp(workspace):
            return noted
    except (OSError, ValueError, KeyError):
        pass
    tracker = connect(workspace)
    noted = {"stamp": _stamp(workspace)} | _ask(tracker, name)
    write_json(file, noted)
    return noted


def _ask(tracker: Tracker, name: str) -> dict[str, Any]:
    registered = versions(tracker, name)
    if not registered:
        return {"champion": None, "runs": []}
    with_model = {each.run_id for each in registered}
    aliased = tracker.client.get_registered_model(name).aliases.get(ALIAS)
    current = next((each for each in registered if str(each.version) == str(aliased)), None)
    return {
        "champion": asdict(locate(tracker, current)) if current else None,
        "runs": [asdict(run) for run in logged_runs(tracker, name) if run.run_id in with_model],
    }


def _stamp(workspace: Workspace) -> list[Any]:
    """The files are not opened: closing one would drop the locks that SQLite holds on it in other threads."""
    files = [file.stat() for file in (workspace.mlflow_db, workspace.mlflow_db.with_suffix(".db-wal")) if file.exists()]
    return [str(workspace.root), *([file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns] for file in files)]


def find_version(tracker: Tracker, name: str, number: int) -> Version | None:
    return next((locate(tracker, each) for each in versions(tracker, name) if int(each.version) == number), None)
