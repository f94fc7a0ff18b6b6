"""What is different in the prepared table since an earlier run."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, note, warning
from igarape.core.names import is_cycle_name
from igarape.core.spellings import fold
from igarape.core.threads import by_column
from igarape.data.columns.identifiers import identifier
from igarape.data.splitting.timeline import can_order
from igarape.data.study import DataStudy
from igarape.lifecycle.refresh import drift
from igarape.lifecycle.refresh.matching import Match, shared_columns, which_rows
from igarape.lifecycle.refresh.profile import column_type, count_labels, describe
from igarape.lifecycle.refresh.values import Changes, Drift

NEWEST = 10


def changes(old: pd.DataFrame, new: pd.DataFrame, match: Match, study: DataStudy) -> Changes:
    comparable = shared_columns(old, new)
    before = by_column(lambda name: describe(old[name]), comparable, len(old))
    drifts, drift_findings = _drift(before, new, match.added, study)
    findings = [*_row_findings(old, new, match, study), *_column_findings(old, new, before), *drift_findings]
    return Changes(len(match.added), len(match.removed), drifts, findings)


def completed_rows(old: pd.DataFrame, new: pd.DataFrame, match: Match, outcome: str | None) -> np.ndarray:
    """Return the positions of the rows that were waiting for their outcome, and now have it."""
    rows = match.differs.get(outcome or "", np.empty(0, int))
    return rows[old[outcome].take(match.partner[rows]).isna().to_numpy()] if len(rows) else rows


def is_measure(name: str, table: pd.DataFrame, study: DataStudy) -> bool:
    """Whether a column should stay as it was. Times and identifiers are meant to move on."""
    if name in (study.time, *study.identity_columns()) or column_type(table[name]) == "date":
        return False
    if study.forecast and name != study.outcome and fold(name) in map(fold, study.forecast.hidden):
        return False
    return not is_cycle_name(name) and identifier(name, table) is None


def _drift(
    before: dict[str, Any], table: pd.DataFrame, new_rows: np.ndarray, study: DataStudy
) -> tuple[list[Drift], list[Finding]]:
    measures = table[[name for name in before if is_measure(name, table, study)]]
    added = newest = measures.take(new_rows)
    if study.time and 0 < len(added) < NEWEST and can_order(table[study.time]):
        # Refreshed a row at a time, a dead gauge would never show in the added rows alone.
        newest = measures.loc[table[study.time].nlargest(NEWEST, keep="all").index]
    each = by_column(lambda name: drift.drift_of(before[name], measures[name], added[name]), measures, len(table))
    drifts = sorted(each.values(), key=lambda moved: -(moved.distance or 0))
    # A forecast's newest rows always wait for their outcome.
    expected = [name for name in measures if not (study.forecast and name == study.outcome)]
    return drifts, [
        *drift.gone_blank(before, measures[expected], newest[expected]),
        *drift.stuck(before, newest),
        *drift.moved(drifts, before, measures, added),
    ]


def _row_findings(old: pd.DataFrame, new: pd.DataFrame, match: Match, study: DataStudy) -> Iterator[Finding]:
    if len(match.added):
        yield note("rows-added", "Added since the last run: {rows}.", rows=which_rows(new.take(match.added), study))
    if len(match.removed):
        removed = which_rows(old.take(match.removed), study)
        yield warning("rows-removed", "Removed since the last run: {rows}.", rows=removed)
    if len(completed := completed_rows(old, new, match, study.outcome)):
        yield note("rows-completed", "The outcome has arrived for {rows}.", rows=which_rows(new.take(completed), study))


def _column_findings(old: pd.DataFrame, new: pd.DataFrame, before: dict[str, Any]) -> Iterator[Finding]:
    if came := [name for name in new if name not in old]:
        yield note("columns-new", "New columns: {columns}.", columns=came)
    if went := [name for name in old if name not in new]:
        yield warning("columns-lost", "Columns that are gone: {columns}.", columns=went)
    if changed_type := [name for name in new if name in old and name not in before]:
        yield warning("columns-retyped", "Columns that now hold another type: {columns}.", columns=changed_type)
    for name, facts in before.items():
        if (known := facts.get("categories")) and (present := count_labels(new[name])):
            if came := [value for value in present if value not in known]:
                yield note("categories-new", "New categories in {column}: {values}.", column=name, values=came)
            if went := [value for value in known if value not in present]:
                yield note(
                    "categories-lost", "Categories that are gone from {column}: {values}.", column=name, values=went
                )
