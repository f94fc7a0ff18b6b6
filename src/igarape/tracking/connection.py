"""Reaching MLflow: the user's own server, else the workspace's database, which is made and mended here."""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import url2pathname

from filelock import FileLock

from igarape.errors import IgarapeError, without_passwords
from igarape.store.files import replacing
from igarape.workspace import Workspace

if TYPE_CHECKING:
    from mlflow import MlflowClient

# MLflow stores these as absolute addresses, and has no call that changes them.
_ADDRESSES = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]


@dataclass(frozen=True)
class Tracker:
    workspace: Workspace
    uri: str = field(repr=False)
    client: "MlflowClient"

    def artifact_location(self, experiment: str) -> str | None:
        """A tracking server chooses for itself. With a bare database, the files stay here unless told otherwise."""
        if self.uri.startswith(("http", "databricks")):
            return None
        shared = os.environ.get("MLFLOW_DEFAULT_ARTIFACT_ROOT")
        return f"{shared.rstrip('/')}/{experiment}" if shared else (self.workspace.mlruns / experiment).as_uri()


def users_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def connect(workspace: Workspace) -> Tracker:
    workspace.create().activate()
    from mlflow import MlflowClient

    uri = users_uri() or _uri_of(workspace.mlflow_db)
    with FileLock(workspace.state / "mlflow.lock"):  # MLflow takes no lock while it creates its tables
        if not users_uri():
            _create_or_relocate(workspace)
        try:
            client = MlflowClient(uri, os.environ.get("MLFLOW_REGISTRY_URI") or uri)
            client.search_registered_models(max_results=1)
        except Exception as error:  # a driver, an HTTP client or MLflow itself, each with errors of its own
            reason = without_passwords(str(error)).partition("\n")[0]
            named = "the server in MLFLOW_TRACKING_URI" if users_uri() else str(workspace.mlflow_db)
            raise IgarapeError(f"MLflow cannot use {named}: {reason}\nMend it, then run again.") from None
    return Tracker(workspace, uri, client)


def local_folder(address: str) -> Path | None:
    """Return the folder that an artifact address names, if it is on this machine."""
    parts = urlsplit(address)
    if parts.scheme == "file":
        return Path(url2pathname(parts.path))
    return Path(address) if len(parts.scheme) <= 1 else None


def _uri_of(database: Path) -> str:
    return f"sqlite:///{database.as_posix().replace('%', '%25').replace('?', '%3F')}"


def _create_or_relocate(workspace: Workspace) -> None:
    if not workspace.mlflow_db.exists():
        from mlflow import MlflowClient

        # Built aside, since a database whose creation was cut short can be neither used nor finished.
        with replacing(workspace.mlflow_db) as partial:
            MlflowClient(_uri_of(partial), _uri_of(partial)).search_experiments(max_results=1)
        return
    here = workspace.mlruns.as_uri()
    try:
        with closing(sqlite3.connect(workspace.mlflow_db, timeout=60)) as database, database:
            ours = "SELECT artifact_location FROM experiments JOIN experiment_tags USING (experiment_id) WHERE key = ?"
            roots = {address.rpartition("/")[0] for (address,) in database.execute(ours, ["igarape.study"])}
            for old in (root for root in roots - {here} if root.startswith("file:") and root.endswith("/mlruns")):
                for table, column in _ADDRESSES:
                    database.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                        f"WHERE substr({column}, 1, length(:old)) = :old",
                        {"old": f"{old}/", "new": f"{here}/"},
                    )
    except sqlite3.DatabaseError as error:
        raise IgarapeError(f"{workspace.mlflow_db} cannot be read: {error}. Restore it, or move it away.") from error
