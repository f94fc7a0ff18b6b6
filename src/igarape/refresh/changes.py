"""What is different in a table since an earlier run, of which only the ledger and the profile remain."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from igarape.features.identifiers import identifier
from igarape.features.settings import label
from igarape.findings import Finding, note, warning
from igarape.names import fold
from igarape.refresh import drift
from igarape.refresh.profile import column_type, count_labels
from igarape.refresh.rows import hashed_alike, key_values, retyped
from igarape.refresh.values import Changes, Drift, Rows
from igarape.row_hashes import number_repeats
from igarape.splitting.timeline import can_order
from igarape.study.schema import DataStudy
from igarape.text import Text, show, text

EXAMPLES = 3
NEWEST = 10


@dataclass(frozen=True)
class _Match:
    """Positions: `removed` in the old ledger, the others in the new table."""

    added: np.ndarray | None = None
    removed: np.ndarray | None = None
    revised: np.ndarray | None = None
    completed: np.ndarray | None = None


def changes(
    old_ledger: pd.DataFrame, old_profile: dict[str, Any], table: pd.DataFrame, ledger: pd.DataFrame, study: DataStudy
) -> Changes:
    match = _match(old_ledger, table, ledger)
    old_keys = key_values(old_ledger)
    named = table[[name for name in old_keys if name in table] or list(table)[:EXAMPLES]]
    before = old_profile["columns"]
    changed_type = [
        name for name in table if name in before and retyped(before[name]["type"], column_type(table[name]))
    ]
    comparable = [name for name in table if name in before and name not in changed_type]
    new_columns, lost_columns = (
        [name for name in table if name not in before],
        [name for name in before if name not in table],
    )
    came, went = _categories(before, table[comparable])

    drifts, drift_findings = _drift(before, table, comparable, match.added, study)
    findings = [
        *_row_findings(match, named, old_keys, study.time),
        *_column_findings(new_columns, lost_columns, changed_type, came, went),
        *drift_findings,
    ]
    return Changes(
        added=_rows(match.added, named),
        removed=_rows(match.removed, old_keys),
        revised=_rows(match.revised, named),
        completed=_rows(match.completed, named),
        new_columns=new_columns,
        lost_columns=lost_columns,
        new_categories=came,
        lost_categories=went,
        drift=drifts,
        findings=findings,
    )


def _match(old: pd.DataFrame, table: pd.DataFrame, new: pd.DataFrame) -> _Match:
    """Pair equal rows first, and then the rest by identity, which need not be unique."""
    identity, content = (hashed_alike(table, old, kind, new) for kind in ("identity", "content"))
    if identity is None:
        return _Match()
    old_rows, new_rows = np.arange(len(old)), np.arange(len(new))
    if content is not None:
        twin = _pair(old["content"].to_numpy(), content)
        old_rows, new_rows = np.delete(old_rows, twin[twin >= 0]), new_rows[twin < 0]
    partner = _pair(old["identity"].to_numpy()[old_rows], identity[new_rows])
    paired = partner >= 0
    was_pending = (old["side"] == "pending").to_numpy()[old_rows[partner[paired]]]
    completed = was_pending & (new["side"] != "pending").to_numpy()[new_rows[paired]]
    revised = None if content is None else new_rows[paired][~completed]
    return _Match(new_rows[~paired], np.delete(old_rows, partner[paired]), revised, new_rows[paired][completed])


def _pair(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Return the position in `old` of each of `new`, or -1. No old hash is used twice."""
    return pd.Index(number_repeats(old)).get_indexer(number_repeats(new))


def _drift(
    before: dict[str, Any], table: pd.DataFrame, columns: list[str], new_rows: np.ndarray | None, study: DataStudy
) -> tuple[list[Drift], list[Finding]]:
    measures = table[[name for name in columns if _is_measure(name, table, study)]]
    added = newest = measures.take([] if new_rows is None else new_rows)
    if study.time and 0 < len(added) < NEWEST and can_order(table[study.time]):
        # Refreshed a row at a time, a dead gauge would never show in the added rows alone.
        newest = measures.loc[table[study.time].nlargest(NEWEST, keep="all").index]
    drifts = [drift.drift_of(before[name], measures[name], added[name]) for name in measures]
    drifts.sort(key=lambda moved: -(moved.distance or 0))
    # A forecast's newest rows always wait for their outcome.
    expected = [name for name in measures if not (study.forecast and name == study.outcome)]
    return drifts, [
        *drift.gone_blank(before, measures[expected], newest[expected]),
        *drift.stuck(before, newest),
        *drift.moved(drifts, before, measures, added),
    ]


