"""Exponential smoothing and the Theta method, each after taking the seasons out."""

from typing import Any

from igarape.kinds.forecast.models import ForecastModel


class ExponentialSmoothing(ForecastModel):
    """A smoothed level, with or without a damped trend."""

    name, aliases = "ets", ("exponential_smoothing", "holt_winters")

    def forecast(self, learnt: Any, windows: Any) -> Any:
        return windows.normal(*windows.smoothed)


class Theta(ForecastModel):
    """A smoothed level that moves on at half the long-run slope."""

    name = "theta"

    def forecast(self, learnt: Any, windows: Any) -> Any:
        return windows.normal(*windows.theta)
