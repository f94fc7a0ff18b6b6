"""The folder that holds a user's data, runs and servers' state."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

_TELEMETRY_OFF = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def switch_off_telemetry() -> None:
    """Must run before Prefect, MLflow or Great Expectations is imported."""
    os.environ.update(_TELEMETRY_OFF)


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls, start: Path | None = None) -> Self:
        """Return the nearest workspace at or above `start`, else `start` itself. It defaults to the current folder."""
        here = (start or Path.cwd()).resolve()
        return next((cls(folder) for folder in (here, *here.parents) if cls(folder).exists()), cls(here))

    def exists(self) -> bool:
        return self.raw.is_dir() and (self.deployments.is_file() or self.state.is_dir())

    def create(self) -> Self:
        for folder in (self.raw, self.processed, self.mlruns):
            folder.mkdir(parents=True, exist_ok=True)
        self.state.mkdir(mode=0o700, exist_ok=True)
        (self.state / ".gitignore").write_text("*\n", "utf-8")
        return self

    def activate(self) -> Self:
        """Keep the libraries quiet, and their state here rather than in the user's home. Run before importing them."""
        switch_off_telemetry()
        os.environ.setdefault("PREFECT_HOME", str(self.state / "prefect"))
        os.environ.setdefault("MPLCONFIGDIR", str(self.state / "matplotlib"))
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        os.environ.setdefault("MLFLOW_LOG_UV_FILES", "false")  # A lock file in the folder may hold an index's password.
        return self

    @property
    def deployments(self) -> Path:
        return self.root / "prefect.yaml"

    @property
    def raw(self) -> Path:
        return self.root / "data" / "raw"

    @property
    def processed(self) -> Path:
        return self.root / "data" / "processed"

    def parsed(self, study: str) -> Path:
        """Where a study keeps its files as they were parsed. It is a cache."""
        return self.state / "parsed" / study

    @property
    def predictions(self) -> Path:
        return self.root / "data" / "predictions"

    @property
    def mlruns(self) -> Path:
        return self.root / "mlruns"

    @property
    def mlflow_db(self) -> Path:
        return self.root / "mlflow.db"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def gx(self) -> Path:
        return self.root / "gx"

    @property
    def state(self) -> Path:
        """Locks, credentials, logs and Prefect's database: private to the user, and never committed."""
        return self.root / ".igarape"
