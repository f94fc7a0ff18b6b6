"""The password of a workspace's Prefect server."""

import secrets
from pathlib import Path

from igarape.store.files import replacing
from igarape.workspace import Workspace


def credential_file(workspace: Workspace) -> Path:
    return workspace.state / "credential"


def credential(workspace: Workspace) -> str:
    """Return `user:password`, made on first use and readable by the user alone. Call it under the gate."""
    file = credential_file(workspace)
    if not (file.exists() and file.read_text("utf-8").strip()):
        with replacing(file) as partial:
            partial.touch(mode=0o600)
            partial.write_text(f"igarape:{secrets.token_urlsafe(24)}\n", "utf-8")
    file.chmod(0o600)  # a copy or an archive may have loosened it
    return file.read_text("utf-8").strip()
