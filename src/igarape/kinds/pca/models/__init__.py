"""The ways of finding components. Each is a `ComponentsModel` with a `name`."""

from typing import TYPE_CHECKING

from igarape.core.text import text
from igarape.ml.registry import Model

if TYPE_CHECKING:
    import numpy as np


class ComponentsModel(Model):
    def fit(self, centred: "np.ndarray", seed: int) -> "tuple[np.ndarray, np.ndarray]":
        """Return orthonormal axes, shaped (components, columns), and the variance along each, the largest first."""
        raise NotImplementedError


class Pca(ComponentsModel):
    """The eigenvectors of the covariance matrix."""

    name = "pca"
    called = text("principal components")
    works = text(
        "The model replaces the columns with components: weighted sums of them, each of which keeps as much "
        "of the remaining variation as it can."
    )

    def fit(self, centred: "np.ndarray", seed: int) -> "tuple[np.ndarray, np.ndarray]":
        from sklearn.decomposition import PCA

        fitted = PCA(svd_solver="covariance_eigh" if len(centred) > 10 * centred.shape[1] else "full", copy=False).fit(
            centred
        )
        return fitted.components_, fitted.explained_variance_
