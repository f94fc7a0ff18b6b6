"""Each thing that must hold, as an expectation and the words that describe it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from igarape.core.errors import closest
from igarape.core.names import find_column
from igarape.core.settings import as_list
from igarape.core.text import Text, text
from igarape.data.checks.expectation import Expectation
from igarape.data.checks.outcome import OnFail
from igarape.data.checks.patterns import ARROW_ONLY, for_arrow
from igarape.data.checks.settings import COLUMN_ARGUMENTS, Check, RowLimits
from igarape.data.checks.values import comparable_set, timestamp, wall_clock
from igarape.data.prepare.cells import as_text
from igarape.data.reading.lone_sentinels import with_lone_sentinels

NUMBERS = ["int64", "float64"]


@dataclass(frozen=True)
class CompiledCheck:
    description: Text
    expectation: Expectation | None = None
    """None when the rule cannot be applied to this table."""
    problem: Text | None = None
    """What to say if the rule fails without naming rows."""
    examined: int = 0
    columns: Sequence[str] = ()
    """The table's columns whose values show why a row offends."""
    views: dict[str, pd.Series] = field(default_factory=dict)
    """The columns that the expectation reads, by the names that it knows them by."""
    action: OnFail = "stop"
    spares_first: bool = False
    """Dropping keeps one of the rows that offend together."""
    plain: Expectation | None = None
    """The same rule on the user's own columns, where `expectation` reads a converted view or there is none."""
    row_wise: bool = False
    """Whether each row passes or fails by itself, so that a table can be checked a block at a time."""
    verbatim: bool = False
    """Whether the study named the expectation itself. It then sees the whole table, and has the last word."""


def standing_rules(table: pd.DataFrame, required: Sequence[str], target: str | None) -> list[CompiledCheck]:
    """Return the rules that need no settings."""
    has_rows = Expectation("ExpectTableRowCountToBeBetween", {"min_value": 1})
    rules = [CompiledCheck(text("The table has rows"), has_rows, text("it has 0 rows"), len(table))]
    if named := list(dict.fromkeys([*required, *([] if target is None else [target])])):
        rules.append(_has_columns(table, named))
    if target is not None and find_column(target, table.columns):
        rules.append(_on_columns(table, [target], _usable_target, text("The target {column} varies", column=target)))
    return rules


def own_rules(table: pd.DataFrame, check: Check, today: date) -> list[CompiledCheck]:
    """Return the rules of one of the study's checks."""
    rules = [_on_columns(table, *each) for each in _of_each_row(check)]
    # A date is spelt with its time if any in its column has one.
    spelt = {name for name, dtype in table.dtypes.items() if check.pattern and is_datetime64_any_dtype(dtype)}
    rules = [replace(rule, row_wise=spelt.isdisjoint(rule.columns)) for rule in rules]
    rules += [_on_columns(table, *each) for each in _of_all_rows(check, today)]
    if check.rows is not None:
        rules.append(_row_count(table, check.rows))
    if check.expect is not None:
        rules.append(_on_columns(table, check.columns, partial(_verbatim, check), _describe_verbatim(check)))
    return [replace(rule, action=check.on_fail) for rule in rules]


Build = Callable[[pd.DataFrame, Text], CompiledCheck]
"""Makes a rule from the columns that it is about and its description."""


def _of_each_row(check: Check) -> Iterator[tuple[list[str], Build, Text]]:
    for name in check.meant_by(check.not_null):
        yield [name], _not_null, text("{column} is never missing", column=name)
    for name in check.subjects:
        if check.min is not None or check.max is not None:
            yield [name], partial(_in_range, check.min, check.max), _describe_range(name, check.min, check.max)
        if check.allowed is not None:
            allowed = [value for value in check.allowed if value is not None]
            description = text("{column} is one of {values:.15g}", column=name, values=allowed)
            yield [name], partial(_in_set, allowed), description
        if check.pattern is not None:
            description = text("{column} matches {pattern}", column=name, pattern=check.pattern)
            yield [name], partial(_matches, check.pattern), description


def _of_all_rows(check: Check, today: date) -> Iterator[tuple[list[str], Build, Text]]:
    if check.max_age is not None:
        count, unit = check.max_age.split()
        oldest = (pd.Timestamp(today) - pd.DateOffset(**{unit: int(count)})).date()
        for name in check.subjects:
            yield [name], partial(_fresh, oldest), text("{column} reaches {day} or later", column=name, day=oldest)
    if together := check.meant_by(check.unique):
        yield together, _unique, text("No two rows share {columns}", columns=together)


def _on_columns(table: pd.DataFrame, names: Sequence[str], build: Build, description: Text) -> CompiledCheck:
    found = {name: find_column(name, table.columns) for name in names}
    if absent := [name for name, column in found.items() if column is None]:
        exists = Expectation("ExpectColumnToExist", {"column": absent[0]})
        return CompiledCheck(description, problem=_no_such_column(absent[0], table), plain=exists)
    columns = list(dict.fromkeys(filter(None, found.values())))
    return replace(build(table[columns], description), columns=columns)


