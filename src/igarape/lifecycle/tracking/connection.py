"""Reaching MLflow: the user's own server, else the workspace's database, which is made and mended here."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from filelock import FileLock

from igarape.core.errors import IgarapeError, without_passwords
from igarape.core.text import Label, text
from igarape.lifecycle.tracking.addresses import file_uri, spellings, sqlite_uri
from igarape.lifecycle.tracking.model_code import upgrade_models
from igarape.lifecycle.tracking.outage import require_answer
from igarape.storage.files import rename, temporary
from igarape.storage.workspace import Workspace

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
        return f"{shared.rstrip('/')}/{experiment}" if shared else file_uri(self.workspace.mlruns / experiment)


def users_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def connect(workspace: Workspace) -> Tracker:
    workspace.create().activate()
    from mlflow import MlflowClient

    uri = users_uri() or sqlite_uri(workspace.mlflow_db)
    registry = os.environ.get("MLFLOW_REGISTRY_URI") or uri
    named = text("the server in MLFLOW_TRACKING_URI") if users_uri() else str(workspace.mlflow_db)
    for address, name in {registry: text("the server in MLFLOW_REGISTRY_URI"), uri: named}.items():
        with _naming_failure(name):
            require_answer(address)
    with FileLock(workspace.state / "mlflow.lock"):  # MLflow takes no lock while it creates its tables
        if not users_uri():
            (_relocate if workspace.mlflow_db.exists() else _create)(workspace)
        upgrade_models(workspace.mlruns)
        with _naming_failure(named):
            client = MlflowClient(uri, registry)
            client.search_registered_models(max_results=1)
    return Tracker(workspace, uri, client)


@contextmanager
def _naming_failure(named: Label) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a driver, an HTTP client or MLflow itself, each with errors of its own
        reason = without_passwords(str(error)).partition("\n")[0]
        raise IgarapeError(
            text("MLflow cannot use {named}: {reason}\nMend it, then run again.", named=named, reason=reason)
        ) from None


def _create(workspace: Workspace) -> None:
    """Build the database aside, since one whose creation was cut short can be neither used nor finished."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with temporary(workspace.root) as folder:
        built = folder / workspace.mlflow_db.name
        # MLflow keeps its connections for good, and Windows cannot rename an open file.
        SqlAlchemyStore(sqlite_uri(built), file_uri(workspace.mlruns)).engine.dispose()
        rename(built, workspace.mlflow_db)


def _relocate(workspace: Workspace) -> None:
    here = file_uri(workspace.mlruns)
    try:
        with closing(sqlite3.connect(workspace.mlflow_db, timeout=60)) as database, database:
            ours = "SELECT artifact_location FROM experiments JOIN experiment_tags USING (experiment_id) WHERE key = ?"
            roots = {address.rpartition("/")[0] for (address,) in database.execute(ours, ["igarape.study"])}
            moved = [root for root in roots - {here} if root.startswith("file:") and root.endswith("/mlruns")]
            for old in {spelling for root in moved for spelling in spellings(root)}:
                for table, column in _ADDRESSES:
                    database.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                        f"WHERE substr({column}, 1, length(:old)) = :old",
                        {"old": f"{old}/", "new": f"{here}/"},
                    )
    except sqlite3.DatabaseError as error:
        raise IgarapeError(
            text(
                "{file} cannot be read: {error}. Restore it, or move it away.",
                file=workspace.mlflow_db,
                error=error,
            )
        ) from error
