"""A place's holidays, as columns for a regression."""

import numpy as np
import pandas as pd

from igarape.data.prepare.spacing import DATE, DAY, MINUTE
from igarape.kinds.forecast.holiday_lists import holidays_of
from igarape.kinds.forecast.periods import Periods


def holiday_names(place: str, days: np.ndarray) -> pd.Series:
    """Return by date the name of each holiday in the years of these days, and in the years beside them."""
    first, last = pd.DatetimeIndex([days.min(), days.max()]).year
    found = holidays_of(place, range(first - 1, last + 2))
    return pd.Series(list(found.values()), np.array(list(found), DATE), "str").sort_index()


def holiday_columns(place: str, periods: Periods, numbers: np.ndarray) -> np.ndarray:
    """Return numbers, shaped (periods, columns), that say how each period is touched by holidays.

    For days and hours, the first column is 1 on any holiday. A holiday changes a weekend little, and takes a Monday
    or a Friday with it when that stands between it and the weekend.
    """
    moments = periods.moments(numbers) - max(periods.stamp, 0) * MINUTE
    days = moments.astype("datetime64[M]" if periods.step.months else DATE).astype(DATE)
    names = holiday_names(place, days)
    dates = names.index.to_numpy(DATE)
    # A day may bear two names.
    named = names.str.get_dummies("; ").to_numpy(float)
    if periods.minutes > DAY:
        named = named * np.is_busday(dates)[:, None]
        edges = np.searchsorted(dates, np.append(days, days[-1] + round(periods.minutes / DAY)))
        return np.diff(np.vstack([0 * named[:1], named.cumsum(axis=0)])[edges], axis=0)
    today, eve, morrow = (np.isin(days + shift, dates) for shift in (0, 1, -1))
    weekday = pd.DatetimeIndex(days).day_of_week.to_numpy()
    working = np.take([1, 1, 1, 1, 1, 0.4, 0.1], weekday)
    which = named[np.searchsorted(dates, days).clip(max=len(dates) - 1)] * today[:, None]
    bridge = ~today & ((eve & (weekday == 0)) | (morrow & (weekday == 4)))
    hours = pd.get_dummies(pd.DatetimeIndex(moments).hour // 3).to_numpy(float)[:, 1:]
    effect = (today * working)[:, None]
    return np.column_stack([today, effect, which * effect, hours * effect, bridge, eve & ~today, morrow & ~today])
