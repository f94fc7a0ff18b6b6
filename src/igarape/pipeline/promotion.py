"""Choosing the champion by hand."""

from dataclasses import dataclass, replace

from igarape.core.errors import IgarapeError
from igarape.core.findings import Finding
from igarape.core.text import text
from igarape.lifecycle import webhook
from igarape.lifecycle.tracking.champion import find_champion, locate, set_champion, versions
from igarape.lifecycle.tracking.connection import connect
from igarape.pipeline.job import Job
from igarape.pipeline.publishing import republish


@dataclass(frozen=True)
class Promotion:
    before: int | None
    after: int
    findings: list[Finding]


def promote_version(job: Job, version: int | None) -> Promotion:
    """Make a version, by default the newest, the champion."""
    workspace, study = job.workspace, job.study
    before = find_champion(workspace, study.name)
    tracker, own = connect(workspace), replace(job, overrides=())
    if before and before.version == version:
        return Promotion(version, version, republish(own, tracker))
    registered = {int(each.version): each for each in versions(tracker, study.name)}
    if not registered:
        raise IgarapeError(text("{name} has no model yet. Train one with 'igarape run'.", name=study.name))
    chosen = max(registered) if version is None else version
    if chosen not in registered:
        raise IgarapeError(
            text(
                "{name} has no version {version:d}. Choose from: {versions}.",
                name=study.name,
                version=chosen,
                versions=", ".join(map(str, registered)),
            )
        )
    if not locate(tracker, registered[chosen]).is_intact():
        raise IgarapeError(
            text(
                "The files of {name}, version {version:d}, are missing or damaged. Choose another.",
                name=study.name,
                version=chosen,
            )
        )
    set_champion(tracker, study.name, chosen)
    promotion = {"study": study.name, "run_id": registered[chosen].run_id, "version": chosen}
    stale = republish(own, tracker)
    unsent = webhook.call(study.notify, "promotion", promotion)
    return Promotion(before.version if before else None, chosen, [*stale, *filter(None, [unsent])])
