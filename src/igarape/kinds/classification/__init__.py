"""Classification: predicting one of two or more classes."""

from igarape.kinds import Kind, Metric
from igarape.kinds.classification.settings import ClassificationStudy
from igarape.text import text

KIND = Kind(
    name="classification",
    title=text("Classification"),
    study=ClassificationStudy,
    metrics={
        "accuracy": Metric(text("Accuracy"), True),
        "precision": Metric(text("Precision"), True),
        "recall": Metric(text("Recall"), True),
        "specificity": Metric(text("Specificity"), True),
        "f1": Metric(text("F1"), True),
        "roc_auc": Metric(text("ROC AUC"), True),
        "log_loss": Metric(text("Log loss"), False),
        "brier": Metric(text("Brier score"), False),
    },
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
