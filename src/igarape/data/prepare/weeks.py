"""Numbered weeks. ISO weeks start on Monday and epidemiological ones on Sunday; in both, week 1 holds 4 January."""

import pandas as pd

from igarape.core.durations import WeekSystem
from igarape.data.prepare.spacing import year_starts


def week_of(moments: pd.Series, system: WeekSystem) -> tuple[pd.Series, pd.Series]:
    """Return the year that each moment's week belongs to, and the week's number in it."""
    middle = (_start(moments, system) + pd.Timedelta(days=3)).dt
    return middle.year, (middle.day_of_year - 1) // 7 + 1


def first_day(years: pd.Series, weeks: pd.Series, system: WeekSystem) -> pd.Series:
    """Return the day on which each week starts. It is missing for a week that its year does not have."""
    fourth = pd.Series(year_starts(years), years.index) + pd.Timedelta(days=3)
    days = _start(fourth, system) + pd.to_timedelta(7 * (weeks - 1), unit="D")
    return days.where(week_of(days, system)[0] == years)


def _start(moments: pd.Series, system: WeekSystem) -> pd.Series:
    return moments - pd.to_timedelta((moments.dt.day_of_week + (system != "iso")) % 7, unit="D")
