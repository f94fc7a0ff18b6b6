"""The origins of a backtest."""

from math import ceil, gcd

import numpy as np

from igarape.core.errors import DataError
from igarape.core.text import text
from igarape.kinds.forecast.panel import Panel
from igarape.kinds.forecast.periods import Periods
from igarape.kinds.forecast.settings import Backtest

FEWEST_PERIODS = 3
"""Before the first origin."""
TESTED = 0.2
MOST_WINDOWS, USUAL_ROWS, MOST_ROWS = 24, 200_000, 20_000_000


def origins_of(asked: Backtest, panel: Panel, periods: Periods, horizon: int) -> np.ndarray:
    """Return the numbers of the periods that the windows start after, the earliest first.

    Unless it is asked for, no window leaves less than half of the periods to learn from, and so one may be cut short.
    """
    length, rows = panel.length, len(panel.values) * horizon
    if length <= FEWEST_PERIODS:
        raise DataError(
            text(
                "The series cover {length} periods of {step}, and a forecast needs at least {fewest}. Give a longer "
                "history.",
                length=length,
                step=periods.step.in_words(),
                fewest=FEWEST_PERIODS + 1,
            )
        )
    step = periods.counted(asked.step, "backtest.step") if asked.step else None
    if asked.windows:
        windows, last = asked.windows, length - horizon
        step = step or int(np.clip((last - length // 2) // max(windows - 1, 1), 1, horizon))
    else:
        last = max(length - horizon, ceil(length / 2), FEWEST_PERIODS)
        typical = np.median(length - np.isfinite(panel.values).argmax(axis=1))
        room, most = max(round(TESTED * typical) - horizon, 0), int(np.clip(USUAL_ROWS // rows, 2, MOST_WINDOWS))
        step = step or _off_season(max(ceil(room / (most - 1)), ceil(horizon / 3)), periods)
        windows = min(room // step + 1, most)
    if (first := last - (windows - 1) * step) < FEWEST_PERIODS:
        raise DataError(
            text(
                "backtest: {windows} windows of {horizon} periods, {step} apart, need {needed} periods, and the "
                "series cover {length:,}. Ask for fewer windows or a shorter step, or leave them out.",
                windows=windows,
                horizon=horizon,
                step=step,
                needed=length - first + FEWEST_PERIODS,
                length=length,
            )
        )
    if windows * rows > MOST_ROWS:
        raise DataError(
            text(
                "backtest: {windows} windows would make {n} forecasts, and the limit is {most}. Ask for "
                "fewer windows, or a shorter horizon.",
                windows=windows,
                n=windows * rows,
                most=MOST_ROWS,
            )
        )
    return panel.start + first - 1 + step * np.arange(windows)


def _off_season(step: int, periods: Periods) -> int:
    """Lengthen a step until the windows start at every point of the short seasons in turn."""
    while any(gcd(step, length) > 1 for length in periods.cycles() if length < 60):
        step += 1
    return step
