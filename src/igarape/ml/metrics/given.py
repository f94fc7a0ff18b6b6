"""Metrics that a kind computes itself, and gives as one value, or as one for each user or episode."""

from math import inf

from igarape.core.text import text
from igarape.ml.metrics import Metric

CLUSTERS, COMPONENTS, LISTS, EPISODES = ("clustering",), ("pca",), ("recommendation",), ("reinforcement",)

METRICS = (
    Metric("anomalies", text("Rows flagged"), None, ("anomaly",)),
    Metric("k", text("Clusters"), None, CLUSTERS),
    Metric("silhouette", text("Silhouette"), True, CLUSTERS),
    Metric("inertia", text("Inertia"), False, CLUSTERS),
    Metric("distortion", text("Distortion"), False, CLUSTERS),
    Metric("stability", text("Stability"), True, CLUSTERS),
    Metric("components", text("Components"), None, COMPONENTS),
    Metric("explained_variance", text("Share of the variation kept"), True, COMPONENTS),
    Metric("reconstruction_error", text("Reconstruction error"), False, COMPONENTS),
    Metric("precision_at_k", text("Precision at k"), True, LISTS, bounds=(0, 1)),
    Metric("recall_at_k", text("Recall at k"), True, LISTS, bounds=(0, 1)),
    Metric("ndcg_at_k", text("NDCG at k"), True, LISTS, bounds=(0, 1)),
    Metric("coverage", text("Share of items ever listed"), None, LISTS),
    Metric("episode_return", text("Return per episode"), True, EPISODES, bounds=(-inf, inf)),
    Metric("episode_steps", text("Steps per episode"), None, EPISODES, rests_on=None),
    Metric("defect_share", text("Share of defections"), None, EPISODES, rests_on=None),
)
