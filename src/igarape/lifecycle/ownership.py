"""Which study file a name belongs to. The name is all that ties a study to its runs and its champion."""

import json
from pathlib import Path

from igarape.core.errors import IgarapeError, StudyError
from igarape.core.text import text
from igarape.lifecycle.record import RECORD
from igarape.lifecycle.tracking.champion import find_champion
from igarape.lifecycle.tracking.connection import connect
from igarape.lifecycle.tracking.history import read_artifact
from igarape.storage.files import write_json
from igarape.storage.workspace import Workspace
from igarape.study.load import keys_in, name_in


def require_own_name(workspace: Workspace, name: str, path: Path) -> None:
    """Stop a study whose name another file still has. One that was moved or renamed takes its history along."""
    owner = _noted_owner(workspace, name) or _champions_file(workspace, name)
    if owner is None:
        return
    if owner.is_file() and not owner.samefile(path) and _has_name(owner, name):
        shown = [
            each.relative_to(workspace.root) if each.is_relative_to(workspace.root) else each for each in (path, owner)
        ]
        raise StudyError(
            text(
                "{path}: the name '{name}' belongs to {owner}, whose runs and champion this study would share. Give "
                "it a name of its own with a line such as 'name: {name}-2'. If it is meant to take that study's "
                "place, delete the other file or change the name in it.",
                path=shown[0],
                name=name,
                owner=shown[1],
            )
        )
    if workspace.state.is_dir():
        claim_name(workspace, name, path)


def _has_name(file: Path, name: str) -> bool:
    """A file with a typing mistake in it keeps the name that it had."""
    return not keys_in(file) or name_in(file).casefold() == name.casefold()


def owning_files(workspace: Workspace) -> list[Path]:
    """Return the study files that have run in the workspace, wherever they lie."""
    owners = (_noted_owner(workspace, note.stem) for note in (workspace.state / "owners").glob("*.json"))
    return [owner for owner in owners if owner and owner.is_file()]


def claim_name(workspace: Workspace, name: str, path: Path) -> None:
    if _noted_owner(workspace, name) != path:
        inside = path.is_relative_to(workspace.root)  # so that the workspace can move
        write_json(_note(workspace, name), {"file": (path.relative_to(workspace.root) if inside else path).as_posix()})


def _note(workspace: Workspace, name: str) -> Path:
    """Names that differ only in letter case are one folder on Windows."""
    return workspace.state / "owners" / f"{name.casefold()}.json"


def _noted_owner(workspace: Workspace, name: str) -> Path | None:
    try:
        return workspace.root / json.loads(_note(workspace, name).read_bytes())["file"]
    except (OSError, ValueError, KeyError):
        return None


def _champions_file(workspace: Workspace, name: str) -> Path | None:
    """The note is not backed up, but every run records its file."""
    if (champion := find_champion(workspace, name)) is None:
        return None
    try:
        return workspace.root / json.loads(read_artifact(connect(workspace), champion.run_id, RECORD))["file"]
    except (IgarapeError, ValueError):
        return None
