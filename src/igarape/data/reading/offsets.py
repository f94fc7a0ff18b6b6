"""Times that carry an offset from UTC, and the clock that they are read on. Offsets are in minutes east of UTC."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, note
from igarape.data.reading.raw_table import ColumnFormat, Request

SECOND_HOUR = "second_hour"
"""The key of a table's `attrs` that lists the rows in the hour which the clock repeats when summer time ends."""
_MINUTE = np.timedelta64(1, "m")


def on_one_clock(
    name: str, written: np.ndarray, offsets: np.ndarray, rule: ColumnFormat, request: Request
) -> tuple[np.ndarray, list[Finding]]:
    """Return the times on the column's clock, which training settles in `rule`.

    `written` has each row's time as its own clock showed it, and `offsets` that clock's offset, or NaN for none.
    """
    stated = ~np.isnan(offsets) & ~np.isnat(written)
    if not request.predicting:
        rule.offsets = _local_offsets(written[stated], offsets[stated])
        rule.clock = 0 if request.settings.utc and rule.offsets else None
    if rule.offsets is None:  # The model was trained on times that were all moved to UTC.
        return _moved(written, offsets, 0), [_in_utc(name)] if offsets[stated].any() else []
    if not rule.offsets:
        return written, [_as_written(name, _distinct(offsets[stated]))] if stated.any() else []
    latest = rule.offsets[-1]
    if rule.clock is not None:
        offsets = np.where(stated, offsets, latest) if request.predicting else offsets
        moved = _in_utc(name) if rule.clock == 0 else _moved_to(name, rule.clock)
        return _moved(written, offsets, rule.clock), [] if rule.offsets == [rule.clock] else [moved]
    foreign = stated & ~np.isin(offsets, rule.offsets)
    findings = [] if request.predicting or rule.offsets == [0] else [_as_written(name, rule.offsets)]
    if not foreign.any():
        return written, findings
    return _moved(written, np.where(foreign, offsets, np.nan), latest), [*findings, _moved_to(name, latest)]


def second_hour(written: np.ndarray, offsets: np.ndarray) -> list[int]:
    """Return the positions of the rows whose time the clock had shown already, before it was set back."""
    rows = np.flatnonzero(~np.isnan(offsets) & ~np.isnat(written))
    if not len(rows) or offsets[rows].min() == offsets[rows].max():
        return []
    instants = _moved(written[rows], offsets[rows], 0)
    order = np.argsort(instants, kind="stable")
    rows, instants = rows[order], instants[order]
    changes = np.flatnonzero(np.diff(offsets[rows]))
    if (np.diff(instants[changes]) < np.timedelta64(7, "D")).any():  # Places in several zones, not summer time.
        return []
    repeated = [
        rows[last + 1 :][written[rows[last + 1 :]] <= written[rows[last]]]
        for last in changes
        if offsets[rows[last + 1]] < offsets[rows[last]]
    ]
    return sorted(int(row) for hour in repeated for row in hour)


def share_a_clock(schemas: Sequence[Mapping[str, Any]]) -> tuple[list[dict[str, int]], list[Finding]]:
    """Put the columns that have one offset each on the first that is not UTC, so that they can be compared.

    Takes what reading settled for each table, and changes it. Returns for each the minutes for `on_shared_clock`.
    """
    shifts: list[dict[str, int]] = [{} for _ in schemas]
    steady = [
        (own, name, rule)
        for own, inferred_schema in zip(shifts, schemas, strict=True)
        for name, rule in inferred_schema["columns"].items()
        if len(rule["offsets"] or ()) == 1 and rule["clock"] is None
    ]
    clock = next((rule["offsets"][0] for _, _, rule in steady if rule["offsets"][0]), 0)
    findings = []
    for own, name, rule in steady:
        if minutes := clock - rule["offsets"][0]:
            own[name], rule["clock"] = minutes, clock
            findings.append(_moved_to(name, clock))
    return shifts, findings


def on_shared_clock(table: pd.DataFrame, shifts: Mapping[str, int]) -> pd.DataFrame:
    moved = table.copy(deep=False)
    for name, minutes in shifts.items():
        moved[name] = table[name] + minutes * _MINUTE
    return moved


def _local_offsets(written: np.ndarray, offsets: np.ndarray) -> list[int]:
    """Return the offsets that are somebody's clock, the latest row's last. UTC is none beside a far-off one."""
    distinct = _distinct(offsets)
    if len(distinct) < 2:
        return distinct
    local = [offset for offset in distinct if offset] if 60 not in map(abs, distinct) else distinct
    return sorted(local, key=lambda offset: written[offsets == offset].max())


def _distinct(offsets: np.ndarray) -> list[int]:
    return [int(offset) for offset in pd.unique(offsets)]


def _moved(written: np.ndarray, offsets: np.ndarray, clock: int) -> np.ndarray:
    return written + np.nan_to_num(clock - offsets).astype(np.int64) * _MINUTE


def _spelt(offset: int) -> str:
    return "{}{:02}:{:02}".format("-" if offset < 0 else "+", *divmod(abs(offset), 60))


def _in_utc(name: str) -> Finding:
    return note("utc", "The times of column '{column}' carry an offset, and were moved to UTC.", column=name)


def _as_written(name: str, offsets: list[int]) -> Finding:
    return note(
        "local-clock",
        "The times of column '{column}' carry an offset ({offsets}), and were read as their own clock shows them.",
        column=name,
        offsets=[_spelt(offset) for offset in offsets],
    )


def _moved_to(name: str, clock: int) -> Finding:
    return note(
        "clock-moved",
        "In column '{column}', times with another offset were moved to {offset}, the clock of the other times.",
        column=name,
        offset=_spelt(clock),
    )
