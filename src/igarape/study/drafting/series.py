"""Drafting a forecast, where a table is a series."""

from itertools import combinations, takewhile
from typing import Any

import pandas as pd

from igarape.core.durations import WeekSystem
from igarape.core.errors import DataError
from igarape.core.names import is_code_name, is_quantity_name, words_of
from igarape.data.columns.values import is_whole
from igarape.data.prepare.action import Roles
from igarape.data.prepare.apply import apply_steps
from igarape.data.prepare.clock import week_code_advice
from igarape.data.prepare.settings import Step, with_roles
from igarape.data.prepare.weeks import first_day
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
    """Return the keys that give a date to a table that has it in parts."""
    steps = _from_parts(table.drop(columns=[target], errors="ignore"))
    taken = "date" in table and steps and steps[-1]["timestamp"].get("date") != "date"
    return {"prepare": steps, "time": "date"} if steps and not taken else {}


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
            if telling_apart(table, list(stamp.values()), labels) is not None:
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
        system = week_system(table[parts["year"]], table[parts["week"]])
        return [{"timestamp": year | {"week": parts["week"], "weeks": system}}]
    if "month" in parts:
        return refined(year | {"month": parts["month"]}, "day", "hour")
    for part, length in {"quarter": 3, "half": 6}.items():
        if part in parts and "month" not in table:
            first = f"{length} * {quoted(parts[part])} - {length - 1}"
            return [{"derive": {"month": first}}, {"timestamp": year | {"month": "month"}}]
    return []


def week_system(years: pd.Series, weeks: pd.Series) -> WeekSystem:
    """Weeks are epidemiological, unless their name or a week 53 says otherwise."""
    real = first_day(years, weeks, "epidemiological").notna().all()
    return "epidemiological" if real and "iso" not in words_of(f"{years.name} {weeks.name}") else "iso"


def _from_months(cells: pd.Series) -> list[dict[str, Any]]:
    if cells.dtype.kind == "f":
        return [{"timestamp": {"date": cells.name}}]
    code = quoted(str(cells.name))
    return [
        {"derive": {"year": f"{code} // 100", "month": f"{code} % 100"}},
        {"timestamp": {"year": "year", "month": "month"}},
    ]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _are_months(cells: pd.Series) -> bool:
    """Whether these are numbers such as 202301 or 2023.01, with every month among them."""
    if cells.dtype.kind not in "if" or cells.hasnans:
        return False
    codes = (cells * (100 if cells.max() < 2201 else 1)).round(6)
    return bool(codes.between(170_001, 220_012).all() and set(codes % 100) == set(range(1, 13)))


def prepared(table: pd.DataFrame, steps: list[dict[str, Any]], time: str) -> pd.DataFrame:
    """Apply drafted steps, and drop the columns that they make the `time` from."""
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
    return telling_apart(table, [time], [name for name in _labels(table) if name not in (time, target)]) or []


def _labels(table: pd.DataFrame) -> list[str]:
    """Return the columns that may name series, the likeliest first. So may a crop's year, or a few set hours."""
    labels = [
        name
        for name, cells in table.items()
        if (cells.dtype == "str" or is_whole(cells)) and cells.notna().all() and 1 < cells.nunique() <= len(table) / 4
        if (part := part_of(cells)) in (None, "year") or (part == "hour" and cells.nunique() <= FEW_HOURS)
    ]
    return sorted(labels, key=lambda name: (table[name].dtype != "str", table[name].nunique()))


def telling_apart(table: pd.DataFrame, times: list[str], labels: list[str]) -> list[str] | None:
    choices = (list(each) for size in range(3) for each in combinations(labels[:MOST_GROUP_CHOICES], size))
    return next((each for each in choices if not table.duplicated([*times, *each]).any()), None)
