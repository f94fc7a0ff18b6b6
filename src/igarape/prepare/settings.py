"""A study's `prepare` steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from igarape.settings import Settings


class Step(Settings):
    """One preparation step."""


@dataclass(frozen=True)
class Forecast:
    """The target is the value that the column `now` will have `ahead` units later."""

    now: str
    ahead: int
    unit: Literal["minute", "hour", "day", "week", "month", "year"]


def forecast_of(steps: Sequence[Step], target: str | None) -> Forecast | None:
    """Return how the steps look ahead to make `target`, if they do."""
    return None
