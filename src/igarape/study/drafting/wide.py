"""Drafting the steps for a table that has a column for each week, month or period."""

import re
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.names import find_column, is_code_name
from igarape.data.columns.values import is_whole
from igarape.data.prepare.clock import WEEK_WORD, month_names, spelt_dates
from igarape.data.reading.labels import unnamed
from igarape.data.reading.read import Reading
from igarape.study.drafting.series import FEWEST_PERIODS, date_steps, part_of, quoted, telling_apart, week_system

FEWEST_WEEKS = 26
"""Fewer columns such as `S1` or `Week 1` are more likely a survey's or a trial's."""


def dating_steps(reading: Reading, target: str | None) -> dict[str, Any]:
    """Return the keys that give each row a date: from a column for each period, or else from the date's parts."""
    table = reading.table
    melted = {} if target in table else _melted(table, target or "value", _is_tabulated(reading))
    return melted or date_steps(table, target)


def _is_tabulated(reading: Reading) -> bool:
    """Whether all that its files leave out is zero: the rows and columns with no cases, and no cell that is unknown."""
    if not reading.publisher.tabulates:
        return False
    files = np.repeat(range(len(reading.parts)), [rows for _, rows in reading.parts])
    return bool(reading.table.select_dtypes("number").isna().groupby(files).nunique().le(1).all(axis=None))


def _melted(table: pd.DataFrame, values: str, tabulated: bool) -> dict[str, Any]:
    steps = _from_week_columns(table, values, tabulated) or _from_month_columns(table, values)
    if not steps:
        return _from_headers(table, values)
    if tabulated or "week" in steps[-1]["timestamp"]:  # Some years have no week 53.
        steps.insert(-1, {"filter": f"{quoted(values)} is not null"})
    if tabulated and "melt" in steps[0]:
        year, *labels = steps[0]["melt"]["keep"]
        stamp = steps[-1]["timestamp"]
        every = {"every": "week", "weeks": stamp["weeks"]} if "week" in stamp else {"every": "month"}
        groups = telling_apart(table, [year], labels) or labels
        steps += [{"resample": every | {"group": groups, "columns": {values: "sum"}, "min_coverage": 0}}]
    return {"prepare": steps, "time": "date", "target": values}


def lacks_its_year(table: pd.DataFrame) -> bool:
    """Whether it has a column for each week or month, and none for the year."""
    return bool(_weeks(table) or len(_months(table)) == 12) and not _named_years(table) and "year" not in table


def _weeks(table: pd.DataFrame) -> dict[str, int]:
    """Return the columns such as `Semana 01`, with their numbers."""
    found = {str(name): re.fullmatch(rf"{WEEK_WORD}(\d\d?)", str(name), re.I) for name in table}
    weeks = {name: int(match[1]) for name, match in found.items() if match}
    return weeks if len(weeks) >= FEWEST_WEEKS and max(weeks.values()) <= 53 else {}


def _months(table: pd.DataFrame) -> list[str]:
    names = month_names()
    return [name for name in table if str(name).strip().lower().rstrip(".") in names]


def _named_years(table: pd.DataFrame) -> list[str]:
    return [str(name) for name, cells in table.items() if part_of(cells) == "year"]


def _kept(table: pd.DataFrame, year: str, periods: list[str]) -> list[str]:
    labels = [str(name) for name, cells in table.items() if cells.dtype == "str" or is_code_name(str(name))]
    return [year, *(name for name in labels if name not in (year, *periods))]


def _from_week_columns(table: pd.DataFrame, values: str, tabulated: bool) -> list[dict[str, Any]]:
    """The columns go by a pattern, so that a later file's new weeks are taken too."""
    weeks, years = _weeks(table), _named_years(table)
    if len(patterns := {re.sub(r"\d+", "*", name) for name in weeks}) != 1 or not years:
        return []
    last = max(weeks, key=weeks.__getitem__)
    own = table.loc[table[last].notna(), years[0]]
    # Counted by the calendar's year, the first days of January may belong to the last week of the year before.
    system = {"weeks": "epidemiological", "week_53": "first"}
    system = system if tabulated else {"weeks": week_system(own, pd.Series(weeks[last], own.index))}
    melt = {"keep": _kept(table, years[0], list(weeks)), "columns": patterns.pop(), "names": "week", "values": values}
    return [{"melt": melt}, {"timestamp": {"year": years[0], "week": "week", **system}}]


def _from_month_columns(table: pd.DataFrame, values: str) -> list[dict[str, Any]]:
    """Months go by name, by number or, where a table of years has no header, by their place after the year."""
    names, steps = [str(name) for name in table], list[dict[str, Any]]()
    if names == list(map(unnamed, range(13))) and is_whole(first := table[names[0]]) and first.diff()[1:].eq(1).all():
        steps = [{"rename": dict(zip(names, ["year", *map(str, range(1, 13))], strict=True))}]
        table = table.rename(columns=steps[0]["rename"])
    months, years = _months(table), _named_years(table)
    numbered = [name for name in table if re.fullmatch(r"\d\d?", str(name))]
    if months:
        years += [str(name) for name, cells in table.items() if is_whole(cells) and cells.between(1700, 2200).all()]
    elif list(map(int, numbered)) == list(range(1, 13)):  # as a survey's questions are too, so the year must be named
        months = numbered
    if len(months) != 12 or (year := next((name for name in years if name not in months), None)) is None:
        return []
    steps += [{"melt": {"keep": _kept(table, year, months), "columns": months, "names": "month", "values": values}}]
    return [*steps, {"timestamp": {"year": year, "month": "month"}}]


def _from_headers(table: pd.DataFrame, values: str) -> dict[str, Any]:
    """The columns that stay are the ones listed, so that a later file's new periods are taken too."""
    numbers = [str(name) for name, cells in table.items() if cells.dtype.kind in "if"]
    years = [name for name in numbers if re.fullmatch(r"(1[7-9]|2[01])\d\d", name)]
    periods = years if len(years) >= FEWEST_PERIODS else _dated(numbers)
    time, keep = "year" if periods is years else "date", [name for name in table if name not in periods]
    if len(periods) < FEWEST_PERIODS or find_column(time, keep) or find_column(values, keep):
        return {}
    return {"prepare": [{"melt": {"keep": keep, "names": time, "values": values}}], "time": time, "target": values}


def _dated(names: list[str]) -> list[str]:
    """Return the names that hold a year, if each of them is plainly one date."""
    found = [name for name in names if re.search(r"\d{4}|/\d\d$", name)]
    return found if found and spelt_dates(found) is not None else []
