"""Metrics of predicted numbers. Each formula takes `ml.outcomes.Numbers`."""

from math import inf

from igarape.core.text import text
from igarape.ml.metrics import Metric

NUMBERS, RATINGS = ("regression",), ("regression", "recommendation", "forecast")

METRICS = (
    Metric("r2", text("R²"), True, NUMBERS, lambda o: 1 - o.total(o.errors**2) / o.variation(), (-inf, 1)),
    Metric(
        "rmse", text("Root mean squared error"), False, RATINGS, lambda o: o.mean(o.errors**2) ** 0.5, in_units=True
    ),
    Metric("mse", text("Mean squared error"), False, NUMBERS, lambda o: o.mean(o.errors**2)),
    Metric("mae", text("Mean absolute error"), False, RATINGS, lambda o: o.mean(abs(o.errors)), in_units=True),
)
