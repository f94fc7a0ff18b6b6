"""A forecast study's keys."""

import re
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    model_validator,
)

from igarape.core.durations import Duration, Span
from igarape.core.errors import listed
from igarape.core.settings import Column, Columns, Settings, as_list, shorthand, since
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.prepare.settings import looking_ahead
from igarape.data.split_settings import SplitSettings
from igarape.kinds.forecast.holiday_lists import holidays_of
from igarape.kinds.forecast.models import ForecastModel
from igarape.ml.bounded import BoundedStudy
from igarape.ml.metrics import metric_key
from igarape.ml.registry import AUTO, models_key

MOST_PERIODS_AHEAD = 1000
_OUR_COLUMNS = r"origin|horizon|prediction|lower|upper|q[1-9]0|probability_above_.*|note|actual"


def _length(written: Any) -> int | Duration:
    if isinstance(written, bool) or not str(written).strip().lstrip("-").isdecimal():
        return TypeAdapter(Span).validate_python(written)
    if int(written) < 1:
        raise ValueError(
            text(
                "give a number of periods from 1 up, or a length such as '14 days', not {written}.",
                written=str(written),
            )
        )
    return int(written)


Length = Annotated[
    int | Duration,
    PlainValidator(_length, json_schema_input_type=int | str),
    PlainSerializer(lambda length: length if isinstance(length, int) else str(length), int | str),
]


def _place(written: str) -> str:
    holidays_of(place := written.strip().upper().replace("_", "-"), ())
    return place


class Backtest(Settings):
    """The past forecasts by which the model is scored. The last window ends with the data."""

    windows: int | None = Field(default=None, ge=1, le=1000)
    """How many. Left out: up to 24, over the last fifth of the data."""
    step: Length | None = None
    """From one window's origin to the next, in periods or as a length."""


class ForecastStudy(BoundedStudy):
    """Forecasts the coming periods of one series or many."""

    time: Annotated[Column, since("validate")]
    """The column of dates, years or epidemiological weeks."""
    group: Annotated[Columns, since("validate")] = []  # type: ignore[assignment]
    """The column or columns that tell one series from another."""
    target: Annotated[Column, since("validate")]
    """The column to forecast."""
    horizon: Annotated[Length, since("split")]
    """How far ahead: a length such as `14 days`, or a number of periods."""
    backtest: Annotated[Backtest, shorthand(Backtest | int, windows=int), since("split")] = Backtest()
    """The past forecasts by which the model is scored."""
    holidays: Annotated[str, AfterValidator(_place)] | None = None
    """Whose holidays affect the series: a country's code such as `BR`, or a state's such as `BR-AM`."""
    known: Annotated[Columns, since("validate")] = []
    """Columns whose future values are known. Give them in rows whose target is blank."""
    past: Annotated[Columns, since("validate")] = []
    """Columns that are known only up to the forecast's origin."""
    thresholds: Annotated[
        list[Annotated[float, Field(allow_inf_nan=False)]],
        BeforeValidator(as_list, json_schema_input_type=list[float] | float),
        Field(max_length=20),
    ] = []
    """Values of the target whose chance of being passed is wanted."""
    incomplete: Annotated[int, Field(ge=0), since("split")] = 0
    """How many of the latest periods are not yet fully reported. They are left out, and forecast."""
    seasons: Annotated[
        list[Annotated[int, Field(ge=2, le=10_000)]] | None,
        BeforeValidator(
            lambda written: written if written is None else as_list(written),
            json_schema_input_type=list[int] | int | None,
        ),
    ] = None
    """The lengths of the seasons, in periods; `[]` for none. Left out: those of the calendar that the data shows."""
    total: bool = True
    """With groups, whether their sum is forecast too."""
    interval: float = Field(0.9, gt=0, lt=1)
    """The share of outcomes that should fall between a forecast's `lower` and `upper`."""
    models: Annotated[list[ForecastModel], models_key("forecast", "igarape.kinds.forecast.models")] = AUTO
    """The models to blend, each with its parameters."""
    metric: Annotated[str | None, metric_key("forecast"), since("evaluate")] = None
    """Heads the report, and decides against the baseline. Left out: `sql`."""

    @model_validator(mode="after")
    def _has_distinct_roles(self) -> Self:
        if self.split != SplitSettings():
            raise ValueError(text("a forecast has no `split`. Say which periods are tested under `backtest`."))
        names = [self.time, self.target, *self.group, *self.known, *self.past]
        if twice := [name for name in names if list(map(fold, names)).count(fold(name)) > 1]:
            raise ValueError(
                text("'{twice}' can be only one of `time`, `group`, `target`, `known` and `past`.", twice=twice[0])
            )
        if taken := [name for name in (self.time, *self.group) if re.fullmatch(_OUR_COLUMNS, name)]:
            raise ValueError(
                text(
                    "a forecast has a column '{taken}' of its own. Give yours another name with a `rename` step.",
                    taken=taken[0],
                )
            )
        ahead = set(map(fold, looking_ahead(self.prepare)))
        if early := [name for name in (self.target, *self.past) if fold(name) in ahead]:
            raise ValueError(
                text(
                    "{early} would hold later rows' values. Remove the `future` step; `horizon` looks ahead.",
                    early=listed(early),
                )
            )
        tainted = {fold(name) for name in (self.target, *self.past)}
        for step in self.prepare:
            for name, sources in step.action.makes().items():
                tainted |= {fold(name)} if tainted.intersection(map(fold, sources)) else set()
        if unknown := [name for name in self.known if fold(name) in tainted]:
            raise ValueError(
                text(
                    "known: {unknown} is made from what is not known ahead. List it under `past`.",
                    unknown=listed(unknown),
                )
            )
        return self

    @property
    def outcome(self) -> str:
        return self.target

    @property
    def groups(self) -> list[str]:
        return self.group

    @property
    def packages(self) -> list[str]:
        return [*["holidays"] * bool(self.holidays), *(name for model in self.models for name in model.packages)]

    def identity_columns(self) -> list[str]:
        return [self.time, *self.group]

    def named_columns(self) -> list[str]:
        return [*super().named_columns(), *self.known, *self.past]

    def label_columns(self) -> list[str]:
        return []
