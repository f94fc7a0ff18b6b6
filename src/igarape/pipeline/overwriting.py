"""Keeping a command's output off the files that studies read."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from igarape.core.errors import IgarapeError
from igarape.core.text import Text, text
from igarape.data.fetching.local import find_local, is_pattern, name_matches, would_match
from igarape.lifecycle.ownership import owning_files
from igarape.storage.raw import RawStore
from igarape.storage.workspace import Workspace
from igarape.study.deployment_file import DeploymentFile
from igarape.study.load import StudyFile, keys_in, load_study, workspace_studies

_FOLDERS_ABOVE = 3
"""How many folders, from a file's own upwards, are searched for studies."""


def refuse_overwriting(
    output: Path, inputs: Sequence[Path], study: StudyFile | None = None, *, is_study: bool = False
) -> None:
    """Stop if `output` is one of the command's `inputs`, or a file that a study reads or would read next time.

    The studies are the one given, and those of the workspaces and folders that the command touches.
    `is_study` says that the output is meant to replace a study file.
    """
    if reason := _use_of(output, inputs, study, is_study):
        raise IgarapeError(
            text(
                "{output} {reason}. Nothing was written. Give another name or folder to -o.",
                output=output,
                reason=reason,
            )
        )


def _use_of(output: Path, inputs: Sequence[Path], study: StudyFile | None, is_study: bool) -> Text | None:
    if any(_same_file(output, file) for file in inputs):
        return text("is the data itself")
    places = {Path(os.path.realpath(output.parent), output.name), Path(os.path.realpath(output))}
    touched = {*places, *(file.resolve() for file in inputs), *([study.path] if study else [])}
    folders = {Path.cwd(), *(folder for file in touched for folder in file.parents[:_FOLDERS_ABOVE])}
    workspaces = {Workspace.find(folder) for folder in folders}
    for workspace in workspaces:
        if any(_is_kept(place, workspace) for place in places):
            return text("is among the files that the workspace {folder} keeps for its studies", folder=workspace.root)
    raw = RawStore(Workspace.find().raw)
    for file in sorted({*([study.path] if study else []), *_study_files(folders, workspaces)}):
        if _same_file(output, file):
            if is_study:
                continue
            return text("is the study {file}", file=file)
        named = study if study and study.path == file else None
        for pattern in _patterns(file, named):
            if _is_read(places, pattern, file.parent, raw, even_if_absent=named is not None):
                if output.exists():
                    return text("is read by the study {file}, as '{pattern}'", file=file, pattern=pattern)
                return text("would be read by the study {file}, as '{pattern}'", file=file, pattern=pattern)
    return None


def _is_kept(place: Path, workspace: Workspace) -> bool:
    """Raw snapshots, waiting predictions, the deployments, and the copies that a run took from a `--mirror`."""
    kept = ("data/raw/snapshots/**", "data/raw/pins/*", "data/predictions/*/*.parquet", workspace.deployments.name)
    if workspace.exists() and any(would_match(pattern, workspace.root, place) for pattern in kept):
        return True
    addresses = {each.address for each in RawStore(workspace.raw).snapshots()} if place.exists() else set()
    copies = [Path(address.removeprefix("mirror:")).parts for address in addresses if address.startswith("mirror:")]
    return any(all(map(name_matches, reversed(place.parts), reversed(copy))) for copy in copies)


def _study_files(folders: set[Path], workspaces: set[Workspace]) -> Iterator[Path]:
    for folder in folders | {workspace.root for workspace in workspaces}:
        with suppress(OSError):  # the output's folder may not exist yet, and one above it may be closed to us
            yield from map(Path.resolve, workspace_studies(Workspace(folder)))
    for workspace in workspaces:
        yield from map(Path.resolve, owning_files(workspace))
        with suppress(IgarapeError, OSError):
            deployed = [workspace.root / reference for reference, _ in DeploymentFile(workspace).entries()]
            yield from (file.resolve() for file in deployed if file.is_file())


def _patterns(file: Path, named: StudyFile | None) -> Iterator[str]:
    """Give the paths of a study's tables and Python files. A study with a mistake in it still owns its data."""
    yield from _paths_in(keys_in(file))
    with suppress(IgarapeError, OSError):
        loaded = named or load_study(file, Workspace.find(file.parent))
        yield from (
            one.path
            for source in loaded.study.sources().values()
            for one in source.one_by_one().values() or [source]
            if one.path
        )
        yield from loaded.code()


def _paths_in(block: Any) -> Iterator[str]:
    if isinstance(block, dict) and isinstance(block.get("path"), str) and block["path"]:
        yield block["path"]
    for inner in block.values() if isinstance(block, dict) else block if isinstance(block, list) else ():
        yield from _paths_in(inner)


def _is_read(places: set[Path], pattern: str, folder: Path, raw: RawStore, even_if_absent: bool) -> bool:
    """A single file that is not there yet may be written: that is how one command prepares another study's source."""
    present: list[Path] = []
    with suppress(IgarapeError, OSError):
        present = [folder / match for match in find_local(pattern, folder, raw)]
    if any(_same_file(place, file) for place in places for file in present):
        return True
    counts = bool(present) or is_pattern(pattern) or even_if_absent
    return counts and any(would_match(pattern, folder, place) for place in places)


def _same_file(one: Path, other: Path) -> bool:
    return one.exists() and one.samefile(other)
