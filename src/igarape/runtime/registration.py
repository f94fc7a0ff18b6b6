"""Registering a workspace's deployments with Prefect, and doing so again when its studies change."""

import json
import os
import subprocess
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from igarape.core.errors import IgarapeError
from igarape.core.text import Label, joined, text
from igarape.runtime import processes
from igarape.runtime.listing import Listing, list_studies
from igarape.storage.files import remove, write_json, write_text
from igarape.storage.service_lock import lock
from igarape.storage.workspace import Workspace
from igarape.study.load import workspace_studies


def registering(workspace: Workspace) -> AbstractContextManager[None]:
    """Held while deployments are registered. The worker waits for it, so that it starts no run of an old one."""
    return lock(workspace.state / "services" / "register.lock")


def register(workspace: Workspace, listing: Listing, *, own_server: bool) -> dict[str, list[str]]:
    """Return each deployment's active schedules, in words."""
    file, choices = _files(workspace)
    write_text(file, listing.content)
    write_json(choices, {"mirror": listing.mirror and str(listing.mirror), "own_server": own_server})
    command = processes.python("igarape.runtime.deployments", file, listing.pool, "own" if own_server else "shared")
    environment = os.environ | {"PYTHONUTF8": "1", "PREFECT_DEPLOYMENTS_CLEAR_SCHEDULES_ON_EMPTY": "true"}
    done = subprocess.run(command, cwd=workspace.root, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        remove(file)
        said = "\n".join(done.stderr.strip().splitlines()[-8:])
        raise IgarapeError(
            text("Prefect did not take the deployments of {name}:\n{said}", name=workspace.deployments.name, said=said)
        )
    return json.loads(done.stdout.splitlines()[-1])


@dataclass
class StudyWatcher:
    """Keeps the deployments of a running worker in step with the study files."""

    workspace: Workspace
    pool: str
    _deployed: list[Path] = field(default_factory=list)
    _saved: dict[Path, int] | None = None

    def catch_up(self) -> list[Label]:
        """Register again if a study came, went or changed its schedule, and return what is wrong with any."""
        try:
            return self._register_changes() if self._any_was_saved() else []
        except (IgarapeError, OSError) as error:
            return [joined(error)]

    def _any_was_saved(self) -> bool:
        files = [file for file in (*workspace_studies(self.workspace), *self._deployed) if file.exists()]
        before, self._saved = self._saved, {file: file.stat().st_mtime_ns for file in files}
        return before != self._saved

    def _register_changes(self) -> list[Label]:
        file, choices = _files(self.workspace)
        with registering(self.workspace):
            chosen = json.loads(choices.read_bytes())
            listing = list_studies(self.workspace, mirror=chosen["mirror"] and Path(chosen["mirror"]))
            self._deployed = listing.files
            if listing.pool != self.pool:
                return [text("prefect.yaml names another work pool. Type 'igarape down', then 'igarape up'.")]
            if not file.exists() or file.read_text("utf-8") != listing.content:
                register(self.workspace, listing, own_server=chosen["own_server"])
        return listing.problems


def _files(workspace: Workspace) -> tuple[Path, Path]:
    """Return where the registered deployments are kept, and the choices that `up` registered them with."""
    folder = workspace.state / "services"
    return folder / "deployments.yaml", folder / "deployments.json"
