"""The textbook's four naive rules (Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 5.2 and 5.5)."""

from typing import Any

from igarape.core.text import Text, text
from igarape.kinds.forecast.models import ForecastModel


class NaiveRule(ForecastModel):
    prior = 0.0

    def called_for(self, problem: Any) -> Text:
        return self.called


class Naive(NaiveRule):
    """The last value."""

    name, called = "naive", text("the last value")
    works = text("The model repeats the last value.")

    def forecast(self, learnt: Any, windows: Any) -> Any:
        from igarape.kinds.forecast.naive import repeating

        return repeating(windows, 1)


class SeasonalNaive(NaiveRule):
    """The value one season earlier."""

    name, called = "seasonal_naive", text("the value a season earlier")
    uses = ("seasons",)
    works = text("The model repeats the value of one season earlier.")

    def suits(self, problem: Any) -> bool:
        return bool(problem.seasons)

    def forecast(self, learnt: Any, windows: Any) -> Any:
        from igarape.kinds.forecast.naive import repeating

        return repeating(windows, windows.history.problem.season)


class SeasonalMean(NaiveRule):
    """The mean of the same period in earlier seasons; with no season, of all periods."""

    name, called = "seasonal_mean", text("the usual value for the season")
    uses = ("seasons",)
    works = text("The model gives the mean of the same period in earlier seasons or, with no season, of all periods.")

    def called_for(self, problem: Any) -> Text:
        return self.called if problem.seasons else text("the mean of the past")

    def forecast(self, learnt: Any, windows: Any) -> Any:
        from igarape.kinds.forecast.naive import seasonal_mean

        return seasonal_mean(windows, windows.history.problem.season)


class Drift(NaiveRule):
    """The last value, moved on by the mean change."""

    name, called = "drift", text("the last value with its drift")
    works = text("The model carries the last value forward at the mean rate of change of the past.")

    def forecast(self, learnt: Any, windows: Any) -> Any:
        from igarape.kinds.forecast.naive import drifting

        return drifting(windows)
