"""Forecasts from past origins, each made from nothing but what was known then."""

from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from igarape.core.text import Label
from igarape.kinds.forecast.bands import COARSE, adaptation
from igarape.kinds.forecast.blend import Blend
from igarape.kinds.forecast.coming import DECILES, coming_windows, forecast_columns, forecast_table
from igarape.kinds.forecast.history import History
from igarape.kinds.forecast.origins import origins_of
from igarape.kinds.forecast.panel import Panel
from igarape.kinds.forecast.predictor import Forecaster
from igarape.kinds.forecast.remarks import row_remarks
from igarape.kinds.forecast.scoring import naive_errors, pinball
from igarape.kinds.forecast.settings import ForecastStudy
from igarape.kinds.forecast.totals import has_total, total_of
from igarape.kinds.forecast.training import baselines_of, fitted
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
    widening: float
    """The factor for the bands that the windows' misses call for."""
    total: pd.DataFrame | None
    """The forecasts of the sum of the counted rows, by time and origin; `None` where the series have no total."""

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
    whole, made, totals = History(problem, panel), list[_Window](), []
    summable = study.total and has_total(whole)[0]
    for origin in origins:
        history = History(problem, panel.until(origin))
        if history.panel.length >= GROWTH * forecaster.panel.length:
            forecaster = fitted(study, history)[0]
        over = [each for each in made if each.end < history.panel.length]
        blends = [forecaster.blend, *forecaster.baselines]
        blends = [blend.widened(adaptation([each.telling[at] for each in over])) for at, blend in enumerate(blends)]
        made.append(last := _window(study, blends, history, panel))
        if summable and (counted := whole.seen[*last.cells]).any():
            together = blends[0].calibration.together
            totals.append(total_of(history, last.table[counted], last.cells[0, counted], study.interval, together)[0])
    own, *others = np.concatenate([each.scores for each in made], axis=-1)
    series, columns = np.concatenate([each.cells for each in made], axis=1)
    window = np.repeat(np.arange(len(made)), [len(each.table) for each in made])
    overlapping = ceil(problem.horizon / np.diff(origins).min(initial=problem.horizon))
    blocks = window // overlapping
    labels = [model.called_for(problem) for model in baselines_of(problem)]
    return Backtest(
        pd.concat([each.table for each in made], ignore_index=True),
        Scored(*own),
        [(label, Scored(*each)) for label, each in zip(labels, others, strict=True)],
        series,
        columns,
        blocks if blocks.max(initial=0) + 1 >= FEWEST_UNITS or len(panel.values) < FEWEST_UNITS else series,
        naive_errors(History(problem, panel.until(origins[0])).values, problem.season)[series],
        whole,
        len(origins),
        adaptation([each.telling[0] for each in made]),
        pd.concat(totals).sort_values([problem.layout.time, "origin"], ignore_index=True) if totals else None,
    )


@dataclass(frozen=True)
class _Window:
    """The forecasts from one origin whose outcome is known. `end` is the last column forecast."""

    table: pd.DataFrame
    scores: np.ndarray
    """Shaped (blends, fields of `Scored`, rows)."""
    cells: np.ndarray
    end: int
    telling: list[np.ndarray]
    """For each blend, which outcomes its 80% band held, where that says anything."""


def _window(study: ForecastStudy, blends: list[Blend], history: History, whole: Panel) -> _Window:
    windows = coming_windows(history)
    targets, series = windows.targets.ravel(), windows.series.repeat(windows.steps.shape[1])
    actual = np.where(targets < whole.length, whole.values[series, targets.clip(max=whole.length - 1)], np.nan)
    made, known = forecast_columns(blends, windows, study.interval, study.thresholds), np.isfinite(actual)
    table = forecast_table(windows, made[0]).assign(
        note=pd.array(row_remarks(windows, made[0]["prediction"], 0, study.language)[0].ravel(), "str"), actual=actual
    )
    scores = np.array([_scored(columns, actual) for columns in made])
    telling = [
        held[known & (each["q90"] - each["q10"] > COARSE * history.whole)]
        for each, held in zip(made, scores[:, 2], strict=True)
    ]
    return _Window(table[known], scores[..., known], np.array([series, targets])[:, known], int(targets.max()), telling)


def _scored(columns: dict[str, np.ndarray], actual: np.ndarray) -> list[np.ndarray]:
    deciles = np.transpose([columns[name] for name in DECILES])
    loss = pinball(actual, deciles, np.array(list(DECILES.values())))
    return [columns["prediction"], loss, (columns["q10"] <= actual) & (actual <= columns["q90"])]
