"""A fitted clustering: a row belongs to the nearest centre."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from igarape.core.arrays import blocks
from igarape.core.contract import Predictions
from igarape.ml.unsupervised.space import Space
from igarape.storage.codec import stored


@stored("clusters")
@dataclass
class Clusters:
    space: Space
    centres: np.ndarray
    numbers: np.ndarray
    """What each centre's cluster is called, in rising order."""
    highest_number: int
    """The highest that any version has used. A number is not given to a second group after its own has gone."""

    @property
    def inputs(self) -> dict[str, bool]:
        return self.space.inputs

    def predict(self, rows: pd.DataFrame, top: int | None = None) -> Predictions:
        members, distances = nearest_centre(self.space.matrix(rows), self.centres)
        notes, findings = self.space.encoder.notes(rows)
        table = pd.DataFrame({"prediction": self.numbers[members], "distance": distances, "note": notes}, rows.index)
        return Predictions(table, findings)


def nearest_centre(x: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the position of each row's nearest centre, and the distance to it."""
    # Measured from among the centres, so that large unscaled values keep their precision.
    origin = centres.mean(axis=0)
    centres = centres - origin
    members, distances = np.empty(len(x), dtype=np.intp), np.empty(len(x))
    for part in blocks(len(x), max(centres.shape)):
        rows = x[part] - origin
        members[part] = np.argmin((centres**2).sum(axis=1) - 2 * rows @ centres.T, axis=1)
        distances[part] = np.linalg.norm(rows - centres[members[part]], axis=1)
    return members, distances
