"""Which raw snapshots each logged run needs. They are noted here since the run may be on a server out of reach."""

import json
from collections.abc import Iterable

from igarape.storage.files import PARTIAL, write_json
from igarape.storage.workspace import Workspace

FORMAT = 1


def pin(workspace: Workspace, run_id: str, digests: Iterable[str]) -> None:
    write_json(workspace.raw / "pins" / f"{run_id}.json", {"format": FORMAT, "digests": sorted(digests)})


def pins(workspace: Workspace) -> dict[str, list[str]]:
    files = [file for file in (workspace.raw / "pins").glob("*.json") if not file.name.startswith(PARTIAL)]
    return {file.stem: json.loads(file.read_bytes())["digests"] for file in files}
