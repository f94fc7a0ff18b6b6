"""The ways of finding clusters' centres. Each is a `CentresModel` with a `name`."""

from typing import TYPE_CHECKING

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

    def fit(self, x: "np.ndarray", k: int, restarts: int, seed: int) -> "np.ndarray":
        from igarape.kinds.clustering.kmeans import fit_centres

        return fit_centres(x, k, restarts, seed)
