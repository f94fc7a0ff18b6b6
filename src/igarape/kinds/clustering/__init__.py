"""Clustering: which groups of similar rows a table holds."""

from igarape.kinds import Kind, Metric
from igarape.kinds.clustering.settings import ClusteringStudy
from igarape.text import text

KIND = Kind(
    name="clustering",
    title=text("Clustering"),
    study=ClusteringStudy,
    metrics={
        "k": Metric(text("Clusters"), None),
        "silhouette": Metric(text("Silhouette"), True),
        "inertia": Metric(text("Inertia"), False),
        "distortion": Metric(text("Distortion"), False),
        "stability": Metric(text("Stability"), True),
    },
    judged_by=text(
        "Clusters have no right answer to be scored against, so two models are not ranked. The newer one takes over "
        "and keeps the cluster numbers, unless the groups have dissolved."
    ),
    limits=(
        text("K-means divides any table, even one with no groups in it, and it favours round clusters of like size."),
        text("The clusters depend on which columns are used and on how they are scaled."),
    ),
    assigns_status=True,
)
