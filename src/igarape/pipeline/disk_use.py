"""What a study holds on disk."""

from dataclasses import dataclass

from igarape.lifecycle.tracking.champion import noted_runs
from igarape.pipeline.job import storage_of
from igarape.storage.files import size_of
from igarape.storage.outputs import StageStore
from igarape.storage.pins import pins
from igarape.storage.raw import RawStore
from igarape.storage.workspace import Workspace


@dataclass(frozen=True)
class Held:
    """In bytes. Raw files that several studies read count for each."""

    raw: int
    stage_outputs: int
    runs: int
    reports: int


def held_by(workspace: Workspace, name: str) -> Held:
    """Runs count as far as their files are in the workspace."""
    pinned, runs = pins(workspace), workspace.mlruns / name
    run_ids = {*(run.run_id for run in noted_runs(workspace, name)), *(folder.name for folder in runs.glob("*"))}
    needed = {digest for run_id in run_ids for digest in pinned.get(run_id, ())}
    sizes = {snapshot.digest: snapshot.size for snapshot in RawStore(workspace.raw).snapshots()}
    raw = sum(sizes[digest] for digest in sizes.keys() & needed)
    outputs = StageStore(storage_of(workspace, name)).size() + size_of(workspace.parsed(name))
    return Held(raw, outputs, size_of(runs), size_of(workspace.reports / name))
