"""Fitted models whose quantiles are averaged."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from igarape.kinds.forecast.bands import Calibration, Distribution, Spreads
from igarape.kinds.forecast.models import ForecastModel
from igarape.kinds.forecast.windows import Windows
from igarape.ml.registry import REGISTRY
from igarape.storage.codec import stored

FURTHEST = 20
"""No model's quantile may be more than so many times its series' record."""


@stored("forecast-member")
@dataclass(frozen=True)
class Member:
    name: str
    params: dict[str, Any]
    learnt: Any = None

    @property
    def model(self) -> ForecastModel:
        model: Any = REGISTRY["forecast"][self.name](**self.params)
        return model

    def forecast(self, block: Windows) -> np.ndarray:
        """Return the 10%, 50% and 90% quantiles, in the target's units, shaped (windows, steps, 3)."""
        record = FURTHEST * (np.abs(block.raw).max(axis=1) + block.history.whole + block.grain)[:, None, None]
        return np.sort(self.model.forecast(self.learnt, block)).clip(-record, record)


@stored("forecast-blend")
@dataclass(frozen=True)
class Blend:
    members: list[Member]
    weights: list[float]
    calibration: Calibration

    @property
    def name(self) -> str:
        return self.members[0].name if len(self.members) == 1 else "blend"

    def widened(self, factor: float) -> Self:
        return replace(self, calibration=replace(self.calibration, widening=self.calibration.widening * factor))

    def distribution(self, block: Windows) -> Distribution:
        mixed = np.tensordot(self.weights, [member.forecast(block) for member in self.members], 1)
        return Distribution(block, Spreads.of(mixed, block), self.calibration)
