"""The forecast from a history's last period, as a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from igarape.data.prepare.spacing import DATE, DAY, Spacing
from igarape.kinds.forecast.blend import Blend
from igarape.kinds.forecast.history import History
from igarape.kinds.forecast.holiday_dates import holiday_names
from igarape.kinds.forecast.windows import Windows

DECILES = {f"q{share}": share / 100 for share in range(10, 100, 10)}


def coming_windows(history: History) -> Windows:
    """Return a window for each series that has not stopped, over the horizon."""
    targets = np.tile(_coming_columns(history), (len(history.active), 1))
    return Windows.before(history, history.active, history.panel.length - 1, targets)


def _coming_columns(history: History) -> np.ndarray:
    """Business days skip the holidays on which the series has had no value."""
    problem, panel, periods = history.problem, history.panel, history.problem.layout.periods
    columns = np.arange(panel.length, history.reach)
    if periods.slots and periods.step.minutes == DAY:
        days = periods.moments(panel.start + np.arange(history.reach)).astype(DATE)
        worked, ahead = np.isfinite(panel.values).any(axis=0), pd.DatetimeIndex(days[columns])
        past = days[: panel.length]
        closed = ahead.strftime("%m-%d").isin(Spacing.of(past[worked], np.zeros(worked.sum())).yearly_holidays)
        if problem.holidays:
            names = holiday_names(problem.holidays, days)
            kept_open = pd.Series(worked).groupby(names.reindex(past).to_numpy()).mean()
            closed |= names.reindex(ahead).map(kept_open).to_numpy() < 0.5
        columns = columns[~closed]
    return columns[: problem.horizon]


def above(threshold: float) -> str:
    """Name the column of the chance of passing a threshold."""
    return f"probability_above_{threshold:.15g}"


def forecast_columns(
    blends: Sequence[Blend], windows: Windows, interval: float, thresholds: Sequence[float]
) -> list[dict[str, np.ndarray]]:
    """Return each blend's columns, with a value for every step of every window.

    Only the first gets the interval and the chances.
    """
    levels = {"prediction": 0.5, "lower": 0.5 - interval / 2, "upper": 0.5 + interval / 2, **DECILES}
    parts: list[list[dict[str, np.ndarray]]] = [[] for _ in blends]
    for block in windows.in_blocks():
        for blend, made in zip(blends, parts, strict=True):
            distribution = blend.distribution(block)
            wanted = levels if made is parts[0] else {"prediction": 0.5, **DECILES}
            made.append({name: distribution.quantile(level) for name, level in wanted.items()})
            for threshold in thresholds if made is parts[0] else ():
                made[-1][above(threshold)], made[-1][f"{above(threshold)}_by_then"] = distribution.chances(threshold)
    return [{name: np.concatenate([part[name] for part in made]).ravel() for name in made[0]} for made in parts]


def forecast_table(windows: Windows, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """Put each row's series, time, origin and horizon before the forecast's columns."""
    panel, layout, count = windows.history.panel, windows.history.problem.layout, windows.steps.shape[1]
    ours = {
        "origin": layout.periods.written(np.full(windows.steps.size, panel.origin)),
        "horizon": np.tile(np.arange(1, count + 1), len(windows)),
    }
    times = {layout.time: layout.periods.written(panel.start + windows.targets.ravel())}
    return panel.labels(windows.series.repeat(count)).assign(**times, **ours, **columns)
