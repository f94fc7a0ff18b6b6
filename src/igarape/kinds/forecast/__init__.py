"""Forecasting: the coming periods of one series or many, with their quantiles."""

from igarape.core.kind import Kind
from igarape.core.text import text
from igarape.kinds.forecast.settings import ForecastStudy

KIND = Kind(
    name="forecast",
    title=text("Forecast"),
    study=ForecastStudy,
    judged_by=text(
        "Two models are compared by their errors one period ahead, on periods that neither was trained on. Whichever "
        "is in use forecasts from the latest sound data."
    ),
    limits=(
        text("The forecast carries the past's patterns forward. It cannot foresee what has never happened."),
        text("The bands and chances hold only while the series errs as it did in earlier windows."),
    ),
    stages=("ingest", "validate", "prepare", "split", "train", "evaluate", "log"),
    answers_with_table=True,
    row_wise=False,
)
