"""The scale on which each series is modelled: linear, logarithmic or in between."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from igarape.kinds.forecast.gaps import deviation_of, mean_of
from igarape.kinds.forecast.seasons import are_shocks
from igarape.kinds.forecast.smoothing import slopes

BENDS = np.array([1e-9, 0.5, 1.5, 4.0])
"""The scales that are tried, from linear to nearly logarithmic, as `bend` times the series' mean."""
LOGARITHMIC, DECISIVE = 100.0, 15
"""A series that compounds gets this bend if that, with a drift, adds so much to the log likelihood."""
STEADY = 0.9
"""It compounds if it has no zero, and its logarithm has this correlation with time. Fires and epidemics also look
logarithmic, but there the noise of their quiet months would multiply their peaks."""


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
        sizes = np.nan_to_num(np.abs(values))
        mean = sizes.sum(axis=1) / np.isfinite(values).sum(axis=1).clip(1)
        mean = np.where(mean > 0, mean, 1)
        # Counts cannot tell apart what lies under one.
        *bends, logarithmic = np.minimum(np.append(BENDS, LOGARITHMIC)[:, None] / mean, 1 if whole else np.inf)
        for bend in (bends[0], bends[-1]):  # One great step would outvote all the other changes.
            pairs &= ~are_shocks(np.diff(np.log1p(bend[:, None] * np.abs(values)), axis=1, prepend=np.nan))[:, 1:]

        def cost(bend: np.ndarray, *, drifting: bool = False) -> np.ndarray:
            logs = np.log1p(bend[:, None] * sizes)
            changes = np.diff(logs, axis=1)
            spread = mean_of(np.abs(changes - mean_of(changes, pairs) if drifting else changes), pairs)[:, 0] / bend
            each = np.log(spread + 1e-12 * mean) + mean_of(logs[:, 1:], pairs)[:, 0]
            return np.minimum(pairs.sum(axis=1), 100).clip(1) * each

        costs = np.array([cost(bend) for bend in bends])
        chances = np.exp(costs.min(axis=0) - costs)
        chosen = np.expm1((chances * np.log1p(bends * mean)).sum(axis=0) / chances.sum(axis=0)) / mean
        decisive = cost(chosen, drifting=True) - cost(logarithmic, drifting=True) > DECISIVE
        chosen = np.where(decisive & _compounds(values), logarithmic, chosen)
        return cls(np.where((values < 0).any(axis=1), bends[0], chosen))

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.bend[rows])

    def forward(self, values: np.ndarray, knee: np.ndarray | None = None) -> np.ndarray:
        """Above a `knee`, given in the values' units, it goes straight on."""
        bend = self._beside(values)
        if knee is not None:
            return self.forward(np.minimum(values, knee)) + (values - knee).clip(0) / (1 + bend * knee)
        return np.log1p((bend * values).clip(-0.5)) / bend

    def back(self, scaled: np.ndarray, knee: np.ndarray | None = None) -> np.ndarray:
        bend = self._beside(scaled)
        if knee is not None:
            top = self.forward(knee)
            return self.back(np.minimum(scaled, top)) + (scaled - top).clip(0) * (1 + bend * knee)
        return np.expm1((bend * scaled).clip(max=50)) / bend

    def _beside(self, values: np.ndarray) -> np.ndarray:
        return self.bend.reshape(-1, *[1] * (values.ndim - 1))


def _compounds(values: np.ndarray) -> np.ndarray:
    positive = values > 0
    logs, time = np.log(np.where(positive, values, 1)), np.arange(values.shape[1]) * positive
    trend = np.abs(slopes(logs, positive)) * deviation_of(time, positive)
    return (trend > STEADY * deviation_of(logs, positive))[:, 0] & ~(values == 0).any(axis=1)
