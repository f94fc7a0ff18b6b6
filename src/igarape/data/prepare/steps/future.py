"""The step that makes a forecast's target."""

from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from igarape.core.durations import Span
from igarape.core.settings import Column
from igarape.core.spellings import fold
from igarape.core.text import Text, text
from igarape.data.prepare.action import AlongTime, Forecast, Roles

if TYPE_CHECKING:
    from igarape.data.prepare.context import StepContext


_MOMENT = "forecast_for"


class Future(AlongTime):
    """A column's value at a later time, to be forecast. It is missing where that time has no value yet."""

    key = "future"

    column: Column
    """The column to look up."""
    ahead: Span
    """How far to look, such as `1 day` or `3 months`."""
    into: Column | None = None
    """The new column. Left out: the study's `target`."""
    moment: Column = _MOMENT
    """A second new column, which holds the time that is being forecast."""

    @model_validator(mode="after")
    def _keeps_the_present(self) -> Self:
        if len({fold(self.column), fold(self._name), fold(self.moment)}) < 3:
            raise ValueError(text("`column`, `into` and `moment` are three columns, and need different names."))
        return self

    @property
    def _name(self) -> str:
        return self.into or f"{self.column}_in_{self.ahead.in_name}"

    def with_roles(self, roles: Roles) -> Self:
        if self.into is None and roles.target and fold(roles.target) == fold(self.column):
            raise ValueError(
                text(
                    "the target is '{target}', which is today's value. Give the study a target with a new name, such "
                    "as '{name}', and the `future` step will make it.",
                    target=roles.target,
                    name=self._name,
                )
            )
        return super().with_roles(roles).model_copy(update={"into": self.into or roles.target})

    def makes(self) -> dict[str, list[str]]:
        return {self.moment: [self.time] if self.time else [], self._name: [self.column]}

    def generated_names(self) -> dict[str, Text]:
        later = text("{amount} {span} later", amount=self.column, span=self.ahead.in_words())
        moment = {_MOMENT: text("time being forecast")} if self.moment == _MOMENT else {}
        return moment | ({} if self.into else {self._name: later})

    def forecasts(self) -> dict[str, Forecast]:
        return {self._name: Forecast(self.column, self.ahead.count, self.ahead.unit, self.moment)}

    def apply(self, work: "StepContext") -> None:
        from igarape.data.prepare.cells import pick
        from igarape.data.prepare.timeline import Timeline

        timeline, index = Timeline(self, work, [self.ahead]), work.table.index
        timeline.explain([self.ahead])
        moments = timeline.calendar.shift(timeline.moments, self.ahead, +1)
        work.add(self.moment, timeline.as_column(moments, index), text("Give this one another name with `moment`."))
        if work.predicting and not work.wants(self._name):
            work.forgo([self._name], self.column)
            return
        with work.making(self._name):
            values = work.table[work.column(self.column)]
            timeline.refuse_repeats()
            later = timeline.neighbours(self.ahead, +1)
            if not work.predicting and (later < 0).all():
                raise work.error(
                    text(
                        "no row has another exactly {ahead} later. Use `resample` to even out the times.",
                        ahead=self.ahead.in_words(),
                    )
                )
            work.add(self._name, pick(values, later, index), text("Give this one another name with `into`."))
