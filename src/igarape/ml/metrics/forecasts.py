"""Metrics of quantile forecasts. The kind gives each for every row, of which the metric is the mean."""

from igarape.core.text import text
from igarape.ml.metrics import Metric

METRICS = (
    Metric("sql", text("Scaled quantile loss"), False, ("forecast",)),
    Metric("mase", text("Mean absolute scaled error"), False, ("forecast",)),
    Metric("coverage", text("Share within the 80% band"), None, ("forecast",), bounds=(0, 1)),
)
