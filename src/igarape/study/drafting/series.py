"""Drafting a forecast, where a table is a series."""

import re
from itertools import combinations, takewhile
from typing import Any

import pandas as pd

from igarape.core.errors import DataError
from igarape.core.names import find_column, is_code_name, is_quantity_name, words_of
from igarape.data.columns.values import is_whole
from igarape.data.prepare.action import Roles
from igarape.data.prepare.apply import apply_steps
from igarape.data.prepare.clock import month_names, spelt_dates, week_code_advice
from igarape.data.prepare.settings import Step, with_roles
from igarape.data.prepare.weeks import first_day
from igarape.data.reading.labels import unnamed
from igarape.kinds.forecast.panel import Layout, Panel

FEWEST_PERIODS, LEAST_FILLED = 10, 0.5
"""A table is a series if a typical one of its series has so many periods, and a value in this share of them."""
MOST_GROUP_CHOICES, FEW_HOURS = 8, 4
_HORIZONS = {"minute": 48, "hour": 48, "day": 14, "week": 4, "month": 6, "year": 2}
_PARTS = {
    "year": ({"ano", "anio", "year", "yr"}, 1700, 2200),
    "month": ({"mes", "month"}, 1, 12),
    "day": ({"dia", "day"}, 1, 31),
    "week": ({"semana", "week"}, 1, 53),
    "quarter": ({"trimestre", "quarter"}, 1, 4),
    "half": ({"semestre", "semester"}, 1, 2),
    "hour": ({"hora", "horario", "hr", "hour"}, 0, 2400),
}
"""The words that name each part of a date, and its range."""
_NO_PART = {"nascimento", "nasc", "birth", "fundacao", "fabricacao", "construcao", "modelo", "built", "weekday", "por"}
_LEVELS = {"temp", "temperatura", "temperature", "umidade", "humidity", "preco", "price", "taxa", "rate", "indice"}
_LEVELS |= {"index", "media", "medio", "mean", "average", "cota", "nivel", "level", "pressao", "pressure"}


def part_of(cells: pd.Series) -> str | None:
    """Return the part of a date that a column holds, by its name and its values."""
    words = words_of(str(cells.name))
    named = [part for part, (names, _, _) in _PARTS.items() if names & words]
    if len(named) != 1 or words & _NO_PART or is_quantity_name(str(cells.name)):
        return None
    if cells.dtype == "str":
        return named[0] if named[0] in ("month", "hour") else None
    return named[0] if is_whole(cells) and cells.dropna().between(*_PARTS[named[0]][1:]).all() else None


def adds_up(target: str) -> bool:
    """Whether the series of a column of this name have a sum that means something, as temperatures do not."""
    return not words_of(target) & _LEVELS


def date_steps(table: pd.DataFrame, target: str | None) -> dict[str, Any]:
    """Return the keys that give a date to a table that has it in parts, or has a column for each month or period."""
    values = target or "value"
    if target not in table and (keys := _from_month_columns(table, values) or _from_headers(table, values)):
        return keys
    steps = _from_parts(table.drop(columns=[target], errors="ignore"))
    taken = "date" in table and steps and steps[-1]["timestamp"].get("date") != "date"
    return {"prepare": steps, "time": "date"} if steps and not taken else {}


def _from_month_columns(table: pd.DataFrame, values: str) -> dict[str, Any]:
    """Months go by name, by number or, where a table of years has no header, by their place after the year."""
    names, steps = [str(name) for name in table], list[dict[str, Any]]()
    if names == list(map(unnamed, range(13))) and is_whole(first := table[names[0]]) and first.diff()[1:].eq(1).all():
        steps = [{"rename": dict(zip(names, ["year", *map(str, range(1, 13))], strict=True))}]
        table = table.rename(columns=steps[0]["rename"])
    months = [name for name in table if str(name).strip().lower().rstrip(".") in month_names()]
    years = [name for name, cells in table.items() if is_whole(cells) and cells.between(1700, 2200).all()]
    numbered = [name for name in table if re.fullmatch(r"\d\d?", str(name))]
    if not months and list(map(int, numbered)) == list(range(1, 13)):  # as a survey's questions are too
        months, years = numbered, [name for name in years if part_of(table[name]) == "year"]
    if len(months) != 12 or (year := next((name for name in years if name not in months), None)) is None:
        return {}
    labels = [name for name, cells in table.items() if cells.dtype == "str" or is_code_name(name)]
    keep = [year, *(name for name in labels if name not in (year, *months))]
    steps += [{"melt": {"keep": keep, "columns": months, "names": "month", "values": values}}]
    return {"prepare": [*steps, {"timestamp": {"year": year, "month": "month"}}], "time": "date", "target": values}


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


