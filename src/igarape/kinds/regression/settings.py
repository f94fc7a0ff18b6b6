"""A regression study's keys."""

from math import inf
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from igarape.core.names import fold
from igarape.core.settings import Stage
from igarape.data.checks.settings import Check
from igarape.ml.metrics import metric_key
from igarape.ml.registry import AUTO, models_key
from igarape.ml.supervised.model import SupervisedModel
from igarape.ml.supervised.settings import MODELS, SupervisedStudy


class RegressionStudy(SupervisedStudy):
    """Predicts a number."""

    models: Annotated[list[SupervisedModel], models_key("regression", MODELS)] = AUTO
    """The models to try, each with its parameters. A list of values for a parameter is searched."""

    metric: Annotated[str | None, metric_key("regression")] = None
    """Chooses the winner and heads the report. Left out: squared error chooses, and `r2` heads."""
    interval: float = Field(0.9, gt=0, lt=1)
    """The share of outcomes that should fall between a prediction's `lower` and `upper`."""
    _checked_range: tuple[float, float] = (-inf, inf)

    @model_validator(mode="after")
    def _find_checked_range(self) -> Self:
        """Only this range is hashed for training, so that editing another check retrains nothing."""
        meant = {fold(name) for name in (self.target, self.forecast and self.forecast.now) if name}
        checks = [check for check in self.checks if meant & {fold(name) for name in self._names_of(check)}]
        lows, highs = (
            [bound for check in checks if isinstance(bound := getattr(check, end), int | float)]
            for end in ("min", "max")
        )
        self._checked_range = (float(max(lows, default=-inf)), float(min(highs, default=inf)))
        return self

    def _names_of(self, check: Check) -> list[str]:
        """Return a check's columns as it names them, and as the steps have renamed them."""
        names = list(check.subjects)
        for step in self.prepare:
            names = [after for name in names if (after := step.action.name_after(name))]
        return [*check.subjects, *names]

    @property
    def checked_range(self) -> tuple[float, float]:
        """The least and the greatest value that the checks allow the target."""
        return self._checked_range

    def resolved(self, stage: Stage) -> dict[str, Any]:
        checked = {"checked_range": str(self._checked_range)} if stage == "train" else {}
        return super().resolved(stage) | checked

    @property
    def chosen_by(self) -> str:
        return self.metric or "rmse"

    @property
    def needs_residuals(self) -> bool:
        return True
