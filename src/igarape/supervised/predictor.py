"""What the predictors of both kinds hold and do."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from igarape.features.encoder import Encoder
from igarape.findings import Finding, warning
from igarape.kinds.contract import Predictions, with_note
from igarape.supervised.baselines import Naive
from igarape.supervised.pipeline import Blend
from igarape.supervised.target import Target
from igarape.supervised.training_rows import TrainingRows


@dataclass
class SupervisedPredictor:
    """`encoder` writes the notes; each member of the blend encodes for itself."""

    target: Target
    encoder: Encoder
    blend: Blend
    baselines: list[Naive]
    trained_on: TrainingRows | None = None

    @property
    def inputs(self) -> dict[str, bool]:
        return dict.fromkeys(self.encoder.columns, True)

    def predict(self, rows: pd.DataFrame, top: int | None = None) -> Predictions:
        notes, findings = self.encoder.notes(rows)
        estimate = self.blend.estimate(rows)
        table = pd.DataFrame({**self.columns(estimate, rows), "note": notes.array}, index=rows.index, copy=False)
        for remarks, finding in self.doubts(estimate, rows):
            table, findings = with_note(table, remarks), [finding, *findings]
        return Predictions(table, findings)

    def columns(self, estimate: np.ndarray, rows: pd.DataFrame) -> dict[str, Any]:
        """Return `prediction` and the kind's other columns."""
        raise NotImplementedError

    def doubts(self, estimate: np.ndarray, rows: pd.DataFrame) -> list[tuple[np.ndarray, Finding]]:
        """Return what else bears on these predictions: each a note or "" per row, with the finding that sums it up."""
        if self.trained_on is None or not (seen := self.trained_on.among(rows)).any():
            return []
        finding = warning(
            "trained-on",
            "The model was trained on {n:row|rows} of these, so their errors are no backtest: expect larger ones on "
            "new rows. The report has the scores on rows that it had not seen.",
            n=seen.sum(),
        )
        return [(np.array(["", "the model was trained on this row"], object)[seen.astype(int)], finding)]
