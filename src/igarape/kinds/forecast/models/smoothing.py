"""Exponential smoothing and the Theta method, each after taking the seasons out."""

from typing import Any

from igarape.core.text import text
from igarape.kinds.forecast.models import ForecastModel

TREND_HORIZONS, FEWEST_FOR_TREND = 3, 12
"""The recent slope is that of so many horizons, and of at least so many periods."""


class ExponentialSmoothing(ForecastModel):
    """A smoothed level, with or without a damped trend."""

    name, aliases = "ets", ("exponential_smoothing", "holt_winters")
    uses = ("seasons", "effects")
    called = text("exponential smoothing")
    works = text(
        "The model follows the series' recent level, in which newer values count more, and any trend, which fades."
    )

    def forecast(self, learnt: Any, windows: Any) -> Any:
        return windows.normal(*windows.smoothed)


class Theta(ForecastModel):
    """A smoothed level that moves on at half the long-run slope."""

    name = "theta"
    uses = ("seasons", "effects")
    called = text("Theta method")
    works = text("The model follows the series' recent level, and moves it on at half the long-run trend.")

    def forecast(self, learnt: Any, windows: Any) -> Any:
        return windows.normal(*windows.theta)


class Trend(ForecastModel):
    """A smoothed level that moves on at the whole of its recent slope, as prices and populations do."""

    name, prior = "trend", 0.0
    uses = ("seasons", "effects")
    called = text("steady trend")
    works = text("The model follows the series' recent level, and keeps it growing or falling at its recent pace.")

    def forecast(self, learnt: Any, windows: Any) -> Any:
        from igarape.kinds.forecast.smoothing import slopes

        recent = slice(-max(TREND_HORIZONS * windows.history.problem.horizon, FEWEST_FOR_TREND), None)
        slope = slopes(windows.deseasonalised[1].values[:, recent], windows.solid[:, recent])
        means, spreads = windows.drifting(slope)
        return windows.normal(means, spreads * (1 + windows.steps / -recent.start) ** 0.5)
