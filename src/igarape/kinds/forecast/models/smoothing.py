"""Exponential smoothing and the Theta method, each after taking the seasons out."""

from typing import Any

from igarape.core.text import text
from igarape.kinds.forecast.models import ForecastModel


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
