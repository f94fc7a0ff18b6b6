"""Anomaly detection: which rows are unlike the others, and in which columns."""

from igarape.core.kind import Kind
from igarape.core.text import text
from igarape.kinds.anomaly.settings import AnomalyStudy

KIND = Kind(
    name="anomaly",
    title=text("Anomaly detection"),
    study=AnomalyStudy,
    judged_by=text(
        "With labels, two models are compared by ROC AUC on the rows that neither trained on. Without labels they "
        "are not ranked, and the newer one takes over."
    ),
    limits=(
        text("A flagged row is unusual, which is not the same as wrong. An error with ordinary values is not flagged."),
        text("Each row is judged alone: its order in time counts only through columns made for it, such as lags."),
    ),
    assigns_status=True,
    expects_outliers=True,
)
