"""What changed in a study's data since its last run. Both versions go through today's study, so no edit counts."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from igarape.core.contract import Table
from igarape.core.findings import Finding
from igarape.core.text import text
from igarape.data.places.settings import BOUNDARIES
from igarape.data.study import MAIN, DataStudy
from igarape.lifecycle.comparison import Summary
from igarape.lifecycle.pending_predictions import earlier_predictions
from igarape.lifecycle.record import RunRecord
from igarape.lifecycle.refresh.changes import changes
from igarape.lifecycle.refresh.matching import Match, match_rows, natural_key, union
from igarape.lifecycle.refresh.outcomes import score_earlier
from igarape.lifecycle.refresh.revisions import Revisions, incomplete_periods, revisions, still_reported
from igarape.lifecycle.refresh.signs import arrived_rows
from igarape.lifecycle.refresh.values import Changes, Incomplete
from igarape.pipeline.job import Job
from igarape.pipeline.large_sources import SIZE
from igarape.pipeline.rerun import PREPARED, Rerun, has_same_bytes
from igarape.pipeline.stage_io import StageIO
from igarape.storage.outputs import Outputs


@dataclass(frozen=True)
class DataChanges:
    """`table` is the last run's prepared table, from `outputs`, and `match` pairs the new one with it."""

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    match: Match = field(default_factory=lambda: Match.of_appended(0, 0))
    outputs: Outputs | None = None
    observed: Summary = field(default_factory=Summary)
    findings: list[Finding] = field(default_factory=list)
    incomplete: Incomplete | None = None


def data_changes(job: Job, io: StageIO, rerun: Rerun, table: pd.DataFrame, last: RunRecord | None) -> DataChanges:
    study, unchanged = job.data_study, DataChanges(table, Match.of_appended(len(table), len(table)))
    if last is None:
        return unchanged
    known = last.review.incomplete
    if has_same_bytes(job, last):
        said = Summary([text("The data is as it was in the last run.")], _counts(0, 0, Revisions()))
        return DataChanges(table, unchanged.match, None, said, [known.finding] if known else [], known)
    before = rerun(last, "prepare") or rerun(last, "prepare", own_study=True)
    if before is None:
        said = Summary([text("What changed is unknown, as the last run's kept files are lost or unreadable.")])
        return DataChanges(table, unchanged.match, None, said)

    old = before.table(PREPARED)
    match = match_rows(old, table, study.identity_columns(), study.outcome)
    changed, revised = changes(old, table, match, study), _revisions(job, before, io, (old, table, match))
    # What mends a held file is no late report.
    incomplete = known if last.review.held else incomplete_periods(old, table, match, study)
    incomplete = incomplete or (None if len(match.added) else known)
    # A row whose outcome the last run already had may have trained the model that predicted it.
    arrived = table.take(_newly_complete(old, table, match, study, known, incomplete))
    findings = [
        *revised.findings(),
        *([incomplete.finding] if incomplete else []),
        *changed.findings,
        *score_earlier(earlier_predictions(job.workspace, study), arrived, study),
    ]
    return DataChanges(old, match, before.inputs[PREPARED], _observed(changed, revised), findings, incomplete)


def _newly_complete(
    old: pd.DataFrame,
    new: pd.DataFrame,
    match: Match,
    study: DataStudy,
    before: Incomplete | None,
    now: Incomplete | None,
) -> np.ndarray:
    """Return the positions of the rows whose outcome has come. One that is still being reported waits until it is."""
    arrived = arrived_rows(old, new, match, study)
    if not study.time or study.forecast:
        return arrived
    was_open, is_open = (still_reported(table, study, how) for table, how in ((old, before), (new, now)))
    return np.setdiff1d(
        union(arrived, np.flatnonzero(was_open[match.partner] & (match.partner >= 0))), np.flatnonzero(is_open)
    )


def _revisions(
    job: Job, before: StageIO, now: StageIO, prepared: tuple[pd.DataFrame, pd.DataFrame, Match]
) -> Revisions:
    """Compare the sources as they were read, since a step may carry one revised cell into many rows.

    A source that is too large to hold is not compared, and the prepared tables are instead.
    """
    if before.has(SIZE) or now.has(SIZE):
        return revisions(*prepared)
    study, found = job.data_study, Revisions()
    for source in study.sources():
        name = f"ingest/{source}.parquet"
        if source == BOUNDARIES or name not in before.inputs or before.digest(name) == now.digest(name):
            continue
        key = study.identity_columns() if source == MAIN else []
        is_prepared = all(io.digest(name) == io.digest(PREPARED) for io in (before, now))
        old, new, match = prepared
        if is_prepared and (key or not (match.differs or len(match.removed)) or not natural_key(old, new)):
            found += revisions(*prepared)
            continue
        if not is_prepared:
            old, new = before.table(name), now.table(name)
        named = key and set(key) <= set(new) and not study.prepare
        found += revisions(old, new, match_rows(old, new, key if named else None, study.outcome))
    return found


def _counts(added: int, removed: int, revised: Revisions) -> dict[str, float]:
    return {"rows_added": added, "rows_removed": removed, "rows_revised": revised.rows, "cells_revised": revised.cells}


def _observed(changed: Changes, revised: Revisions) -> Summary:
    said = text(
        "Since the last run, {added:row|rows} came, {removed} went and {revised} changed.",
        added=changed.added,
        removed=changed.removed,
        revised=revised.rows,
    )
    cells = Table(
        "revisions",
        revised.listed,
        text("Cells of the source that were revised since the last run"),
        headers={"key": text("Row"), "column": text("Column"), "old": text("Before"), "new": text("Now")},
    )
    moves = [
        (each.column, each.distance, each.added_distance, each.missing_before, each.missing_now)
        for each in changed.drift
    ]
    drift = Table(
        "drift",
        pd.DataFrame(moves, columns=["column", "drift", "added", "blank_before", "blank_now"]).astype(
            {"drift": np.float64, "added": np.float64}
        ),
        text("How each column moved since the last run"),
        text("Drift runs from 0, the same spread of values, to 1, no overlap."),
        {
            "column": text("Column"),
            "drift": text("Drift"),
            "added": text("Drift of the added rows"),
            "blank_before": text("Share blank before"),
            "blank_now": text("Share blank now"),
        },
    )
    counts = _counts(changed.added, changed.removed, revised)
    return Summary([said], counts, [*[cells] * bool(revised.cells), *[drift] * any(counts.values())])
