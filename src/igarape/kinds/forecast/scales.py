"""The scale on which each series is modelled: linear, logarithmic or in between."""

from dataclasses import dataclass
from typing import Self

import numpy as np

BENDS = np.array([1e-9, 0.5, 1.5, 4.0])
"""The scales that are tried, from linear to nearly logarithmic, as `bend` times the series' mean."""


@dataclass(frozen=True)
class Scale:
    """Takes y to log(1 + bend y) / bend. `bend` has a value for each row of the arrays that it is applied to."""

    bend: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, whole: bool) -> Self:
        """Choose the scale on which the changes of each series, shaped (series, periods), are most alike in size.

        This is Box and Cox's likelihood, for changes that follow Laplace's distribution.
        """
        pairs = np.isfinite(values[:, 1:]) & np.isfinite(values[:, :-1])
        count, sizes = pairs.sum(axis=1).clip(1), np.nan_to_num(np.abs(values))
        mean = sizes.sum(axis=1) / np.isfinite(values).sum(axis=1).clip(1)
        mean = np.where(mean > 0, mean, 1)
        # Counts cannot tell apart what lies under one.
        bends = np.minimum(BENDS[:, None] / mean, 1 if whole else np.inf)
        costs = []
        for bend in bends:
            logs = np.log1p(bend[:, None] * sizes)
            spread = (np.abs(np.diff(logs, axis=1)) * pairs).sum(axis=1) / count / bend
            costs.append(np.log(spread + 1e-12 * mean) + (logs[:, 1:] * pairs).sum(axis=1) / count)
        chances = np.exp(-np.minimum(count, 100) * (costs - np.min(costs, axis=0)))
        chosen = np.expm1((chances * np.log1p(bends * mean)).sum(axis=0) / chances.sum(axis=0)) / mean
        return cls(np.where((values < 0).any(axis=1), bends[0], chosen))

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.bend[rows])

    def forward(self, values: np.ndarray) -> np.ndarray:
        bend = self._beside(values)
        return np.log1p((bend * values).clip(-0.5)) / bend

    def back(self, scaled: np.ndarray) -> np.ndarray:
        bend = self._beside(scaled)
        return np.expm1((bend * scaled).clip(max=50)) / bend

    def _beside(self, values: np.ndarray) -> np.ndarray:
        return self.bend.reshape(-1, *[1] * (values.ndim - 1))
