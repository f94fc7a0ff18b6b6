"""What the predictors of both kinds hold and do."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from igarape.features.encoder import Encoder
from igarape.kinds.contract import Predictions
from igarape.supervised.baselines import Naive
from igarape.supervised.pipeline import Blend
from igarape.supervised.target import Target


@dataclass
class SupervisedPredictor:
    """`encoder` writes the notes; each member of the blend encodes for itself."""

    target: Target
    encoder: Encoder
    blend: Blend
    baselines: list[Naive]

    @property
    def inputs(self) -> dict[str, bool]:
        return dict.fromkeys(self.encoder.columns, True)

    def predict(self, rows: pd.DataFrame, top: int | None = None) -> Predictions:
        notes, findings = self.encoder.notes(rows)
        columns = self.columns(self.blend.estimate(rows))
        return Predictions(pd.DataFrame({**columns, "note": notes.array}, index=rows.index, copy=False), findings)

    def columns(self, estimate: np.ndarray) -> dict[str, Any]:
        """Return `prediction` and the kind's other columns."""
        raise NotImplementedError
