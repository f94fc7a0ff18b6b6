"""Rows as points: a dense matrix whose columns keep their names and their way back to the data's units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from igarape.ml.preprocessing.encoder import Encoder
from igarape.storage.codec import stored


@stored("space")
@dataclass
class Space:
    encoder: Encoder
    names: list[str]
    origins: list[str]
    offset: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        return cls(encoder, encoder.get_feature_names_out().tolist(), encoder.origins(), *encoder.units())

    @property
    def inputs(self) -> dict[str, bool]:
        return dict.fromkeys(self.encoder.columns, True)

    def matrix(self, rows: pd.DataFrame) -> np.ndarray:
        encoded = self.encoder.transform(rows)
        return encoded.toarray() if isinstance(encoded, sparse.csr_matrix) else encoded

    def in_units(self, x: np.ndarray) -> np.ndarray:
        return x * self.scale + self.offset

    def shared_with(self, other: "Space") -> tuple[np.ndarray, np.ndarray]:
        """Return the positions, here and there, of the columns that both have."""
        _, ours, theirs = np.intersect1d(self.names, other.names, return_indices=True)
        return ours, theirs


def shuffled(x: np.ndarray, origins: Sequence[str], random: np.random.Generator) -> np.ndarray:
    """Return the same columns, unrelated. A category's one-hot columns move together, and so stay exclusive."""
    distinct, sources = np.unique(origins, return_inverse=True)
    orders = random.permuted(np.tile(np.arange(len(x))[:, None], len(distinct)), axis=0)
    return np.take_along_axis(x, orders[:, sources], axis=0)
