"""Clustering: which groups of similar rows a table holds."""

from igarape.core.kind import Kind
from igarape.core.text import text
from igarape.kinds.clustering.settings import ClusteringStudy

KIND = Kind(
    name="clustering",
    title=text("Clustering"),
    study=ClusteringStudy,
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
