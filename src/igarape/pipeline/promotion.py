"""Choosing the champion by hand."""

from dataclasses import dataclass, replace

from igarape.core.errors import IgarapeError
from igarape.core.findings import Finding
from igarape.core.text import text
from igarape.lifecycle import webhook
from igarape.lifecycle.tracking.champion import Version, find_champion, locate, noted_runs, set_champion, versions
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
    chosen = _newest(job, max(registered), before) if version is None else version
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


def _newest(job: Job, newest: int, champion: Version | None) -> int:
    """A held refresh with an experiment after it leaves two that could be meant."""
    own = [run for run in noted_runs(job.workspace, job.name) if not run.experiment]
    if own and own[-1].held and (champion.version if champion else 0) < own[-1].version < newest:
        raise IgarapeError(
            text(
                "Version {held:d} of {name} is the held refresh, and version {newest:d} is a later run with --set. "
                "Add the number of the one to promote.",
                name=job.name,
                held=own[-1].version,
                newest=newest,
            )
        )
    return newest