def _from_parts(table: pd.DataFrame) -> list[dict[str, Any]]:
    # Of `ano` and `ano_safra`, the plainer name is the row's own.
    plainest = sorted(table, key=lambda name: len(words_of(str(name))))
    parts = {part: name for name in reversed(plainest) if (part := part_of(table[name]))}

    def refined(stamp: dict[str, str], *finer: str) -> list[dict[str, Any]]:
        """Add the finer parts while rows share a time, which the hour of a daily reading does not make them do."""
        possible = _labels(table)
        labels = [name for name in possible if table[name].dtype == "str" or is_code_name(str(name))]
        labels += [name for name in possible if name == parts.get("hour") and name not in labels]
        for part in takewhile(parts.__contains__, finer):
            if _telling_apart(table, list(stamp.values()), labels) is not None:
                break
            stamp = stamp | {part: parts[part]}
        return [{"timestamp": stamp}]

    if dates := [name for name, cells in table.items() if cells.dtype.kind == "M"]:
        days = table[dates[0]].dropna()
        if len(dates) > 1 or "hour" not in parts or not days.equals(days.dt.normalize()):
            return []
        steps = refined({"date": dates[0]}, "hour")
        return steps if "hour" in steps[0]["timestamp"] else []
    if "year" not in parts:
        return next((_from_months(cells) for _, cells in table.items() if _are_months(cells)), [])
    year = {"year": parts["year"]}
    if "week" in parts and "day" not in parts:
        real = first_day(table[parts["year"]], table[parts["week"]], "epidemiological").notna().all()
        real &= "iso" not in words_of(f"{parts['year']} {parts['week']}")
        return [{"timestamp": year | {"week": parts["week"], "weeks": "epidemiological" if real else "iso"}}]
    if "month" in parts:
        return refined(year | {"month": parts["month"]}, "day", "hour")
    for part, length in {"quarter": 3, "half": 6}.items():
        if part in parts and "month" not in table:
            first = f"{length} * {_quoted(parts[part])} - {length - 1}"
            return [{"derive": {"month": first}}, {"timestamp": year | {"month": "month"}}]
    return []


def _from_months(cells: pd.Series) -> list[dict[str, Any]]:
    if cells.dtype.kind == "f":
        return [{"timestamp": {"date": cells.name}}]
    code = _quoted(str(cells.name))
    return [
        {"derive": {"year": f"{code} // 100", "month": f"{code} % 100"}},
        {"timestamp": {"year": "year", "month": "month"}},
    ]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _are_months(cells: pd.Series) -> bool:
    """Whether these are numbers such as 202301 or 2023.01, with every month among them."""
    if cells.dtype.kind not in "if" or cells.hasnans:
        return False
    codes = (cells * (100 if cells.max() < 2201 else 1)).round(6)
    return bool(codes.between(170_001, 220_012).all() and set(codes % 100) == set(range(1, 13)))


def prepared(table: pd.DataFrame, steps: list[dict[str, Any]], time: str) -> pd.DataFrame:
    """Apply the steps of `date_steps`, and drop the columns that they make the `time` from."""
    told = with_roles(list(map(Step.model_validate, steps)), Roles(time, [], None))
    made, parts = apply_steps(table, told, lookup_tables={}, code={}).table, steps[-1].get("timestamp", {})
    return made.drop(columns=[name for name in parts.values() if name in made and name != time])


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
            group: dict[str, Any] = {"group": groups if len(groups) > 1 else groups[0]} if groups else {}
            group |= {"total": False} if groups and not adds_up(target) else {}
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
    return _telling_apart(table, [time], [name for name in _labels(table) if name not in (time, target)]) or []


def _labels(table: pd.DataFrame) -> list[str]:
    """Return the columns that may name series, the likeliest first. So may a crop's year, or a few set hours."""
    labels = [
        name
        for name, cells in table.items()
        if (cells.dtype == "str" or is_whole(cells)) and cells.notna().all() and 1 < cells.nunique() <= len(table) / 4
        if (part := part_of(cells)) in (None, "year") or (part == "hour" and cells.nunique() <= FEW_HOURS)
    ]
    return sorted(labels, key=lambda name: (table[name].dtype != "str", table[name].nunique()))


def _telling_apart(table: pd.DataFrame, times: list[str], labels: list[str]) -> list[str] | None:
    choices = (list(each) for size in range(3) for each in combinations(labels[:MOST_GROUP_CHOICES], size))
    return next((each for each in choices if not table.duplicated([*times, *each]).any()), None)
