"""Stage outputs, on a disk or on shared storage: `<study>/<stage>/<key>/` holds the files and their manifest."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from tempfile import gettempdir
from typing import Any, Literal, get_args

import fsspec
from fsspec.implementations.local import LocalFileSystem

from igarape.core.digests import digest_of_file, digest_of_stream
from igarape.core.errors import IgarapeError
from igarape.core.settings import STAGES, Stage
from igarape.core.text import text
from igarape.storage.files import PARTIAL, remove, rename, temporary
from igarape.storage.manifest import Manifest
from igarape.storage.verified import is_intact

FORMAT = 1
MANIFEST = "manifest.json"
Lane = Literal["study", "experiment"]
"""A run with `--set` keeps its own outputs, so that trying something never costs the study its reuse."""


@dataclass(frozen=True)
class Outputs:
    """What tasks hand to each other: where a stage's files are, and their digests."""

    stage: Stage
    key: str
    files: dict[str, str]


@dataclass(frozen=True)
class StageStore:
    """One study's outputs. `address` is a folder or an fsspec URL. Whoever writes holds the study's lock."""

    address: str
    lane: Lane = "study"

    @cached_property
    def _place(self) -> tuple[Any, str]:
        try:
            return fsspec.url_to_fs(self.address, **({"use_listings_cache": False} if "://" in self.address else {}))
        except (ImportError, ValueError) as error:
            raise IgarapeError(
                text(
                    "The storage {address} cannot be used: {error}. S3 needs the extra 's3'.",
                    address=self.address,
                    error=error,
                )
            ) from error

    @property
    def _files(self) -> Any:
        return self._place[0]

    def _path(self, *parts: str) -> str:
        return "/".join([self._place[1], *parts])

    def open(self, outputs: Outputs, name: str) -> Any:
        return self._files.open(self._path(outputs.stage, outputs.key, name), "rb")

    def local(self, outputs: Outputs, name: str) -> str | None:
        """Return the file's path if it is on this machine, where Arrow reads it faster than through a stream."""
        return self._path(outputs.stage, outputs.key, name) if isinstance(self._files, LocalFileSystem) else None

    def read(self, outputs: Outputs, name: str) -> bytes:
        return self._files.cat_file(self._path(outputs.stage, outputs.key, name))

    def find(self, manifest: Manifest) -> Outputs | None:
        """Return the outputs made from this manifest, if every one of them is still as it was written."""
        try:
            stored = json.loads(self._files.cat_file(self._path(manifest.stage, manifest.key, MANIFEST)))
            outputs = Outputs(manifest.stage, manifest.key, stored["files"])
            if stored != _described(manifest, outputs.files):
                return None
            if not all(self._is_intact(outputs, name) for name in outputs.files):
                return None
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return outputs

    def _is_intact(self, outputs: Outputs, name: str) -> bool:
        if path := self.local(outputs, name):
            return is_intact(Path(path), outputs.files[name], digest_of_file)
        with self.open(outputs, name) as stream:
            return digest_of_stream(stream) == outputs.files[name]

    @contextmanager
    def scratch(self, stage: Stage) -> Iterator[Path]:
        """Give an empty local folder to write in. Nothing in it counts until `commit`."""
        beside = Path(self._path(stage) if isinstance(self._files, LocalFileSystem) else gettempdir())
        with temporary(beside) as private:
            private.mkdir(mode=0o700, parents=True)
            (private / "outputs").mkdir()
            yield private / "outputs"

    def commit(self, manifest: Manifest, folder: Path) -> Outputs:
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): digest_of_file(path) for path in paths}
        (folder / MANIFEST).write_text(json.dumps(_described(manifest, files), indent=1), "utf-8")
        target = self._path(manifest.stage, manifest.key)
        self._remove(target)
        if not isinstance(self._files, LocalFileSystem):
            for name in [*files, MANIFEST]:  # object stores cannot rename; the manifest, written last, makes it count
                self._files.put_file(str(folder / name), f"{target}/{name}")
        elif Path(target).exists():  # Windows keeps a folder that another program is in.
            shutil.copytree(folder, target, dirs_exist_ok=True)
        else:
            rename(folder, Path(target))
        return Outputs(manifest.stage, manifest.key, files)

    def last(self, stage: Stage) -> Manifest | None:
        """Return the manifest that this lane last used; an experiment's first run starts from the study's."""
        return self._last(stage, self.lane) or self._last(stage, "study")

    def remember(self, manifest: Manifest) -> None:
        if self._last(manifest.stage, self.lane) != manifest:
            self._files.pipe_file(
                self._path(manifest.stage, f"{self.lane}.json"), json.dumps(asdict(manifest)).encode()
            )

    def note_reached(self, stage: Stage) -> None:
        """Note that the study's latest run is in this lane, and how far it has come."""
        if (reached := (before := self.reached()) | {"latest": self.lane, self.lane: stage}) != before:
            self._files.pipe_file(self._path("reached.json"), json.dumps(reached).encode())

    def reached(self) -> dict[str, Any]:
        """Return the last stage that each lane's latest run finished and, under `latest`, the lane that ran last."""
        with suppress(OSError, ValueError):
            return json.loads(self._files.cat_file(self._path("reached.json")))
        return {}

    def place(self, outputs: Outputs, name: str = "") -> str:
        """Return the path or address of an output, or of the stage's folder."""
        return self.local(outputs, name) or "/".join([self.address, outputs.stage, outputs.key, name])

    def prune(self) -> None:
        """Remove the outputs that neither lane uses any more, and whatever a killed run left half written."""
        for stage in STAGES:
            used = {manifest.key for lane in get_args(Lane) if (manifest := self._last(stage, lane))}
            for key in self._folders(stage) - used:
                self._remove(self._path(stage, key))

    def size(self) -> int:
        """Return the bytes of all its outputs."""
        return sum(self._files.du(self._path(stage, key)) for stage in STAGES for key in self._folders(stage))

    def clear(self) -> int:
        """Remove every output, and return the bytes freed."""
        size, folders = self.size(), [self._path(stage, key) for stage in STAGES for key in self._folders(stage)]
        for folder in folders:
            self._remove(folder)
        for pointer in (self._path(stage, f"{lane}.json") for stage in STAGES for lane in get_args(Lane)):
            with suppress(FileNotFoundError):
                self._files.rm_file(pointer)
        return size

    def _folders(self, stage: Stage) -> set[str]:
        """Return only the folders that are ours, as people keep files of their own under `data/processed`."""
        try:
            names = {path.rstrip("/").rpartition("/")[2] for path in self._files.ls(self._path(stage), detail=False)}
        except FileNotFoundError:
            return set()
        return {name for name in names if re.fullmatch("[0-9a-f]{32}", name) or name.startswith(PARTIAL)}

    def _last(self, stage: Stage, lane: Lane) -> Manifest | None:
        try:
            return Manifest(**json.loads(self._files.cat_file(self._path(stage, f"{lane}.json"))))
        except (OSError, ValueError, TypeError):
            return None

    def _remove(self, path: str) -> None:
        if isinstance(self._files, LocalFileSystem):  # fsspec would read brackets in a folder's name as a pattern
            with suppress(OSError):  # what is held open now goes with a later run
                remove(Path(path))
        elif self._files.exists(path):
            self._files.rm(path, recursive=True)


def _described(manifest: Manifest, files: dict[str, str]) -> dict[str, Any]:
    return {"format": FORMAT, **asdict(manifest), "files": files}
