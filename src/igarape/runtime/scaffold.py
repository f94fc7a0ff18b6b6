"""What `igarape init` writes."""

from igarape.core.text import Label
from igarape.runtime.listing import list_studies
from igarape.storage.workspace import Workspace

_IGNORED = (
    "/data/raw/*",
    "/data/processed/*",
    "/data/predictions/",
    "/mlruns/*",
    "/mlflow.db*",
    "/reports/",
    "/.igarape/",
)


def scaffold(workspace: Workspace) -> list[Label]:
    """Add what the workspace lacks, and return the problems of its studies."""
    workspace.create()
    (workspace.root / "studies").mkdir(exist_ok=True)
    ignore = workspace.root / ".gitignore"
    present = ignore.read_bytes() if ignore.exists() else b""
    if missing := [pattern for pattern in _IGNORED if pattern.encode() not in present.splitlines()]:
        with ignore.open("a", encoding="utf-8") as file:
            file.write(("\n" if present and not present.endswith(b"\n") else "") + "\n".join(missing) + "\n")
    return list_studies(workspace).problems
