"""Names that a study cannot have, because its folders take its name."""

import re

from igarape.core.text import Text, text
from igarape.storage.workspace import Workspace

_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9]) *(\..*)?", re.IGNORECASE)


def why_reserved(name: str) -> Text | None:
    """Return why no folder can have this name on some system, or `None` if one can on all."""
    if device := _DEVICE.fullmatch(name):
        return text("Windows keeps '{name}' for a device", name=device[1])
    if name.endswith((".", " ")):
        return text("Windows drops a final dot or space")
    return text("the index of the reports has that name") if name.casefold() == "index.html" else None


def unreserved(name: str) -> str:
    """Return the name, or one like it that a study can have."""
    name = name.rstrip(". ")
    return f"study-{name}" if why_reserved(name) else name


def has_folders(workspace: Workspace, name: str) -> bool:
    """Say whether a study has already run here under exactly this name, which this system therefore allows."""
    places = (workspace.mlruns, workspace.processed, workspace.reports)
    return any(folder.name == name and folder.is_dir() for place in places for folder in place.glob("*"))
