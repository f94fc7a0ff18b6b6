"""A study's `checks`."""

import re
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator
from pydantic_core import SchemaError, SchemaValidator, core_schema, to_jsonable_python

from igarape.core.durations import parse_length
from igarape.core.settings import Cell, Column, Columns, Settings, as_list
from igarape.core.text import text
from igarape.data.checks.outcome import OnFail

COLUMN_ARGUMENTS = ("column", "column_A", "column_B", "column_list")
"""The arguments of an expectation that name columns."""


def _as_bound(value: object) -> object:
    """A date is kept as ISO text, which is what comes back when a run is replayed from JSON."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, str) and re.fullmatch(r"-?\d{1,6}|-?\d+\.(\d\d?|\d{4,})", value):  # A number between quotes.
        return float(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308:
        return value
    try:
        timestamp = datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError(
            text("expected a number such as 0.5 or a date such as 2024-12-31, but found {value}.", value=repr(value))
        ) from None
    return timestamp.isoformat() if ":" in str(value) else timestamp.date().isoformat()


def _as_age(value: object) -> str:
    count, unit = parse_length(f"{value} days" if type(value) is int else value)
    if unit not in ("day", "week", "month", "year") or count >= 10_000:
        raise ValueError(
            text("expected days, weeks, months or years, such as '10 days', but found {value}.", value=repr(value))
        )
    if unit == "year" and count > 100:
        raise ValueError(text("expected an age, but found {count:d} years. For a fixed date, use 'min'.", count=count))
    return f"{count} {unit}s"


def _runs_in_linear_time(pattern: str) -> str:
    """Pydantic's engine, like Arrow's which does the matching, refuses whatever needs backtracking."""
    try:
        SchemaValidator(core_schema.str_schema(pattern=pattern))
    except SchemaError as error:
        reason = str(error).rpartition("error: ")[2].strip().rstrip(".")
        raise ValueError(text("this regular expression cannot be used: {reason}. Rewrite it.", reason=reason)) from None
    return pattern


def _switch_or_list(value: object) -> object:
    return value if isinstance(value, bool) else as_list(value)


Bound = Annotated[int | float | str, BeforeValidator(_as_bound)]
SwitchOrColumns = Annotated[
    bool | list[Column], BeforeValidator(_switch_or_list, json_schema_input_type=bool | Column | list[Column])
]


class RowLimits(Settings):
    """How many rows there may be."""

    min: Annotated[int, Field(ge=0)] | None = None
    """The fewest rows."""
    max: Annotated[int, Field(ge=0)] | None = None
    """The most rows."""

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError(text("give 'min', 'max' or both."))
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError(
                text("'min' ({min}) is above 'max' ({max}). Swap them.", min=str(self.min), max=str(self.max))
            )
        return self


def _as_limits(value: object) -> object:
    return {"min": value, "max": value} if type(value) is int else value


class Check(Settings):
    """Something that must hold for the data. One check may hold several rules about the same columns."""

    column: Column | None = None
    """The column to examine."""
    column_list: Annotated[Columns, Field(alias="columns")] = []
    """Several columns. They are unique together, and each meets the other rules alone."""
    min: Bound | None = None
    """The lowest number, or earliest date, allowed."""
    max: Bound | None = None
    """The highest number, or latest date, allowed."""
    allowed: Annotated[Annotated[list[Cell], Field(min_length=1)] | None, Field(alias="in")] = None
    """The values allowed."""
    pattern: Annotated[Column, Field(min_length=1), AfterValidator(_runs_in_linear_time)] | None = None
    """A regular expression for the whole value. One that starts with `^` or ends with `$` is taken as written."""
    unique: SwitchOrColumns = False
    """No value occurs twice: `true`, or the columns that are unique together."""
    not_null: SwitchOrColumns = False
    """No value is missing: `true`, or the columns in which none is."""
    max_age: Annotated[str, BeforeValidator(_as_age, json_schema_input_type=str | int)] | None = None
    """How old the column's newest date may be, such as `10 days` or `2 months`."""
    rows: Annotated[RowLimits, BeforeValidator(_as_limits, json_schema_input_type=RowLimits | int)] | None = None
    """How many rows the table has: a number, or `min` and `max`."""
    expect: Annotated[str, Field(min_length=1)] | None = None
    """Any of Great Expectations' built-in expectations, such as `expect_column_mean_to_be_between`."""
    given: Annotated[dict[str, JsonValue], BeforeValidator(to_jsonable_python), Field(alias="with")] = {}
    """The arguments of `expect`, as Great Expectations names them."""
    suite: Annotated[str, Field(min_length=1)] | None = None
    """A saved suite: its name in the workspace's `gx` project, or its JSON file."""
    on_fail: OnFail = "stop"
    """Stop the run, warn and go on, or drop the offending rows."""
    after: Literal["ingest", "prepare"] = "ingest"
    """With `prepare`, examine the prepared table. A check on a column that a step makes does so by itself."""

    @property
    def subjects(self) -> list[str]:
        """The columns under `column` and `columns`."""
        return self.column_list if self.column is None else [self.column, *self.column_list]

    @property
    def columns(self) -> list[str]:
        """Every column that the check names."""
        given = [str(name) for key in COLUMN_ARGUMENTS for name in as_list(self.given.get(key, []))]
        return list(dict.fromkeys([*self.subjects, *self.meant_by(self.unique), *self.meant_by(self.not_null), *given]))

    @property
    def arguments(self) -> dict[str, Any]:
        """Those of `expect`, among them the check's own `column` or `columns`."""
        own = {"column": self.column, "column_list": self.column_list}
        return {key: value for key, value in own.items() if value} | self.given

    @property
    def depends_on_clock(self) -> bool:
        return self.max_age is not None

    @property
    def after_prepare(self) -> bool:
        return self.after == "prepare"

    def meant_by(self, switch: bool | list[str]) -> list[str]:
        """Return the columns that `unique` or `not_null` applies to."""
        if isinstance(switch, list):
            return switch
        return self.subjects if switch else []

    @model_validator(mode="after")
    def _has_a_rule_and_its_column(self) -> Self:
        on_values = any(rule is not None for rule in (self.min, self.max, self.allowed, self.pattern, self.max_age))
        needs_column = on_values or self.unique is True or self.not_null is True
        if needs_column and not self.subjects:
            raise ValueError(text("this check has no column. Add 'column', as in {{column: humidity, min: 0}}."))
        if self.given and not self.expect:
            raise ValueError(text("'with' gives the arguments of an expectation. Name one under 'expect'."))
        if self.suite and self.model_fields_set - {"suite", "on_fail", "after"} and not self.expect:
            raise ValueError(
                text("a check with 'suite' takes only 'on_fail' and 'after'. Put the rest in another check.")
            )
        if not (needs_column or self.expect or self.suite) and (
            self.subjects or not (self.unique or self.not_null or self.rows)
        ):
            raise ValueError(
                text("this check asks nothing of a column. Add min, max, in, pattern, unique or not_null.")
            )
        if self.on_fail == "drop" and (self.rows or self.max_age):
            raise ValueError(
                text("'rows' and 'max_age' have no offending rows to drop. Use 'on_fail: stop' or 'warn'.")
            )
        return self

    @model_validator(mode="after")
    def _range_can_be_met(self) -> Self:
        if self.min is None or self.max is None:
            return self
        if isinstance(self.min, str) != isinstance(self.max, str):
            raise ValueError(text("one of 'min' and 'max' is a date and the other a number. Make them alike."))
        # ISO dates sort as text. The Z puts a day after every hour of it.
        crossed = self.min > f"{self.max}Z" if isinstance(self.min, str) else float(self.min) > float(self.max)
        if crossed:
            raise ValueError(
                text("'min' ({min}) is above 'max' ({max}). Swap them.", min=str(self.min), max=str(self.max))
            )
        return self
