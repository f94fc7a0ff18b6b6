"""Regression: predicting a number. Its models are in `ml/supervised/models/`."""

from igarape.core.kind import Kind
from igarape.core.text import text
from igarape.kinds.regression.settings import RegressionStudy

KIND = Kind(
    name="regression",
    title=text("Regression"),
    study=RegressionStudy,
    judged_by=text("Two models are compared by their squared errors on the same rows, which neither was trained on."),
    limits=(
        text("The model finds what goes together, not what causes what."),
        text(
            "It knows only rows like those it was trained on: beyond their range, or after a change, it may be far off."
        ),
        text("Prediction intervals hold only while new rows err as the earlier ones did."),
    ),
)
