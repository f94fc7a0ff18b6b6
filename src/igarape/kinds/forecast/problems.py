"""Working out what a study's table asks of the models: its periods, its horizon and its seasons."""

from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.kinds.forecast.history import History, Problem
from igarape.kinds.forecast.panel import Layout
from igarape.kinds.forecast.seasons import FEWEST_CYCLES, LONGEST_MEMORY, begun, seasonal_shares
from igarape.kinds.forecast.settings import MOST_PERIODS_AHEAD, ForecastStudy

EXPLAINED, OF_THE_SERIES = 0.1, 0.1
"""A season is one that explains this share of the variation within it, beyond chance, in this share of the series."""


def horizon_of(study: ForecastStudy, layout: Layout) -> int:
    if (horizon := layout.periods.counted(study.horizon, "horizon")) > MOST_PERIODS_AHEAD:
        raise StudyError(
            text(
                "horizon: {horizon} is {n} periods of {step}, and the limit is {most}. "
                "Shorten it, or make longer periods with a `resample` step.",
                horizon=str(study.horizon),
                n=horizon,
                step=layout.periods.step.in_words(),
                most=MOST_PERIODS_AHEAD,
            )
        )
    return horizon


def history_of(study: ForecastStudy, rows: pd.DataFrame) -> History:
    layout = Layout.of(rows, study.time, study.groups, study.target, study.known, study.past)
    problem = Problem(layout, horizon_of(study, layout), (), study.holidays, study.checked_range)
    panel = layout.panel(rows)
    seasons = _seasons(History(replace(problem, holidays=None), panel)) if study.seasons is None else study.seasons
    return History(replace(problem, seasons=tuple(sorted(set(seasons)))), panel)


def _seasons(history: History) -> list[int]:
    """Return the calendar's cycles that the series show."""
    lengths = [each for each in history.problem.layout.periods.cycles() if history.panel.length > FEWEST_CYCLES * each]
    series = sample(history.active, 500)
    recent = slice(-LONGEST_MEMORY * max(lengths, default=1), None)
    solid = begun(values := history.adjusted[series, recent], history.solid[series, recent])
    found = []
    for length, shares in seasonal_shares(values, solid, lengths).items():
        cycles = (solid.sum(axis=1) / length).clip(1, LONGEST_MEMORY)
        if np.mean(shares > EXPLAINED + 1 / cycles) >= OF_THE_SERIES:
            found.append(length)
    return found
