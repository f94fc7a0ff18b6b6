"""Keeping a study's champion open, and changing it when MLflow names another."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from igarape.core.errors import IgarapeError
from igarape.core.findings import Finding, warning
from igarape.core.text import Text, joined, text
from igarape.lifecycle.predicting import ServedModel, champion_of, standing_of, study_changes
from igarape.lifecycle.tracking.champion import Version, champion
from igarape.lifecycle.tracking.connection import users_uri
from igarape.lifecycle.tracking.model_format import load_model
from igarape.storage.workspace import Workspace
from igarape.study.load import StudyFile, load_study

OUTSIDE_SECONDS = 2.0
"""How long an outside MLflow's answer is trusted. The workspace's own is checked for every request."""
RETRY_SECONDS = 10.0
"""How long a version that could not be opened is left alone."""
PATIENCE_SECONDS = 5.0
"""How long a check may hold requests up. It then goes on while the model at hand answers them."""


class Follower:
    """`current` gives the champion, or the last one that could be opened. `tell` gets the lines for the terminal."""

    def __init__(self, workspace: Workspace, file: StudyFile, tell: Callable[[Text], None]) -> None:
        self.workspace, self.file, self.tell = workspace, file, tell
        self._edited = file.path.stat().st_mtime_ns
        self._champion = self._open(champion_of(workspace, file))
        self._trouble: Finding | None = None
        self._unopened: tuple[Version, float] | None = None
        self._reachable = True
        self._lock = threading.Lock()
        self._check: threading.Thread | None = None
        self._started = self._ended = monotonic()

    def current(self) -> ServedModel:
        with self._lock:
            due = not users_uri() or monotonic() - self._ended >= OUTSIDE_SECONDS
            if due and not (self._check and self._check.is_alive()):
                self._check, self._started = threading.Thread(target=self._follow, daemon=True), monotonic()
                self._check.start()
            if self._check and (self._reachable or not users_uri()):
                self._check.join(max(0, self._started + PATIENCE_SECONDS - monotonic()))
        opened, trouble = self._champion, self._trouble
        return replace(opened, findings=[trouble, *opened.findings]) if trouble else opened

    def _follow(self) -> None:
        served = self._champion.version
        try:
            version = champion(self.workspace, served.name)
            standing = standing_of(self.workspace, served)
        except Exception as error:  # a driver, an HTTP client or MLflow itself, each with errors of its own
            self._reachable = False
            trouble = warning(
                "champion-unknown",
                "MLflow did not say which version is the champion, so version {served} goes on answering.",
                served=served.version,
            )
            self._report(trouble, error)
        else:
            self._reachable, self._champion = True, replace(self._champion, standing=standing)
            self._notice_edit()
            if version == served:
                self._trouble = self._unopened = None
            else:
                self._change_to(version)
        self._ended = monotonic()

    def _change_to(self, version: Version) -> None:
        if self._unopened and self._unopened[0] == version and monotonic() < self._unopened[1]:
            return
        try:
            self._champion = self._open(version)
        except Exception as error:  # whatever is wrong with the new model, the old one still works
            self._unopened = version, monotonic() + RETRY_SECONDS
            trouble = warning(
                "champion-unopened",
                "Version {version} is the champion but cannot be opened, so version {served} goes on answering.",
                version=version.version,
                served=self._champion.version.version,
            )
            self._report(trouble, error)
        else:
            self._trouble = self._unopened = None
            self.tell(text("Version {version:d} of {name} answers now.", version=version.version, name=version.name))

    def _open(self, version: Version) -> ServedModel:
        model = load_model(version)
        return ServedModel(version, model, standing_of(self.workspace, version), study_changes(self.file, model))

    def _notice_edit(self) -> None:
        """A study that is moved or half written is no reason to stop answering."""
        with suppress(OSError, IgarapeError):
            if (edited := self.file.path.stat().st_mtime_ns) != self._edited:
                self._edited, self.file = edited, load_study(self.file.path, self.workspace)
                self._champion = replace(self._champion, findings=study_changes(self.file, self._champion.model))

    def _report(self, trouble: Finding, cause: Exception) -> None:
        """The cause may name paths, so only the terminal gets it."""
        if trouble != self._trouble:
            self.tell(joined(trouble.text, cause, by="\n"))
        self._trouble = trouble
