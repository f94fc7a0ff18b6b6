"""The password of a workspace's Prefect server and MLflow UI."""

import secrets
from pathlib import Path

from igarape.storage.files import replacing
from igarape.storage.workspace import Workspace


def credential_file(workspace: Workspace) -> Path:
    return workspace.state / "credential"


def credential(workspace: Workspace) -> str:
    """Return `user:password`, made on first use and readable by the user alone. Call it under the gate."""
    file = credential_file(workspace)
    if not (file.exists() and file.read_text("utf-8").strip()):
        write_private(file, f"igarape:{secrets.token_urlsafe(24)}\n")
    file.chmod(0o600)  # a copy or an archive may have loosened it
    return file.read_text("utf-8").strip()


def write_private(file: Path, content: str) -> None:
    """Write a file that is at no moment readable by other accounts."""
    with replacing(file) as partial:
        partial.touch(mode=0o600)
        partial.write_text(content, "utf-8")
