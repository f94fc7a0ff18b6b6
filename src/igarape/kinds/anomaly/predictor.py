"""A fitted anomaly detector: each row's score, whether it is flagged, and the columns that make it odd."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from igarape.core.contract import Predictions
from igarape.core.findings import Finding, note
from igarape.core.text import text
from igarape.kinds.anomaly.detectors import Scorer
from igarape.ml.unsupervised.space import Space
from igarape.storage.codec import stored

MOST_REASONS = 3
WORTH_NAMING = 1 / 3
"""A column is named when its squared deviation is at least this share of the oddest column's."""


@stored("anomalies")
@dataclass
class Anomalies:
    space: Space
    scorer: Scorer
    threshold: float
    positive: list[str]
    """The labels that marked anomalies in training; none when there were no labels."""

    @property
    def inputs(self) -> dict[str, bool]:
        return self.space.inputs

    def matrix(self, rows: pd.DataFrame) -> np.ndarray:
        return with_blanks(self.space, rows, self.scorer.categorical)

    def predict(self, rows: pd.DataFrame, top: int | None = None) -> Predictions:
        x = self.matrix(rows)
        scores = self.scorer.score(x)
        flagged = scores > self.threshold
        reasons = np.full(len(rows), "", object)
        reasons[flagged] = ["; ".join(names) for names in self.reasons(x[flagged])]
        notes, findings = self._notes(rows, x)
        table = {
            "prediction": np.where(flagged, "anomaly", "normal"),
            "anomaly_score": scores,
            "odd_columns": reasons,
            "note": notes,
        }
        words = dict.fromkeys(["prediction", "odd_columns", "note"], "str")
        return Predictions(pd.DataFrame(table, rows.index).astype(words), findings)

    def reasons(self, x: np.ndarray) -> list[list[str]]:
        """Return the columns that make each row odd, the oddest first."""
        squares = self.scorer.oddness(x)
        oddest = np.argsort(-squares, axis=1, kind="stable")[:, :MOST_REASONS]
        ranked = np.take_along_axis(squares, oddest, axis=1)
        named = (ranked >= WORTH_NAMING * ranked[:, :1]) & (ranked > 0)
        return [[self.space.names[at] for at in row[kept]] for row, kept in zip(oddest, named, strict=True)]

    def _notes(self, rows: pd.DataFrame, x: np.ndarray) -> tuple[pd.Series, list[Finding]]:
        """The encoder would say that a blank was filled, so it is shown rows with none."""
        blanks = {self.space.origins[at]: np.isnan(x[:, at]) for at in np.flatnonzero(np.isnan(x).any(axis=0))}
        if not blanks:
            return self.space.encoder.notes(rows)
        filled = pd.DataFrame(self.space.matrix(rows), rows.index, self.space.names)
        shown = rows.assign(
            **{name: np.where(blank, filled[name], rows[name].fillna(0)) for name, blank in blanks.items()}
        )
        notes, findings = self.space.encoder.notes(shown)
        for name, blank in blanks.items():
            unjudged = text("{column} missing, not judged", column=name)
            notes[blank] = (notes[blank] + f"; {unjudged}").str.removeprefix("; ")
        return notes, [*findings, *self.blank_findings(x)]

    def blank_findings(self, x: np.ndarray) -> list[Finding]:
        if not (blank := np.isnan(x)).any():
            return []
        return [
            note(
                "judged-without",
                "Values of {columns} are missing in {n:row|rows}, judged on the other columns.",
                columns=[self.space.origins[at] for at in np.flatnonzero(blank.any(axis=0))],
                n=blank.any(axis=1).sum(),
            )
        ]


def with_blanks(space: Space, rows: pd.DataFrame, categorical: np.ndarray) -> np.ndarray:
    """Return the matrix with NaN for each blank quantity, unless the study says what to fill it with."""
    x = space.matrix(rows)
    for at in np.flatnonzero(~categorical):
        treatment = space.encoder.treatments[space.origins[at]]
        if treatment["encode"] == "number" and "fill" not in treatment:
            x[rows[space.origins[at]].isna().to_numpy(), at] = np.nan
    return x
