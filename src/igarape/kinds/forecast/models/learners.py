"""The models that learn from all the series at once."""

from typing import Any

from pydantic import Field

from igarape.core.text import text
from igarape.kinds.forecast.models import ForecastModel


class Learner(ForecastModel):
    """What it learns has `quantiles`, which takes `Features`."""

    learns, prior = True, 2.0
    uses = ("seasons", "effects", "past")

    def forecast(self, learnt: Any, windows: Any) -> Any:
        from igarape.kinds.forecast.features import features_of

        features = features_of(windows)
        return features.in_units(learnt.quantiles(features), windows)


class Autoregression(Learner):
    """One robust ridge regression on the latest values, their means and earlier seasons."""

    name, prior = "autoregression", 1.5
    called = text("regression on recent values")
    works = text(
        "The model weighs the latest values, their means and earlier seasons, with weights learnt from the past."
    )

    def fit(self, examples: Any, seed: int) -> Any:
        from igarape.kinds.forecast.autoregression import Ridge

        return Ridge.fit(examples)


class Boosting(Learner):
    """Gradient-boosted trees for each of three quantiles, which also see the calendar and how restless a series is."""

    name, aliases, prior = "boosting", ("gradient_boosting",), 3.0
    called = text("boosted decision trees")
    works = text(
        "The model uses many small decision trees, which learnt from the past what follows values like the latest."
    )

    trees: int = Field(default=60, ge=1, le=5000)
    """For each quantile."""
    learning_rate: float = Field(default=0.1, gt=0, le=1)
    """How much of each tree is taken."""

    def fit(self, examples: Any, seed: int) -> Any:
        from igarape.kinds.forecast.boosting import Trees

        return Trees.fit(examples, self.trees, self.learning_rate, seed)


class LagBoosting(Learner):
    """Gradient-boosted trees on the earlier values as they are and the calendar."""

    name = "lag_boosting"
    called = text("boosted trees on earlier values")
    works = text(
        "The model uses many small decision trees on the latest values and those of the same time in earlier seasons."
    )

    trees: int = Field(default=100, ge=1, le=5000)
    """How many there are."""
    learning_rate: float = Field(default=0.1, gt=0, le=1)
    """How much of each tree is taken."""

    def suits(self, problem: Any) -> bool:
        return bool(problem.seasons)

    def fit(self, examples: Any, seed: int) -> Any:
        from igarape.kinds.forecast.boosting import LagTrees

        return LagTrees.fit(examples, self.trees, self.learning_rate, seed)
