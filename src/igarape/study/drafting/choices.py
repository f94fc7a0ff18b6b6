"""What a drafted study says, as the data suggests it."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from igarape.core.errors import DataError, IgarapeError, StudyError, listed, nearest
from igarape.core.names import find_column, require_column
from igarape.core.text import Text, text
from igarape.data.reading.read import Reading
from igarape.kinds import kinds
from igarape.study.drafting.series import part_of, prepared, series_keys, week_columns
from igarape.study.drafting.wide import dating_steps, lacks_its_year
from igarape.study.load import parse_study

_FEW_VALUES = 10
_MOST_CLASSES = 200
_MOST_CHECKED = 30
_BLANK_DATES = 0.02
"""The share of a series' rows that may lack their date."""
_NOT_WHEN_OBSERVED = re.compile(r"nasc|birth|\bdob\b|funda|found|venc|valid|expir", re.I)
_CODE = re.compile(r"(^|[\W_])(id|c[oó]d(igo|e)?|cd|ano|year)($|[\W_])|[a-z](?-i:Id|ID)$", re.I)


@dataclass
class Draft:
    """A study's keys, and the reason for each that was chosen rather than given."""

    keys: dict[str, Any]
    reasons: dict[str, Text] = field(default_factory=dict)


def choose(reading: Reading, given: dict[str, Any]) -> Draft:
    """Complete the keys that the user gave. The result is a valid study."""
    table, draft = reading.table, Draft(dict(given))
    keys = draft.keys
    if table.empty:
        raise DataError(text("{file} has no rows to draft a study from.", file=reading.parts[0][0]))
    table = _as_a_series(reading, draft)
    if "target" in keys:
        keys["target"] = require_column(str(keys["target"]), table.columns, "--target")
    if "kind" not in keys:
        if "target" not in keys:
            raise StudyError(
                text(
                    "Name the column to predict with --target, one of {columns}; or choose a kind that needs none, as "
                    "in --kind clustering.",
                    columns=listed(table.columns, most=20),
                )
            )
        keys["kind"], draft.reasons["kind"] = _kind_for(table[keys["target"]])
    keys["kind"] = str(keys["kind"]).casefold()
    if keys["kind"] not in kinds():
        raise StudyError(
            text("--kind: there is no kind '{kind}'. {hint}", kind=keys["kind"], hint=nearest(keys["kind"], kinds()))
        )
    _choose_time(table, draft)
    _learn_from_time_if_alone(table, draft)
    keys["source"] = keys["source"] | _pinned(reading, keys["source"])
    # Only a source that has all but vanished stops a run. Its rows are counted before any step.
    enough = {"rows": {"min": max(1, int(_rounded(len(reading.table) / 10, up=False)))}}
    keys.setdefault("checks", [enough, *_checks(table, keys.get("target"), keys.get("time"), "horizon" in keys)])
    parse_study(keys, text("The {kind} draft (give its keys with --set KEY=VALUE)", kind=keys["kind"]))
    return draft


def year_from_above(reading: Reading, given: dict[str, Any]) -> dict[str, Any]:
    """Return the source's keys that a forecast needs, where the year of its weeks or months stands above the table."""
    melts = _may_forecast(given) and find_column(str(given.get("target")), reading.table.columns) is None
    if melts and reading.year_label and lacks_its_year(reading.table):
        return {"above": given["source"].get("above", {}) | {"year": reading.year_label}}
    return {}


def _may_forecast(keys: dict[str, Any]) -> bool:
    forecast_keys = kinds()["forecast"].study.model_fields.keys() - {"kind", "split", "models", "metric"}
    return "prepare" not in keys and (str(keys.get("kind")).casefold() == "forecast" or keys.keys() <= forecast_keys)


def _as_a_series(reading: Reading, draft: Draft) -> pd.DataFrame:
    """Make the draft a forecast if the table is a series. Return the table as the draft's steps leave it."""
    table, keys = reading.table, draft.keys
    insist = str(keys.get("kind")).casefold() == "forecast"
    if not _may_forecast(keys):
        return table
    target = find_column(str(keys["target"]), table.columns) or keys["target"] if "target" in keys else None
    tried = Draft(keys | ({} if "time" in keys else dating_steps(reading, target)))
    with suppress(*[] if insist else [IgarapeError]):
        rows = prepared(table, tried.keys["prepare"], tried.keys["time"]) if "prepare" in tried.keys else table
        numbers = [name for name, cells in rows.items() if cells.dtype.kind in "if" and not part_of(cells)]
        amounts = [name for name in numbers if not _CODE.search(str(name))]
        if "target" not in tried.keys and len(amounts) != 1:
            return table
        target = tried.keys["target"] = require_column(str(tried.keys.get("target") or amounts[0]), rows, "--target")
        _choose_time(rows, tried, in_any_order=True)
        counted = target not in table and rows[target].dtype.kind in "if"  # in a column for each period, however few
        if "time" not in tried.keys or not (insist or counted or _kind_for(rows[target])[0] == "regression"):
            return table
        # InfoDengue misdates a week now and then, and has its code right.
        times = [tried.keys["time"], *([] if "time" in keys else week_columns(rows))]
        if found := series_keys(rows, times, target, insist=insist):
            keys |= tried.keys | found | {name: keys[name] for name in ("group", "horizon") if name in keys}
            keys["kind"] = "forecast"
            draft.reasons["kind"] = text(
                "The table is a series. To explain the target by other columns, use --kind regression."
            )
            if any("resample" in step for step in keys.get("prepare", ())):
                draft.reasons["prepare"] = text("TabNet leaves out what has no cases, so `resample` counts it as zero.")
            draft.reasons["horizon"] = text("How far ahead: a number of periods, or a length such as 14 days.")
            return rows
    return table


