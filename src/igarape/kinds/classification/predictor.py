"""A stored classification model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from igarape.ml.supervised.predictor import SupervisedPredictor
from igarape.storage.codec import stored


@stored("classifier")
@dataclass
class Classifier(SupervisedPredictor):
    def columns(self, estimate: np.ndarray, rows: pd.DataFrame) -> dict[str, Any]:
        probabilities = {f"probability_{name}": estimate[:, code] for code, name in enumerate(self.target.names)}
        return {"prediction": pd.Series(self.target.labels).array.take(self.target.decide(estimate)), **probabilities}
