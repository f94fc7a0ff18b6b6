"""The fan chart of a forecast, and past forecasts beside their outcomes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from igarape.core.chart import Chart, Line, Rule
from igarape.core.text import Text, text
from igarape.kinds.forecast.history import History
from igarape.kinds.forecast.periods import moments_of
from igarape.kinds.forecast.wording import exact, series_name

MOST_WINDOWS_SHOWN = 8


def summed(history: History) -> np.ndarray:
    """Return the sum of the series that go on, by period; NaN where none has a value."""
    begun = history.latest[history.active] >= 0
    return np.where(history.seen.any(axis=0), (history.filled[history.active] * begun).sum(axis=0), np.nan)


def fan(
    name: str,
    title: Text,
    history: History,
    values: np.ndarray,
    rows: pd.DataFrame,
    interval: float,
    marks: Sequence[float] = (),
) -> Chart:
    """`values` are one series' by period, and `rows` its forecast."""
    problem, layout = history.problem, history.problem.layout
    shown = min(max(3 * problem.horizon, min(2 * problem.season, 13 * problem.horizon, 120), 20), len(values))
    times = _along_x(history, layout.periods.written(history.panel.origin + np.arange(1 - shown, 1)))
    return Chart(
        name,
        title,
        text(
            "The line goes on as the median forecast. {share:.0%} of outcomes should fall in the pale band, and 40% in "
            "the darker one.",
            share=interval,
        ),
        [
            Line(times, values[-shown:], text("Observed")),
            Line(
                _along_x(history, rows[layout.time]),
                rows["prediction"],
                text("Forecast"),
                band=(rows["lower"], rows["upper"]),
                inner_band=(rows["q30"], rows["q70"]),
            ),
            *(Rule("y", mark, text("Threshold: {value}", value=exact(mark, layout.target))) for mark in marks),
        ],
        y_label=layout.target,
    )


def past_forecasts(history: History, rows: pd.DataFrame, series: np.ndarray, total: pd.DataFrame | None) -> Chart:
    """Show the latest windows that do not overlap, of the total or else of the largest series."""
    layout, title = history.problem.layout, text("Past forecasts and what happened")
    if total is not None:
        rows, values, title = total, summed(history), text("Past forecasts of the total, and what happened")
    else:
        largest = rows["actual"].abs().groupby(series).mean().idxmax()
        rows, values = rows[series == largest], history.values[largest]
        if layout.groups:
            title = text("Past forecasts and what happened: {name}", name=series_name(history.panel, largest))
    windows: list[pd.DataFrame] = []
    for _, window in reversed(list(rows.groupby("origin"))):
        if len(windows) < MOST_WINDOWS_SHOWN and (
            not windows or window[layout.time].max() < windows[0][layout.time].min()
        ):
            windows.insert(0, window.sort_values(layout.time))
    first = (
        layout.periods.numbers(moments_of(windows[0]["origin"].iloc[:1], layout.periods.form))[0] - history.panel.start
    )
    columns = np.arange(max(first - history.problem.horizon, 0), len(values))
    # A blank row parts each window from the next.
    parted = pd.concat([pd.concat([window, window[[layout.time]].tail(1)]) for window in windows])
    return Chart(
        "backtest",
        title,
        text("Each stretch was forecast from the data before it. Most outcomes should lie within its band."),
        [
            Line(
                _along_x(history, layout.periods.written(history.panel.start + columns)),
                values[columns],
                text("Observed"),
            ),
            Line(
                _along_x(history, parted[layout.time]),
                parted["prediction"],
                text("Forecast"),
                markers=history.problem.horizon < 4,
                band=(parted["lower"], parted["upper"]),
            ),
        ],
        y_label=layout.target,
        leading=True,
    )


def _along_x(history: History, times: np.ndarray | pd.Series) -> np.ndarray:
    form = history.problem.layout.periods.form
    return np.asarray(times) if form == "years" else moments_of(pd.Series(times), form)