def _is_measure(name: str, table: pd.DataFrame, study: DataStudy) -> bool:
    """Times and identifiers are meant to move on."""
    if name in (study.time, *study.identity_columns()) or column_type(table[name]) == "date":
        return False
    if study.forecast and name != study.outcome and fold(name) in map(fold, study.forecast.hidden):
        return False
    return identifier(name, table) is None


def _categories(before: dict[str, Any], table: pd.DataFrame) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    came, went = {}, {}
    for name in table:
        if (old := before[name].get("categories")) and (new := count_labels(table[name])):
            came[name] = [value for value in new if value not in old]
            went[name] = [value for value in old if value not in new]
    return {name: new for name, new in came.items() if new}, {name: old for name, old in went.items() if old}


def _rows(positions: np.ndarray | None, named: pd.DataFrame) -> Rows | None:
    return None if positions is None else Rows(len(positions), _examples(positions, named))


def _examples(positions: np.ndarray, named: pd.DataFrame) -> list[str]:
    """Of a removed row that had no key, only hashes were kept: there is nothing to show."""
    rows = named.take(positions[:EXAMPLES]).itertuples(index=False)
    return [" / ".join(map(_spelt, row)) for row in rows if row]


def _spelt(value: object) -> str:
    return "—" if pd.isna(value) else show(value) if isinstance(value, pd.Timestamp) else label(value)


def _which(positions: np.ndarray, named: pd.DataFrame, time: str | None) -> Text:
    """Say how many rows, and which: by their period if they have one, else by examples."""
    count = text("{n:row|rows}", n=len(positions))
    if time in named and len(times := named[time].take(positions).dropna()):
        first, last = (
            end if isinstance(end, pd.Timestamp) else label(end) for end in times.agg(["min", "max"]).tolist()
        )
        if first == last:
            return text("{rows}, of {moment}", rows=count, moment=first)
        return text("{rows}, from {first} to {last}", rows=count, first=first, last=last)
    examples = _examples(positions, named)
    return text("{rows}, such as {examples}", rows=count, examples=examples) if examples else count


def _row_findings(match: _Match, named: pd.DataFrame, old_keys: pd.DataFrame, time: str | None) -> Iterator[Finding]:
    if match.added is None or match.removed is None or match.completed is None:
        yield note(
            "rows-unmatched",
            "The rows cannot be matched with those of the last run, as a column went or changed its type. "
            "With a key, they could be.",
        )
        return
    if len(match.added):
        yield note("rows-added", "Added since the last run: {rows}.", rows=_which(match.added, named, time))
    if len(match.removed):
        yield warning("rows-removed", "Removed since the last run: {rows}.", rows=_which(match.removed, old_keys, time))
    if match.revised is not None and len(match.revised):
        yield warning("rows-revised", "Revised since the last run: {rows}.", rows=_which(match.revised, named, time))
    if len(match.completed):
        yield note("rows-completed", "The outcome has arrived for {rows}.", rows=_which(match.completed, named, time))


def _column_findings(
    new: list[str], lost: list[str], changed_type: list[str], came: dict[str, list[str]], went: dict[str, list[str]]
) -> Iterator[Finding]:
    if new:
        yield note("columns-new", "New columns: {columns}.", columns=new)
    if lost:
        yield warning("columns-lost", "Columns that are gone: {columns}.", columns=lost)
    if changed_type:
        yield warning("columns-retyped", "Columns that now hold another type: {columns}.", columns=changed_type)
    for name, values in came.items():
        yield note("categories-new", "New categories in {column}: {values}.", column=name, values=values)
    for name, values in went.items():
        yield note("categories-lost", "Categories that are gone from {column}: {values}.", column=name, values=values)
