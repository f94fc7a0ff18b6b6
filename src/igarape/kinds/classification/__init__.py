"""Classification: predicting one of two or more classes. Its models are in `ml/supervised/models/`."""

from igarape.core.kind import Kind
from igarape.core.text import text
from igarape.kinds.classification.settings import ClassificationStudy

KIND = Kind(
    name="classification",
    title=text("Classification"),
    study=ClassificationStudy,
    judged_by=text(
        "Two models are compared by the Brier score of their probabilities on the same rows, which neither was "
        "trained on."
    ),
    limits=(
        text("The model finds what goes together, not what causes what."),
        text("It can only answer with a class that it was trained on."),
        text("Its probabilities hold only while the classes stay about as common as they were in training."),
    ),
)
