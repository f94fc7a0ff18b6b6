"""Drafting a forecast, where a table is a series."""

from itertools import combinations
from typing import Any

import pandas as pd

from igarape.core.errors import DataError
from igarape.core.spellings import fold
from igarape.data.columns.values import is_whole
from igarape.data.prepare.apply import apply_steps
from igarape.data.prepare.clock import month_names, week_code_advice
from igarape.data.prepare.settings import Step
from igarape.kinds.forecast.panel import Layout, Panel

FEWEST_PERIODS, LEAST_FILLED = 10, 0.5
"""A table is a series if a typical one of its series has so many periods, and a value in this share of them."""
MOST_GROUP_CHOICES = 8
_HORIZONS = {"minute": 48, "hour": 48, "day": 14, "week": 4, "month": 6, "year": 2}
_MONTH_COLUMNS = ("mes", "month")


def date_steps(table: pd.DataFrame, years: list[str], target: str | None) -> dict[str, Any]:
    """Return the keys that give a date to a table of years with a column for each month, or with one of months."""
    months = [name for name in table if str(name).strip().lower().rstrip(".") in month_names()]
    if len(months) == 12 and (target is None or target not in table):
        numbered = [name for name, cells in table.items() if is_whole(cells) and cells.between(1700, 2200).all()]
        labels = [name for name, cells in table.items() if cells.dtype == "str" and name not in months]
        for year in (name for name in numbered if name not in months):
            melt = {"keep": [year, *labels], "columns": months, "names": "month", "values": target or "value"}
            steps = [{"melt": melt}, {"timestamp": {"year": year, "month": "month"}}]
            return {"prepare": steps, "time": "date", "target": melt["values"]}
    named = [name for name in table if fold(name) in _MONTH_COLUMNS]
    if years and named and "date" not in table and not any(cells.dtype.kind == "M" for _, cells in table.items()):
        return {"prepare": [{"timestamp": {"year": years[0], "month": named[0]}}], "time": "date"}
    return {}


def prepared(table: pd.DataFrame, steps: list[dict[str, Any]]) -> pd.DataFrame:
    """Apply the steps of `date_steps`, and drop the columns that they make the date from."""
    parts = steps[-1]["timestamp"]
    dated = [*steps[:-1], {"timestamp": parts | {"into": "date"}}]
    made = apply_steps(table, list(map(Step.model_validate, dated)), lookup_tables={}, code={}).table
    return made.drop(columns=list(parts.values()))


def week_columns(table: pd.DataFrame) -> list[str]:
    """Return the columns of codes such as 202101."""
    return [
        name
        for name, cells in table.items()
        if cells.dtype.kind == "i" and cells.between(190001, 220053).all() and week_code_advice(cells, False)
    ]


def series_keys(table: pd.DataFrame, times: list[str], target: str, *, insist: bool) -> dict[str, Any]:
    """Return `time`, `group` and `horizon`, by the first of `times` that makes the table a series.

    If none does, return nothing or, if we `insist`, raise why the first does not.
    """
    refusals = []
    for time in times:
        groups = groups_of(table, time, target)
        try:
            panel = (layout := Layout.of(table, time, groups, target)).panel(table)
        except DataError as refusal:
            refusals.append(refusal)
            continue
        if insist or _is_series(panel):
            unit = layout.periods.unit
            group = {"group": groups if len(groups) > 1 else groups[0]} if groups else {}
            return {"time": time, **group, "horizon": max(min(_HORIZONS[unit], panel.length // 4), 1)}
    if insist:
        raise refusals[0]
    return {}


def _is_series(panel: Panel) -> bool:
    seen = pd.DataFrame(panel.values).notna().to_numpy()
    spans = panel.length - seen.argmax(axis=1) - seen[:, ::-1].argmax(axis=1)
    counts = pd.Series(seen.sum(axis=1))
    return bool(counts.median() >= FEWEST_PERIODS and (counts / spans).median() >= LEAST_FILLED)


def groups_of(table: pd.DataFrame, time: str, target: str) -> list[str]:
    """Return the fewest columns, up to two, that tell apart the rows of one time; none if none do."""
    labels = [
        name
        for name, cells in table.items()
        if name not in (time, target) and (cells.dtype == "str" or is_whole(cells)) and cells.notna().all()
        if 1 < cells.nunique() <= len(table) / 4
    ]
    labels = sorted(labels, key=lambda name: (table[name].dtype != "str", table[name].nunique()))[:MOST_GROUP_CHOICES]
    choices = (list(each) for size in range(3) for each in combinations(labels, size))
    return next((each for each in choices if not table.duplicated([time, *each]).any()), [])
