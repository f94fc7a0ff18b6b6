"""A fitted PCA: a row's coordinates along the components, and what they fail to rebuild of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from igarape.core.contract import Predictions
from igarape.ml.unsupervised.space import Space
from igarape.storage.codec import stored


@stored("components")
@dataclass
class Components:
    space: Space
    mean: np.ndarray
    axes: np.ndarray
    """A row of unit length for each component that is kept."""
    eigenvalues: np.ndarray
    """The variance along every component, kept or not."""

    @property
    def inputs(self) -> dict[str, bool]:
        return self.space.inputs

    @property
    def names(self) -> list[str]:
        return [f"component_{number}" for number in range(1, len(self.axes) + 1)]

    @property
    def shares(self) -> np.ndarray:
        return self.eigenvalues / self.eigenvalues.sum()

    def project(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows' coordinates, and each row's mean squared error when it is rebuilt from them."""
        rest = x - self.mean
        coordinates = rest @ self.axes.T
        if len(self.axes) == len(self.mean):
            return coordinates, np.zeros(len(x))
        rest -= coordinates @ self.axes
        return coordinates, np.einsum("ij,ij->i", rest, rest) / x.shape[1]

    def predict(self, rows: pd.DataFrame, top: int | None = None) -> Predictions:
        coordinates, errors = self.project(self.space.matrix(rows))
        notes, findings = self.space.encoder.notes(rows)
        table = pd.DataFrame(coordinates, rows.index, self.names, copy=False)
        table.insert(0, "prediction", coordinates[:, 0])
        return Predictions(table.assign(reconstruction_error=errors, note=notes), findings)
