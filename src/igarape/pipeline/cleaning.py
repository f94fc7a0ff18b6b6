"""Freeing disk, while keeping whatever a logged run needs."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

from igarape.core.settings import STAGES
from igarape.lifecycle.dropping import drop_runs, older_runs
from igarape.lifecycle.tracking.champion import find_champion
from igarape.lifecycle.tracking.connection import connect
from igarape.lifecycle.tracking.history import deleted_runs
from igarape.pipeline.job import storage_of
from igarape.storage.files import PARTIAL, remove, remove_others, size_of
from igarape.storage.locks import known_studies, study_locks
from igarape.storage.outputs import Lane, StageStore
from igarape.storage.pins import pins
from igarape.storage.raw import RawStore
from igarape.storage.workspace import Workspace


@dataclass(frozen=True)
class Freed:
    """In bytes."""

    stage_outputs: int
    raw: int
    raw_kept: int
    runs: int
    runs_dropped: int
    """A count."""


def clean(workspace: Workspace, waiting: Callable[[str], None], keep: int | None = None) -> Freed:
    """Remove the stage outputs, which can be made again, and the raw versions that no logged run was made from.

    With `keep`, first drop each study's runs before the latest so many, of those that were logged from this workspace.
    """
    pointers = [file for lane in get_args(Lane) for file in workspace.processed.glob(f"*/*/{lane}.json")]
    made_here = [file.parents[1].name for file in pointers if file.parent.name in STAGES]
    # On Windows, two spellings of a name have one lock, which cannot be taken twice.
    names = sorted({os.path.normcase(name): name for name in (*known_studies(workspace), *made_here)}.values())
    raw = RawStore(workspace.raw)
    with study_locks(workspace, names, waiting):
        pinned, before, dropped = pins(workspace), size_of(workspace.mlruns), 0
        if keep and pinned:
            tracker = connect(workspace)
            for name in names:
                older = [run for run in older_runs(tracker, name, keep) if run.run_id in pinned]
                drop_runs(tracker, name, older)
                dropped += len(older)
        gone = deleted_runs(connect(workspace), list(pinned)) if pinned else set()
        gone -= {champion.run_id for name in names if (champion := find_champion(workspace, name))}
        needed = {digest for run_id, digests in pinned.items() if run_id not in gone for digest in digests}
        sizes = {snapshot.digest: snapshot.size for snapshot in raw.snapshots()}
        for partial in raw.kept.glob(f"{PARTIAL}*"):
            remove(partial)
        parsed = sum(size_of(workspace.parsed(name)) for name in names)
        for name in names:
            remove_others(workspace.parsed(name), ())
        return Freed(
            stage_outputs=parsed + sum(StageStore(storage_of(workspace, name)).clear() for name in names),
            raw=sum(raw.remove(digest) for digest in sizes.keys() - needed),
            raw_kept=sum(sizes[digest] for digest in sizes.keys() & needed),
            runs=before - size_of(workspace.mlruns),
            runs_dropped=dropped,
        )
