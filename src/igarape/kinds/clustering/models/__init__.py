"""The ways of finding clusters' centres. Each is a `CentresModel` with a `name`."""

from typing import TYPE_CHECKING

from igarape.core.text import text
from igarape.ml.registry import Model

if TYPE_CHECKING:
    import numpy as np


class CentresModel(Model):
    def fit(self, x: "np.ndarray", k: int, restarts: int, seed: int) -> "np.ndarray":
        """Return at most `k` centres, shaped (clusters, columns). A row belongs to the nearest."""
        raise NotImplementedError


class KMeans(CentresModel):
    """K-means, the best of several starts."""

    name = "kmeans"
    aliases = ("k_means",)
    called = text("k-means")
    works = text("The model, k-means, places one centre for each cluster and gives every row to the nearest.")

    def fit(self, x: "np.ndarray", k: int, restarts: int, seed: int) -> "np.ndarray":
        from igarape.kinds.clustering.kmeans import fit_centres

        return fit_centres(x, k, restarts, seed)
