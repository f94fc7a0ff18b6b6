"""Forecasts from past origins, each made from nothing but what was known then."""

from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from igarape.core.text import Label
from igarape.kinds.forecast.coming import DECILES, coming_windows, forecast_columns, forecast_table
from igarape.kinds.forecast.history import History
from igarape.kinds.forecast.origins import origins_of
from igarape.kinds.forecast.predictor import Forecaster
from igarape.kinds.forecast.remarks import row_remarks
from igarape.kinds.forecast.scoring import naive_errors, pinball
from igarape.kinds.forecast.settings import ForecastStudy
from igarape.kinds.forecast.training import fitted
from igarape.ml.intervals import FEWEST_UNITS
from igarape.ml.outcomes import Numbers, Outcomes

GROWTH = 1.125
"""The models are fitted again whenever the history has grown by this factor, as refreshes would have them."""


@dataclass(frozen=True)
class Scored:
    """For each row of a backtest: the median, the quantile loss, and whether the 80% band held the outcome."""

    prediction: np.ndarray
    loss: np.ndarray
    held: np.ndarray


@dataclass(frozen=True)
class Backtest:
    """`table` has the forecasts with their outcomes. The arrays have a value for each of its rows."""

    table: pd.DataFrame
    own: Scored
    baselines: list[tuple[Label, Scored]]
    series: np.ndarray
    columns: np.ndarray
    """Where each row stands in the panel of `history`."""
    blocks: np.ndarray
    """Equal for the rows whose errors go together."""
    scale: np.ndarray
    """The naive error of the row's series before the first origin; NaN if it has none."""
    history: History
    windows: int

    @property
    def counted(self) -> np.ndarray:
        """Which rows are scored: all but the impossible readings."""
        return self.history.seen[self.series, self.columns]

    def outcomes(self, scored: Scored) -> list[Outcomes]:
        actual, rows = self.table["actual"].to_numpy(), self.counted
        plain = Numbers(
            actual[rows], scored.prediction[rows], given={"coverage": scored.held[rows]}, blocks=self.blocks[rows]
        )
        rows = rows & np.isfinite(self.scale)
        errors = {"sql": scored.loss, "mase": np.abs(scored.prediction - actual)}
        scaled = Outcomes(
            given={name: (each / self.scale)[rows] for name, each in errors.items()}, blocks=self.blocks[rows]
        )
        return [plain, scaled] if rows.any() else [plain]


def run_backtest(study: ForecastStudy, forecaster: Forecaster, rows: pd.DataFrame) -> Backtest:
    """`forecaster` was fitted on the periods up to the first origin, and `rows` are all that have an outcome."""
    problem, fitted_until = forecaster.problem, forecaster.panel.origin
    panel = problem.layout.panel(rows)
    origins = origins_of(study.backtest, panel, problem.layout.periods, problem.horizon)
    origins = origins[origins >= fitted_until] if origins[-1] >= fitted_until else np.array([fitted_until])
    tables, scores, cells = [], [], []
    for number, origin in enumerate(origins):
        history = History(problem, panel.until(origin))
        if history.panel.length >= GROWTH * forecaster.panel.length:
            forecaster = fitted(study, history)[0]
        windows = coming_windows(history)
        targets, series = windows.targets.ravel(), windows.series.repeat(problem.horizon)
        actual = np.where(targets < panel.length, panel.values[series, targets.clip(max=panel.length - 1)], np.nan)
        made = forecast_columns([forecaster.blend, *forecaster.baselines], windows, study.interval, study.thresholds)
        notes, known = pd.array(row_remarks(windows, 0)[0].ravel(), "str"), np.isfinite(actual)
        tables.append(forecast_table(windows, made[0]).assign(note=notes, actual=actual)[known])
        scores.append(np.array([_scored(columns, actual) for columns in made])[..., known])
        cells.append(np.array([series, targets, np.full(len(series), number)])[:, known])
    (own, *others), (series, columns, window) = np.concatenate(scores, axis=-1), np.concatenate(cells, axis=1)
    overlapping = ceil(problem.horizon / np.diff(origins).min(initial=problem.horizon))
    blocks = window // overlapping
    labels = [vars(type(blend.members[0].model))["label"] for blend in forecaster.baselines]
    return Backtest(
        pd.concat(tables, ignore_index=True),
        Scored(*own),
        [(label, Scored(*each)) for label, each in zip(labels, others, strict=True)],
        series,
        columns,
        blocks if blocks.max(initial=0) + 1 >= FEWEST_UNITS or len(panel.values) < FEWEST_UNITS else series,
        naive_errors(History(problem, panel.until(origins[0])).values, problem.season)[series],
        History(problem, panel),
        len(origins),
    )


def _scored(columns: dict[str, np.ndarray], actual: np.ndarray) -> list[np.ndarray]:
    deciles = np.transpose([columns[name] for name in DECILES])
    loss = pinball(actual, deciles, np.array(list(DECILES.values())))
    return [columns["prediction"], loss, (columns["q10"] <= actual) & (actual <= columns["q90"])]
