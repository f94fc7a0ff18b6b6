"""Steps for values outside stated bounds. Bounds learnt from the data belong to `features`, which sees no test row."""

from collections.abc import Iterator
from math import inf
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BeforeValidator, FiniteFloat, model_validator

from igarape.core.findings import note
from igarape.core.settings import Column, Settings
from igarape.core.text import Text, text
from igarape.data.prepare.action import Plain

if TYPE_CHECKING:
    import pandas as pd

    from igarape.data.prepare.context import StepContext


class Bounds(Settings):
    """The values that are allowed, ends included."""

    min: FiniteFloat | None = None
    """The least."""
    max: FiniteFloat | None = None
    """The greatest."""

    @model_validator(mode="after")
    def _leave_room(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give `min`, `max` or both.")
        if self.low > self.high:
            raise ValueError(f"`min` ({self.min:g}) is above `max` ({self.max:g}).")
        return self

    @property
    def low(self) -> float:
        return -inf if self.min is None else self.min

    @property
    def high(self) -> float:
        return inf if self.max is None else self.max

    def breach(self, column: str) -> Text:
        if self.min is None:
            return text("'{column}' is above {high:,.12g}", column=column, high=self.max)
        if self.max is None:
            return text("'{column}' is below {low:,.12g}", column=column, low=self.min)
        return text("'{column}' is outside {low:,.12g} to {high:,.12g}", column=column, low=self.min, high=self.max)


def _pair(value: object) -> object:
    return {"min": value[0], "max": value[1]} if isinstance(value, list) and len(value) == 2 else value


Limits = Annotated[Bounds, BeforeValidator(_pair, json_schema_input_type=Bounds | tuple[float | None, float | None])]


class _Outliers(Plain[dict[Column, Limits]]):
    def _breaches(self, work: "StepContext") -> Iterator[tuple["pd.Series", "pd.Series", Bounds]]:
        for name, bounds in self.root.items():
            for column in work.present([name]):
                values = work.numbers(column)
                if (outside := (values < bounds.low) | (values > bounds.high)).any():
                    yield values, outside, bounds


class DropOutliers(_Outliers):
    """Columns and their bounds, as `[min, max]`. Rows with a value outside them are dropped."""

    key = "drop_outliers"

    def apply(self, work: "StepContext") -> None:
        for name in self.root:
            if not work.present([name]):
                work.cannot_drop(name)
        for values, outside, bounds in self._breaches(work):
            work.drop(outside, bounds.breach(values.name))


class ClipOutliers(_Outliers):
    """Columns and their bounds, as `[min, max]`. A value outside them becomes the nearest bound."""

    key = "clip_outliers"

    def apply(self, work: "StepContext") -> None:
        for values, outside, bounds in self._breaches(work):
            reason = bounds.breach(values.name)
            work.put(values.name, values.astype("float64").clip(bounds.low, bounds.high))
            work.mark(outside & work.wants(values.name), f"clipped ({reason})")
            work.findings.append(
                note("values-clipped", "Clipped {n:value|values}: {reason}.", n=int(outside.sum()), reason=reason)
            )


class BlankOutliers(_Outliers):
    """Columns and their bounds, as `[min, max]`. A value outside them becomes missing, and its row stays."""

    key = "blank_outliers"

    def apply(self, work: "StepContext") -> None:
        for values, outside, bounds in self._breaches(work):
            reason = bounds.breach(values.name)
            work.put(values.name, values.mask(outside))
            work.mark(outside & work.wants(values.name), f"taken as missing ({reason})")
            work.findings.append(
                note(
                    "values-blanked", "Took {n:value|values} as missing: {reason}.", n=int(outside.sum()), reason=reason
                )
            )
