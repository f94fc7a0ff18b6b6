"""An anomaly study's figures and tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from igarape.core.chart import Bars, Chart, Histogram, Layer, Points, Rule
from igarape.core.contract import Table
from igarape.core.text import Label, joined, text
from igarape.kinds.anomaly.predictor import Anomalies
from igarape.ml.unsupervised.display import beside


@dataclass(frozen=True)
class FlaggedRows:
    model: Anomalies
    rows: pd.DataFrame
    x: np.ndarray
    scores: np.ndarray
    flagged: np.ndarray
    odd: np.ndarray | None
    """What the labels say, where there are any."""
    ranked: np.ndarray
    """The positions of the flagged rows, the oddest first."""
    reasons: list[list[str]]

    @classmethod
    def of(
        cls, model: Anomalies, rows: pd.DataFrame, x: np.ndarray, scores: np.ndarray, odd: np.ndarray | None
    ) -> Self:
        flagged = scores > model.threshold
        ranked = np.flatnonzero(flagged)[np.argsort(-scores[flagged], kind="stable")]
        return cls(model, rows, x, scores, flagged, odd, ranked, model.reasons(x[ranked]))

    def causes(self) -> pd.Series:
        """Return how many flagged rows each column helps to make odd, the commonest first."""
        return pd.Series([name for names in self.reasons for name in names], dtype="str").value_counts()


def charts(scored: FlaggedRows, time: str | None) -> list[Chart]:
    figures = [_distribution(scored), *_rows(scored, time)]
    if len(causes := scored.causes().head(12)) > 1:
        figures.append(
            Chart(
                "odd_columns",
                text("What makes the flagged rows odd"),
                text("A row counts for each of up to three columns in which it is far from what was expected."),
                [Bars(list(causes.index), causes.to_numpy())],
                text("Rows flagged"),
                leading=True,
            )
        )
    return figures


def _distribution(scored: FlaggedRows) -> Chart:
    scores, threshold = scored.scores, scored.model.threshold
    # One gross error would otherwise squeeze every other row into the first bar.
    reach = max(threshold, np.quantile(scores, 0.9))
    shown = np.minimum(scores, reach + 3 * (reach - scores.min()))
    layers: list[Layer] = [Histogram(shown)]
    if scored.odd is not None:
        layers = [
            Histogram(shown[~scored.odd], text("Labelled normal")),
            Histogram(shown[scored.odd], text("Labelled anomaly")),
        ]
    return Chart(
        "scores",
        text("How odd the rows are"),
        text("Rows to the right of the threshold are flagged. The most extreme ones are gathered in the last bar.")
        if (shown < scores).any()
        else text("Rows to the right of the threshold are flagged."),
        [*layers, Rule("x", threshold, text("Threshold"))],
        text("Anomaly score"),
        text("Rows"),
        log_y=len(scores) > 100,
    )


def _rows(scored: FlaggedRows, time: str | None) -> list[Chart]:
    """Plot the two quantities that most often make a row odd, or the first of them along time or the rows."""
    model, flagged = scored.model, scored.flagged
    quantities = pd.DataFrame(scored.x, columns=model.space.names, copy=False).loc[:, ~model.scorer.categorical]
    names = [name for name in dict.fromkeys([*scored.causes().index, *quantities]) if name in quantities]
    if not names:
        return []
    across: Label
    if time and scored.rows[time].dtype.kind in "Mif":
        across, x, up = time, pd.Index(scored.rows[time]), names[0]
    elif len(names) > 1:
        across, x, up = names[0], pd.Index(quantities[names[0]]), names[1]
    else:
        across, x, up = text("Row"), pd.RangeIndex(1, len(flagged) + 1), names[0]
    y = quantities[up].to_numpy()
    layers = [
        Points(x[~flagged], y[~flagged], text("Not flagged")),
        Points(x[flagged], y[flagged], text("Flagged"), emphasis=True),
    ]
    if not flagged.any():
        caption = text("Each point is a row. None was flagged.")
    elif any(name not in (across, up) for name in model.space.names):
        caption = text("A flagged row that seems ordinary here is odd in a column that is not shown.")
    else:
        caption = text("Each point is a row, and the crosses are the flagged ones.")
    return [Chart("anomalies", text("The flagged rows among the others"), caption, layers, across, up, leading=True)]


def tables(scored: FlaggedRows, identity: Sequence[str]) -> list[Table]:
    rows = scored.rows.take(scored.ranked)
    ours = {
        "rank": np.arange(1, len(rows) + 1),
        "anomaly_score": scored.scores[scored.ranked],
        "odd_columns": pd.array(["; ".join(names) for names in scored.reasons], dtype="str"),
    }
    every = pd.DataFrame({"anomaly_score": scored.scores, "flagged": scored.flagged}, scored.rows.index)
    return [
        Table(
            "anomalies",
            beside(pd.DataFrame(ours, rows.index), rows[list(dict.fromkeys([*identity, *rows.columns]))]),
            text("The flagged rows, oddest first") if len(rows) else None,
            text("A higher score is odder. Of a Gaussian, it is minus the logarithm of the density."),
            {"rank": text("Rank"), "anomaly_score": text("Anomaly score"), "odd_columns": text("Odd in")},
            {"; ".join(names): joined(*names, by="; ") for names in scored.reasons[: Table.shown]},
        ),
        Table("scores", beside(every, scored.rows)),
    ]
