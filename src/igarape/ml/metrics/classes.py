"""Metrics of predicted classes. Each formula takes `ml.outcomes.Classes`.

They equal scikit-learn's. With many classes, precision, recall, specificity, F1 and ROC AUC are macro averages.
"""

from typing import Any

from igarape.core.text import text
from igarape.ml.metrics import Metric

CLASSES, FLAGS, SHARE = ("classification",), ("classification", "anomaly"), (0, 1)


def _precision(o: Any) -> Any:
    real, said, hits, _ = o.counts()
    return o.macro_average(hits / said.clip(min=1), real + said > 0)


def _recall(o: Any) -> Any:
    real, said, hits, _ = o.counts()
    return o.macro_average(hits / real.clip(min=1), real + said * (o.positive is None) > 0)


def _specificity(o: Any) -> Any:
    real, said, hits, others = o.counts()
    return o.macro_average(1 - (said - hits) / others, (others > 0) & ((real + said > 0) | (o.positive is not None)))


def _f1(o: Any) -> Any:
    real, said, hits, _ = o.counts()
    return o.macro_average(2 * hits / (real + said), real + said > 0)


METRICS = (
    Metric("accuracy", text("Accuracy"), True, CLASSES, lambda o: o.mean(o.actual == o.predicted), SHARE),
    Metric("precision", text("Precision"), True, FLAGS, _precision, SHARE, "positives", "roc_auc"),
    Metric("recall", text("Recall"), True, FLAGS, _recall, SHARE, "positives", "roc_auc"),
    Metric("specificity", text("Specificity"), True, CLASSES, _specificity, SHARE, "negatives", "roc_auc"),
    Metric("f1", text("F1"), True, FLAGS, _f1, SHARE, "positives", "roc_auc"),
    Metric("roc_auc", text("ROC AUC"), True, FLAGS, lambda o: o.roc_auc(), SHARE, "both"),
    Metric("average_precision", text("Average precision"), True, ("anomaly",), rests_on=None),
    Metric("log_loss", text("Log loss"), False, CLASSES, lambda o: o.mean(o.log_losses)),
    Metric("brier", text("Brier score"), False, CLASSES, lambda o: o.mean(o.losses)),
)
