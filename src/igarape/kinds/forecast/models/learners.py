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
        return windows.in_units(features.adjusted(learnt.quantiles(features)))


class Autoregression(Learner):
    """One robust ridge regression on the latest values, their means and earlier seasons."""

    name = "autoregression"
    called = text("regression on recent values")
    works = text(
        "The model weighs the latest values, their means and earlier seasons, with weights learnt from the past."
    )

    def fit(self, examples: Any, seed: int) -> Any:
        from igarape.kinds.forecast.autoregression import Ridge

        return Ridge.fit(examples)


class Boosting(Learner):
    """Gradient-boosted trees for each of three quantiles, which also see the calendar and how restless a series is."""

    name, aliases = "boosting", ("gradient_boosting",)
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