def _has_columns(table: pd.DataFrame, required: list[str]) -> CompiledCheck:
    found = {name: find_column(name, table.columns) for name in required}
    # Only the names are examined.
    name_only = pd.Series(np.zeros(len(table), bool), table.index)
    wanted = [column or name for name, column in found.items()]
    absent = [_no_such_column(name, table) for name, column in found.items() if column is None]
    return CompiledCheck(
        text("The table has the columns {columns}", columns=required),
        Expectation("ExpectTableColumnsToMatchSet", {"column_set": wanted, "exact_match": False}),
        text("{problems}", problems=absent),
        examined=len(required),
        views=dict.fromkeys(filter(None, found.values()), name_only),
    )


def _no_such_column(name: str, table: pd.DataFrame) -> Text:
    if other := closest(name, table.columns):
        return text("there is no column '{column}' (did you mean '{other}'?)", column=name, other=other)
    return text("there is no column '{column}' among {others}", column=name, others=list(table.columns))


def _row_count(table: pd.DataFrame, limits: RowLimits) -> CompiledCheck:
    if limits.max is None:
        description = text("The table has at least {n:row|rows}", n=limits.min)
    elif limits.min == limits.max:
        description = text("The table has {n:row|rows}", n=limits.max)
    else:
        description = text("The table has {low} to {high} rows", low=limits.min or 1, high=limits.max)
    expectation = Expectation("ExpectTableRowCountToBeBetween", {"min_value": limits.min, "max_value": limits.max})
    return CompiledCheck(description, expectation, text("it has {n:row|rows}", n=len(table)), len(table))


def _on_values(description: Text, kind: str, values: pd.Series, form: str = "", **arguments: Any) -> CompiledCheck:
    """Make a rule about one column. A `form` names a conversion, since other rules may need the column as it is."""
    name = f"{values.name} ({form})" if form else str(values.name)
    expectation = Expectation(kind, {"column": name, **arguments})
    plain = Expectation(kind, {"column": values.name} | {key: _naive(value) for key, value in arguments.items()})
    return CompiledCheck(description, expectation, examined=int(values.count()), views={name: values}, plain=plain)


def _naive(value: object) -> object:
    return value.replace(tzinfo=None) if isinstance(value, datetime) else value


def _misfit(description: Text, values: pd.Series, wanted: list[str], problem: Text) -> CompiledCheck:
    """Make the rule for a column whose type is not among the `wanted` ones."""
    plain = Expectation("ExpectColumnValuesToBeInTypeList", {"column": values.name, "type_list": wanted})
    return CompiledCheck(description, problem=problem, plain=plain)


def _describe_verbatim(check: Check) -> Text:
    arguments = ", ".join(f"{name}={value}" for name, value in check.arguments.items())
    return text("{expectation} holds for {arguments}", expectation=check.expect, arguments=arguments or "—")


def _verbatim(check: Check, columns: pd.DataFrame, description: Text) -> CompiledCheck:
    arguments = dict(check.arguments)
    for key in arguments.keys() & COLUMN_ARGUMENTS:
        found = [find_column(str(name), columns) for name in as_list(arguments[key])]
        arguments[key] = found if key == "column_list" else found[0]
    return CompiledCheck(description, Expectation(str(check.expect), arguments), examined=len(columns), verbatim=True)


def _usable_target(columns: pd.DataFrame, description: Text) -> CompiledCheck:
    values = columns.iloc[:, 0]
    rule = _on_values(description, "ExpectColumnUniqueValueCountToBeBetween", values, min_value=2)
    first = values.iloc[values.notna().argmax()] if len(values) else None
    return replace(rule, problem=text("its only value is {value:.15g}, so there is nothing to predict", value=first))


def _not_null(columns: pd.DataFrame, description: Text) -> CompiledCheck:
    return replace(_on_values(description, "ExpectColumnValuesToNotBeNull", columns.iloc[:, 0]), examined=len(columns))


def _describe_range(name: str, low: float | str | None, high: float | str | None) -> Text:
    start, end = (datetime.fromisoformat(bound) if isinstance(bound, str) else bound for bound in (low, high))
    if high is None:
        return text("{column} is at least {low:.15g}", column=name, low=start)
    if low is None:
        return text("{column} is at most {high:.15g}", column=name, high=end)
    return text("{column} is between {low:.15g} and {high:.15g}", column=name, low=start, high=end)


