"""The textbook's four naive rules (Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 5.2 and 5.5)."""

from typing import Any, ClassVar

from igarape.core.text import Text, text
from igarape.kinds.forecast.models import ForecastModel


class NaiveRule(ForecastModel):
    prior = 0.0
    label: ClassVar[Text]


class Naive(NaiveRule):
    """The last value."""

    name, label = "naive", text("the last value")

    def forecast(self, learnt: Any, windows: Any) -> Any:
        from igarape.kinds.forecast.naive import repeating

        return repeating(windows, 1)


class SeasonalNaive(NaiveRule):
    """The value one season earlier."""

    name, label = "seasonal_naive", text("the value a season earlier")

    def suits(self, problem: Any) -> bool:
        return bool(problem.seasons)

    def forecast(self, learnt: Any, windows: Any) -> Any:
        from igarape.kinds.forecast.naive import repeating

        return repeating(windows, windows.history.problem.season)


class SeasonalMean(NaiveRule):
    """The mean of the same period in earlier seasons; with no season, of all periods."""

    name, label = "seasonal_mean", text("the usual value for the season")

    def forecast(self, learnt: Any, windows: Any) -> Any:
        from igarape.kinds.forecast.naive import seasonal_mean

        return seasonal_mean(windows, windows.history.problem.season)


class Drift(NaiveRule):
    """The last value, moved on by the mean change."""

    name, label = "drift", text("the last value with its drift")

    def forecast(self, learnt: Any, windows: Any) -> Any:
        from igarape.kinds.forecast.naive import drifting

        return drifting(windows)
