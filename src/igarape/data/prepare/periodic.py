"""The settings of `resample`."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from igarape.core.durations import Span, WeekSystem
from igarape.core.errors import nearest
from igarape.core.settings import Column
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.prepare.action import AlongTime
from igarape.data.prepare.coverage import Coverage, Minimum

STATISTICS = ("sum", "mean", "min", "max", "median", "std", "first", "last", "count")


def _parts(summary: str) -> tuple[str, str | None]:
    """Split `max(temperature)` into the statistic and its column."""
    match = re.fullmatch(r'\s*(\w+)\s*(?:\(\s*(?:"(.+)"|\*|(.*?))\s*\))?\s*', summary, re.DOTALL)
    if not match:
        raise ValueError(
            text("expected a statistic, as in 'mean' or 'max(temperature)', but found '{summary}'.", summary=summary)
        )
    statistic = {"avg": "mean", "average": "mean"}.get(match[1].lower(), match[1].lower())
    if statistic not in STATISTICS:
        raise ValueError(
            text("there is no statistic '{name}'. {hint}", name=match[1], hint=nearest(match[1], STATISTICS))
        )
    return statistic, match[2] or match[3] or None


def _checked(summary: str) -> str:
    _parts(summary)
    return summary


class Periodic(AlongTime):
    """Which statistics to take, of which periods."""

    reads_other_rows = reshapes = True

    every: Span
    """The period, such as `day` or `15 minutes`."""
    columns: Annotated[dict[Column, Annotated[str, AfterValidator(_checked)]], Field(min_length=1)]
    """Each new column's statistic, as in `rain: sum` or `hottest: max(temperature)`. A bare `count` counts the rows."""
    min_coverage: Coverage | None = None
    """The number or percentage of readings that a period needs. With 0, empty periods are added, and sum to 0."""
    weeks: WeekSystem = "iso"
    """`iso` weeks start on Monday, and `epidemiological` ones on Sunday. Left out: as a `timestamp` step had them."""

    @model_validator(mode="after")
    def _says_what_a_whole_period_is(self) -> Self:
        if self.min_coverage is None and any(statistic == "sum" for statistic, _ in self.summaries.values()):
            raise ValueError(
                text(
                    "a sum over part of a period would pass for the whole. Say what a period needs with "
                    "`min_coverage`: a number of readings such as 22, a share such as 90%, or 0 if the rows are "
                    "events, such as sales."
                )
            )
        return self

    @property
    def summaries(self) -> dict[str, tuple[str, str | None]]:
        """Each new column's statistic and the column that it reads, which is None when it counts the rows."""
        parts = {name: _parts(summary) for name, summary in self.columns.items()}
        return {name: (how, read or (None if how == "count" else name)) for name, (how, read) in parts.items()}

    def makes(self) -> dict[str, list[str]]:
        return {name: [read] if read else [] for name, (_, read) in self.summaries.items()}

    def name_after(self, column: str) -> str | None:
        return column if fold(column) in map(fold, [self.time, *(self.group or ())]) else None

    @property
    def counts_events(self) -> bool:
        """Whether the rows are events, so that a period with none counts as zero."""
        return self.min_coverage == Minimum(0)

    @property
    def counts_readings(self) -> bool:
        """Whether `min_coverage` asks for more than any one row."""
        return self.min_coverage is not None and (self.min_coverage.percent or self.min_coverage.amount > 1)
