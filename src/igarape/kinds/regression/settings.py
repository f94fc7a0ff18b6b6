"""A regression study's keys."""

from typing import Literal

from pydantic import Field

from igarape.supervised.settings import SupervisedStudy


class RegressionStudy(SupervisedStudy):
    """Predicts a number."""

    own_kind = "regression"

    metric: Literal["r2", "rmse", "mse", "mae"] | None = None
    """Chooses the winner and heads the report. Left out: squared error chooses, and `r2` heads."""
    interval: float = Field(0.9, gt=0, lt=1)
    """The share of outcomes that should fall between a prediction's `lower` and `upper`."""

    @property
    def chosen_by(self) -> str:
        return self.metric or "rmse"

    @property
    def needs_residuals(self) -> bool:
        return True