def _kind_for(target: pd.Series) -> tuple[str, Text]:
    values = target.dropna()
    distinct = values.nunique()
    if distinct < 2:
        raise DataError(
            text(
                "--target: '{name}' is {state}, so nothing can be learnt.",
                name=target.name,
                state=text("constant") if distinct else text("empty"),
            )
        )
    if target.dtype.kind == "M":
        raise DataError(
            text(
                "--target: '{name}' holds dates. Choose a number or a class, and give dates to --time.",
                name=target.name,
            )
        )
    if target.dtype.kind not in "if":
        if distinct > _MOST_CLASSES or (distinct > _FEW_VALUES and distinct * 2 > len(values)):
            raise DataError(
                text(
                    "--target: '{name}' is text with {distinct:,} different values, such as {values}: too many for "
                    "classes. If they are numbers, see how the file is read with 'igarape read'; else confirm with "
                    "--kind classification.",
                    name=target.name,
                    distinct=distinct,
                    values=listed(values.unique()[:3]),
                )
            )
        return "classification", text("The target has {n} classes.", n=distinct)
    few = distinct <= _FEW_VALUES and len(values) >= 5 * distinct and (values % 1 == 0).all()
    if distinct == 2 or few:
        return "classification", text(
            "The target has only {n} values. If they are amounts, write regression.", n=distinct
        )
    return "regression", text("The target is a number. If its values stand for classes, write classification.")


def _choose_time(table: pd.DataFrame, draft: Draft, *, in_any_order: bool = False) -> None:
    keys = draft.keys
    if "time" in keys:
        named = str(keys.pop("time"))
        if named.casefold() != "none" or named in table:
            keys["time"] = require_column(named, table.columns, "--time")
        return
    dates = [
        name
        for name, cells in table.items()
        if cells.dtype.kind == "M"
        and cells.isna().mean() <= _BLANK_DATES * in_any_order
        and cells.nunique() >= _FEW_VALUES
        if not _NOT_WHEN_OBSERVED.search(str(name))
    ]
    years = [name for name, cells in table.items() if _are_years(cells) and name != keys.get("target")]
    ordered = [
        name for name in dates or years if table[name].is_monotonic_increasing or table[name].is_monotonic_decreasing
    ]
    if "target" in keys and (evident := dates if len(dates) == 1 else ordered or (dates or years) * in_any_order):
        keys["time"] = evident[0]
        draft.reasons["time"] = text(
            "The model is tested on the latest rows. Remove this line if their order means nothing."
        )


def _learn_from_time_if_alone(table: pd.DataFrame, draft: Draft) -> None:
    """The time is no feature by default, which would leave a bare series with none."""
    keys = draft.keys
    if {"time", "target"} <= keys.keys() and not {"features", "prepare", "horizon"} & keys.keys():
        others = (cells for name, cells in table.items() if name not in (keys["time"], keys["target"]))
        if not any(cells.nunique() > 1 for cells in others):
            keys["features"] = [keys["time"]]
            draft.reasons["features"] = text("No other column varies. To learn from earlier values, add a 'lag' step.")


def _are_years(cells: pd.Series) -> bool:
    return cells.dtype.kind == "i" and part_of(cells) == "year" and cells.nunique() >= _FEW_VALUES


def _pinned(reading: Reading, source: dict[str, Any]) -> dict[str, Any]:
    """Write down what today's cells prove, as a later file may lack the proof: a day past 12, a leading zero."""
    columns = reading.inferred_schema["columns"]
    orders = {rule["day_first"] for rule in columns.values() if rule["type"] == "date"} - {None}
    codes = {name: "text" for name, rule in columns.items() if rule["code_widths"] or rule["like_numbers"]}
    pinned: dict[str, Any] = {"day_first": orders.pop()} if len(orders) == 1 else {}
    return pinned | ({"types": codes | source.get("types", {})} if codes else {})


def _checks(table: pd.DataFrame, target: str | None, time: str | None, forecast: bool) -> list[dict[str, Any]]:
    """What is merely unlike today's data warns."""
    checks: list[dict[str, Any]] = []
    for name in sorted(table.columns, key=lambda name: name not in (target, time))[:_MOST_CHECKED]:
        rules = _rules_for(table[name].dropna())
        # A forecast takes a value out of range for impossible, which neither a new record nor a first deficit is.
        if forecast and name in (target, time):
            rules = {}
        if name in (target, time) and table[name].notna().all():
            rules["not_null"] = True
        if rules:
            checks.append({"column": name, **rules, "on_fail": "warn"})
    return checks


def _rules_for(values: pd.Series) -> dict[str, Any]:
    distinct = values.nunique()
    if values.dtype == "str" and 1 < distinct <= _FEW_VALUES and values.value_counts().min() >= 5:
        return {"in": sorted(values.unique())} if values.str.len().max() <= 40 else {}
    if values.dtype.kind not in "if" or distinct < 2 or _CODE.search(str(values.name)):
        return {}
    low, high = float(values.min()), float(values.max())
    if (low, high, distinct) == (0, 1, 2):
        return {"min": 0, "max": 1}
    least = 0 if low >= 0 else _rounded(2 * low - high, up=False)
    # What only grows, such as a counter, will pass any bound.
    return (
        {"min": least} if values.is_monotonic_increasing else {"min": least, "max": _rounded(2 * high - low, up=True)}
    )


def _rounded(number: float, *, up: bool) -> float:
    """Round outwards to one significant digit."""
    if not number or not math.isfinite(number):
        return 0
    power = math.floor(math.log10(abs(number)))
    rounded = float(f"{(math.ceil if up else math.floor)(number / 10.0**power)}e{power}")
    return int(rounded) if 0 <= power < 15 else rounded
