"""Regression: predicting a number."""

from igarape.kinds import Kind, Metric
from igarape.kinds.regression.settings import RegressionStudy
from igarape.text import text

KIND = Kind(
    name="regression",
    title=text("Regression"),
    study=RegressionStudy,
    metrics={
        "r2": Metric(text("R²"), True),
        "rmse": Metric(text("Root mean squared error"), False),
        "mse": Metric(text("Mean squared error"), False),
        "mae": Metric(text("Mean absolute error"), False),
    },
    judged_by=text("Two models are compared by their squared errors on the same rows, which neither was trained on."),
    limits=(
        text("The model finds what goes together, not what causes what."),
        text(
            "It knows only rows like those it was trained on: beyond their range, or after a change, it may be far off."
        ),
        text("Prediction intervals hold only while new rows err as the earlier ones did."),
    ),
)
