"""The metrics. Each module here lists some in `METRICS`, and imports nothing heavy, since studies name them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import Any, Literal

from pydantic import GetPydanticSchema

from igarape.core.discovery import modules_in
from igarape.core.text import Text


@dataclass(frozen=True)
class Metric:
    """A score: its name, its direction, the kinds that report it, and how it is computed and resampled."""

    name: str
    label: Text
    higher_is_better: bool | None
    """`None` for one that only describes, such as the number of clusters."""
    kinds: tuple[str, ...]
    formula: Callable[[Any], Any] | None = None
    """Takes `ml.outcomes.Numbers` or `Classes`, and must reach the rows only through their `total` and `mean`. It then
    gives the score of all the rows, of each group and of each bootstrap resample alike. `None`: the kind gives it."""
    bounds: tuple[float, float] = (0, inf)
    rests_on: Literal["rows", "positives", "negatives", "both"] | None = "rows"
    """The rows whose number limits how sure the score is; `None` if it gets no confidence interval."""
    judged_by: str | None = None
    """The metric that decides against a baseline instead, where blind guessing can do well by this one."""
    in_units: bool = False
    """Whether it has the outcome's unit."""

    @property
    def sign(self) -> int:
        """The factor that makes more of it better."""
        return -1 if self.higher_is_better is False else 1


@cache
def metrics_of(kind: str) -> dict[str, Metric]:
    """Return the metrics that a kind reports, by name.

    >>> list(metrics_of("regression"))
    ['r2', 'rmse', 'mse', 'mae']
    """
    return {each.name: each for module in modules_in(__name__) for each in module.METRICS if kind in each.kinds}


def metric_key(kind: str) -> GetPydanticSchema:
    """Return the annotation of a study's `metric`, which names one of the kind's metrics that has a direction."""
    names: Any = Literal[tuple(name for name, each in metrics_of(kind).items() if each.higher_is_better is not None)]
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(names | None))
