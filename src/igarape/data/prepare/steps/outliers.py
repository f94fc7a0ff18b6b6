"""Steps for values outside bounds that the study states, or that a rule learns from the training rows.

`prepare` cannot know those rows, so in training it applies the stated bounds alone. `data/splitting/outliers.py` then
learns the others, which `predict` is given as `Fences`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from igarape.core.findings import note
from igarape.core.settings import Column, Settings
from igarape.core.spellings import fold
from igarape.core.text import Text, text
from igarape.data.prepare.action import Plain

if TYPE_CHECKING:
    import pandas as pd

    from igarape.data.prepare.context import StepContext

USUAL_FACTORS = {"iqr": 1.5, "zscore": 3.0}
Factor = Annotated[FiniteFloat, Field(gt=0)]
Fences = Mapping[str, Mapping[str, Sequence[float]]]
"""The learnt bounds, as plain JSON: for each step, by its number from 1, each column's `[min, max]`."""


class Bounds(Settings):
    """The values that are allowed, ends included, or the rule that learns them from the training rows."""

    min: FiniteFloat | None = None
    """The least."""
    max: FiniteFloat | None = None
    """The greatest."""
    iqr: Factor | None = None
    """Allows this many interquartile ranges below the first quartile and above the third. `iqr` alone means 1.5."""
    zscore: Factor | None = None
    """Allows this many standard deviations around the mean. `zscore` alone means 3."""

    @model_validator(mode="after")
    def _leave_room(self) -> Self:
        if not (self.states or self.learns):
            raise ValueError(text("give `min`, `max` or both, or a rule: `iqr` or `zscore`."))
        if self.iqr and self.zscore:
            raise ValueError(text("give `iqr` or `zscore`, not both."))
        if self.low > self.high:
            raise ValueError(text("`min` ({min}) is above `max` ({max}).", min=f"{self.min:g}", max=f"{self.max:g}"))
        return self

    @property
    def states(self) -> bool:
        return self.min is not None or self.max is not None

    @property
    def learns(self) -> bool:
        return bool(self.iqr or self.zscore)

    @property
    def low(self) -> float:
        return -inf if self.min is None else self.min

    @property
    def high(self) -> float:
        return inf if self.max is None else self.max

    def outside(self, values: "pd.Series") -> "pd.Series":
        return (values < self.low) | (values > self.high)

    def breach(self, column: str) -> Text:
        if self.min is None:
            return text("'{column}' is above {high:,.12g}", column=column, high=self.max)
        if self.max is None:
            return text("'{column}' is below {low:,.12g}", column=column, low=self.min)
        return text("'{column}' is outside {low:,.12g} to {high:,.12g}", column=column, low=self.min, high=self.max)


def _rule_named(word: object) -> str | None:
    name = re.sub(r"[-_ ]", "", str(word).lower())
    return name if name in USUAL_FACTORS else None


def _spelt_out(value: object) -> object:
    """Turn a pair, a rule's name or a rule in another spelling into the keys of `Bounds`."""
    if isinstance(value, Bounds):
        return value
    if isinstance(value, list) and len(value) == 2:
        return {"min": value[0], "max": value[1]}
    if isinstance(value, dict):
        keys = {_rule_named(key) or key: given for key, given in value.items()}
        return keys | {rule: factor for rule, factor in USUAL_FACTORS.items() if keys.get(rule) is True}
    if rule := _rule_named(value):
        return {rule: USUAL_FACTORS[rule]}
    raise ValueError(
        text("expected bounds such as [0, 100], or the rule iqr or zscore, but found '{value}'.", value=str(value))
    )


_Written = Bounds | tuple[float | None, float | None] | Literal["iqr", "zscore"]
Limits = Annotated[Bounds, BeforeValidator(_spelt_out, json_schema_input_type=_Written)]


class Outliers(Plain[dict[Column, Limits]]):
    """What the three steps share."""

    row_wise = True
    drops: ClassVar[bool] = False

    @property
    def rules(self) -> dict[str, Bounds]:
        """The columns whose bounds are learnt."""
        return {name: bounds for name, bounds in self.root.items() if bounds.learns}

    def treated(self, values: "pd.Series", bounds: Bounds) -> "pd.Series":
        """Return a column of numbers as the step leaves it."""
        return values

    def apply(self, work: "StepContext") -> None:
        for name, bounds, learnt in self._in_force(work):
            if not (present := work.present([name])):
                if self.drops:
                    work.cannot_drop(name)
            elif (outside := bounds.outside(values := work.numbers(present[0]))).any() or self.drops:
                if not self.drops:
                    work.put(values.name, self.treated(values, bounds))
                self._account(work, outside, bounds.breach(values.name), learnt)

    def _in_force(self, work: "StepContext") -> Iterator[tuple[str, Bounds, bool]]:
        """Yield the stated bounds, then the learnt ones. Those leave an outcome alone, as they did in the test rows."""
        yield from ((name, bounds, False) for name, bounds in self.root.items())
        for name, (low, high) in work.place.fences.items():
            if self.drops or fold(name) != fold(work.target or ""):
                yield name, Bounds(min=low, max=high), True

    def _account(self, work: "StepContext", outside: "pd.Series", reason: Text, learnt: bool) -> None:
        """Deal with the rows of `outside`, which is named after its column."""
        raise NotImplementedError


class DropOutliers(Outliers):
    """Columns and their bounds, as `[min, max]`, `iqr` or `zscore`. Rows with a value outside them are dropped."""

    key = "drop_outliers"
    drops = True

    def _account(self, work: "StepContext", outside: "pd.Series", reason: Text, learnt: bool) -> None:
        (work.spare if learnt else work.drop)(outside, reason)


class ClipOutliers(Outliers):
    """Columns and their bounds, as `[min, max]`, `iqr` or `zscore`. A value outside them becomes the nearest bound."""

    key = "clip_outliers"

    def treated(self, values: "pd.Series", bounds: Bounds) -> "pd.Series":
        return values.astype("float64").clip(bounds.low, bounds.high)

    def _account(self, work: "StepContext", outside: "pd.Series", reason: Text, learnt: bool) -> None:
        work.mark(outside & work.wants(outside.name), text("clipped ({reason})", reason=reason))
        work.findings.append(
            note("values-clipped", "Clipped {n:value|values}: {reason}.", n=int(outside.sum()), reason=reason)
        )


class BlankOutliers(Outliers):
    """Columns and their bounds, as `[min, max]`, `iqr` or `zscore`. A value outside them becomes missing."""

    key = "blank_outliers"

    def treated(self, values: "pd.Series", bounds: Bounds) -> "pd.Series":
        return values.mask(bounds.outside(values))

    def _account(self, work: "StepContext", outside: "pd.Series", reason: Text, learnt: bool) -> None:
        work.mark(outside & work.wants(outside.name), text("taken as missing ({reason})", reason=reason))
        work.findings.append(
            note("values-blanked", "Took {n:value|values} as missing: {reason}.", n=int(outside.sum()), reason=reason)
        )


def learning_steps(steps: Sequence[Any]) -> dict[int, Outliers]:
    """Return the steps that have a rule, by their numbers from 1."""
    actions = dict(enumerate((step.action for step in steps), 1))
    return {number: action for number, action in actions.items() if isinstance(action, Outliers) and action.rules}
