"""A stored regression model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from igarape.supervised.predictor import SupervisedPredictor


@dataclass
class Regressor(SupervisedPredictor):
    margin: float | None
    """Half the width of the prediction interval; `None` when training had too few rows to tell."""

    def columns(self, estimate: np.ndarray) -> dict[str, Any]:
        margin = np.nan if self.margin is None else self.margin
        return {"prediction": estimate, "lower": estimate - margin, "upper": estimate + margin}
