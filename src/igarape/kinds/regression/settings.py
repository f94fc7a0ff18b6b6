"""A regression study's keys."""

from typing import Annotated

from pydantic import Field

from igarape.ml.bounded import BoundedStudy
from igarape.ml.metrics import metric_key
from igarape.ml.registry import AUTO, models_key
from igarape.ml.supervised.model import SupervisedModel
from igarape.ml.supervised.settings import MODELS, SupervisedStudy


class RegressionStudy(BoundedStudy, SupervisedStudy):
    """Predicts a number."""

    models: Annotated[list[SupervisedModel], models_key("regression", MODELS)] = AUTO
    """The models to try, each with its parameters. A list of values for a parameter is searched."""

    metric: Annotated[str | None, metric_key("regression")] = None
    """Chooses the winner and heads the report. Left out: squared error chooses, and `r2` heads."""
    interval: float = Field(0.9, gt=0, lt=1)
    """The share of outcomes that should fall between a prediction's `lower` and `upper`."""

    @property
    def chosen_by(self) -> str:
        return self.metric or "rmse"

    @property
    def needs_residuals(self) -> bool:
        return True