def _in_range(
    low: float | str | None, high: float | str | None, columns: pd.DataFrame, description: Text
) -> CompiledCheck:
    values = columns.iloc[:, 0]
    between = partial(_on_values, description, "ExpectColumnValuesToBeBetween")
    if isinstance(low, str) or isinstance(high, str):
        if not is_datetime64_any_dtype(values):
            return _not_dates(values, description)
        start = None if low is None else timestamp(str(low), values)
        end = None if high is None else timestamp(str(high), values, end_of_day=True)
        return between(wall_clock(values), "local time", min_value=start, max_value=end)
    if not (written := with_lone_sentinels(columns).iloc[:, 0]).equals(values):
        return between(written, "as written", min_value=low, max_value=high)
    if values.dtype in ("int64", "float64"):
        return between(values, min_value=low, max_value=high)
    if not values.count():
        return _blank(values, description)
    if is_numeric_dtype(values):
        return between(values.astype("float64"), "as numbers", min_value=low, max_value=high)
    if is_datetime64_any_dtype(values):
        problem = text("the column holds dates, so write the limits as in 2024-12-31")
        return _misfit(description, values, NUMBERS, problem)
    distinct = values.dropna().drop_duplicates().head(10_000).astype("str")
    words = distinct[pd.to_numeric(distinct.str.replace(",", "."), errors="coerce").isna()]
    problem = text(
        "the column is text, such as '{value}', and not numbers (see source.missing and source.types)",
        value=(distinct if words.empty else words).iloc[0],
    )
    return _misfit(description, values, NUMBERS, problem)


def _blank(values: pd.Series, description: Text) -> CompiledCheck:
    """A column with no values has no type to speak of. What it fails is having something to examine."""
    return _on_values(description, "ExpectColumnUniqueValueCountToBeBetween", values, min_value=1)


def _not_dates(values: pd.Series, description: Text) -> CompiledCheck:
    if not values.count():
        return _blank(values, description)
    problem = text("the column holds values such as '{value:.15g}', and not dates", value=values.dropna().iloc[0])
    return _misfit(description, values, ["datetime64", "Timestamp"], problem)


def _in_set(allowed: Sequence[Any], columns: pd.DataFrame, description: Text) -> CompiledCheck:
    original = columns.iloc[:, 0]
    if not original.count():
        return _blank(original, description)
    values, value_set = comparable_set(original, allowed)
    if not value_set:
        return _misfit(
            description, original, ["str"], text("the column holds values of another type than those listed")
        )
    form = "" if values.dtype == original.dtype else "converted"
    rule = _on_values(description, "ExpectColumnValuesToBeInSet", values, form, value_set=value_set)
    if is_datetime64_any_dtype(original):  # A saved set holds text, which no date equals.
        days = "|".join(each.replace(" 00:00:00", "(?: 00:00:00)?") for each in value_set)
        return replace(rule, plain=_matching(original, f"^(?:{days})$"))
    return rule


def _matches(pattern: str, columns: pd.DataFrame, description: Text) -> CompiledCheck:
    values = as_text(columns.iloc[:, 0])
    form = "" if values.dtype == columns.dtypes.iloc[0] else "as text"
    rule = _on_values(description, "ExpectColumnValuesToMatchRegex", values, form, regex=for_arrow(pattern))
    plain = for_arrow(pattern).removesuffix(ARROW_ONLY)
    if columns.dtypes.iloc[0] == "float64":  # The library writes 12 as 12.0.
        plain = re.sub(r"\$$", lambda _: r"(?:\.0)?$", plain)
    return replace(rule, plain=_matching(values, plain))


def _matching(values: pd.Series, regex: str) -> Expectation:
    return Expectation("ExpectColumnValuesToMatchRegex", {"column": values.name, "regex": regex})


def _unique(columns: pd.DataFrame, description: Text) -> CompiledCheck:
    if columns.shape[1] == 1:
        return replace(_on_values(description, "ExpectColumnValuesToBeUnique", columns.iloc[:, 0]), spares_first=True)
    arguments = {"column_list": list(columns), "ignore_row_if": "any_value_is_missing"}
    expectation = Expectation("ExpectCompoundColumnsToBeUnique", arguments)
    examined = int(columns.notna().all(axis=1).sum())
    return CompiledCheck(description, expectation, examined=examined, views=dict(columns.items()), spares_first=True)


def _fresh(oldest: date, columns: pd.DataFrame, description: Text) -> CompiledCheck:
    values = columns.iloc[:, 0]
    newest_is = partial(_on_values, description, "ExpectColumnMaxToBeBetween")
    if is_datetime64_any_dtype(values):
        rule = newest_is(wall_clock(values), "local time", min_value=timestamp(oldest.isoformat(), values))
    elif is_numeric_dtype(values) and values.dropna().isin(range(1700, 2200)).all():
        rule = newest_is(values, min_value=oldest.year)
    else:
        return _not_dates(values, description)
    return replace(rule, problem=text("its newest date is {newest:.15g}", newest=values.max()))
