"""Finding rows by their time within a series, so that a gap in the dates is a gap."""

from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.indexers import BaseIndexer

from igarape.prepare.action import AlongTime
from igarape.prepare.cells import describe_row, kind_of, without_float_noise
from igarape.prepare.spans import Duration, Minimum
from igarape.prepare.work import Work

_MOMENT = "datetime64[us]"
_MINUTE = np.timedelta64(1, "m")
_A_MONDAY = np.datetime64("1970-01-05", "us")
_UNEVENNESS = 0.12
"""How much evenly spaced rows may differ in their spacing, as months do."""


def time_column(name: str | None, work: Work) -> str:
    if name is None:
        raise work.error("say which column holds the dates, with `time` here or at the top of the study.")
    return work.column(name)


class Timeline:
    """The rows that have a time and a group, sorted by group and then time. Arrays here follow that order."""

    def __init__(self, step: AlongTime, work: Work, spans: list[Duration]) -> None:
        self.work, table = work, work.table
        self.time, self.group = time_column(step.time, work), work.columns(step.group or ())
        self.in_years = kind_of(table[self.time]) != "dates"
        self.moments = self._years(spans) if self.in_years else table[self.time].to_numpy(_MOMENT)
        """Every row's time, in the table's order."""
        series = table.groupby(self.group).ngroup().fillna(-1).to_numpy("int64") if self.group else 0
        series = np.broadcast_to(series, len(table))
        self.placed = ~np.isnat(self.moments) & (series >= 0)
        rows = np.flatnonzero(self.placed)
        ranks, distinct = pd.factorize(self.moments[rows].view("int64"), sort=True)
        self._distinct = distinct.view(_MOMENT)
        keys = series[rows] * (len(distinct) + 1) + ranks
        order = np.argsort(keys, kind="stable")
        self.rows, self._keys = rows[order], keys[order]
        """The rows' positions in the table."""
        self.times, self.series = self.moments[self.rows], series[self.rows]

    def _years(self, spans: list[Duration]) -> np.ndarray:
        values = self.work.table[self.time]
        years = pd.to_numeric(values, errors="coerce")
        odd = values.notna() & ~(years.between(1000, 2999) & (years % 1 == 0))
        if odd.any():
            raise self.work.error(
                f"'{self.time}' must hold dates or years, but holds '{values[odd].iloc[0]}'. "
                "Make a date with a `timestamp` step, or set the column's type in the source."
            )
        if short := [span for span in spans if span.unit != "year"]:
            raise self.work.error(f"'{self.time}' holds whole years, which cannot be counted in {short[0].unit}s.")
        return (years.to_numpy("float64") - 1970).astype("datetime64[Y]").astype(_MOMENT)

    def as_column(self, moments: np.ndarray, index: pd.Index) -> pd.Series:
        """Give moments the form of the time column."""
        dates = pd.Series(moments, index=index)
        return dates.dt.year.astype("float64" if dates.hasnans else "int64") if self.in_years else dates

    def refuse_repeats(self) -> None:
        second_hour = self.work.table.index.isin(self.work.second_hour)[self.rows]
        if len(repeated := self.rows[pd.Index(self._keys * 2 + second_hour).duplicated()]):
            example = describe_row(self.work.table[[self.time, *self.group]].iloc[repeated[:1]])
            raise self.work.error(
                f"more than one row has {example} ({len(repeated):,} repeated in all). If the table holds several "
                "series, name what tells them apart under `group`. If rows repeat, use `drop_duplicates`."
            )

    def position(self, moments: np.ndarray, after: bool = False) -> np.ndarray:
        """For each row, find where its series reaches (or passes, with `after`) the moment given for it."""
        ranks = np.searchsorted(self._distinct, moments, side="right" if after else "left")
        return np.searchsorted(self._keys, self.series * (len(self._distinct) + 1) + ranks)

    def neighbours(self, span: Duration, direction: int) -> np.ndarray:
        """For each row of the table, return the position of its series' row exactly `span` away, or -1."""
        wanted = shifted(self.times, span, direction, month_ends=self.at_month_ends)
        at = self.position(wanted).clip(max=len(self.rows) - 1)
        hit = (self.times[at] == wanted) & (self.series[at] == self.series)
        found = np.full(len(self.moments), -1)
        found[self.rows[hit]] = self.rows[at[hit]]
        return found

    def summarise(
        self, values: pd.Series, statistic: str, bounds: tuple[np.ndarray, np.ndarray], needed: np.ndarray
    ) -> pd.Series:
        """Compute a statistic over each row's window, given by where it starts and stops, if it has the readings."""
        windows = values.take(self.rows).rolling(_Windows(bounds=bounds), min_periods=0)
        summary = windows.agg(statistic).where(windows.count() >= needed)
        return self._in_table_order(without_float_noise(summary) if statistic == "sum" else summary, np.nan)

    def begins_after(self, edges: np.ndarray, inclusive: bool) -> pd.Series:
        """Tell for each row of the table whether its series begins too late for a window that opens at its edge."""
        first = self.times[np.searchsorted(self.series, self.series)]
        leeway = 0 if inclusive else (1 + _UNEVENNESS) * np.nan_to_num(self.spacing)
        return self._in_table_order((first - edges) / _MINUTE > leeway, True)

    def _in_table_order(self, values: np.ndarray | pd.Series, blank: object) -> pd.Series:
        spread = np.full(len(self.moments), blank)
        spread[self.rows] = values
        return pd.Series(spread, index=self.work.table.index)

    @property
    def at_month_ends(self) -> bool:
        """Whether the rows are stamped on their month's last day."""
        return bool(pd.DatetimeIndex(self._distinct).is_month_end.all())

    @cached_property
    def spacing(self) -> float:
        """The usual number of minutes between a series' rows; NaN when no series has two."""
        gaps = np.diff(self.times)[(np.diff(self.series) == 0) & (np.diff(self._keys) > 0)] / _MINUTE
        if not len(gaps):
            return np.nan
        commonest = pd.Series(gaps).mode().iloc[0]
        return float(gaps[np.abs(gaps / commonest - 1) < _UNEVENNESS].mean())

    def readings_needed(self, minimum: Minimum, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return how many readings each of these stretches of time needs."""
        if not minimum.percent:
            return np.full(len(starts), minimum.amount)
        expected = np.maximum(np.round((ends - starts) / _MINUTE / self.spacing), 1)
        return np.nan_to_num(np.ceil(np.round(expected * minimum.amount / 100, 6)), nan=np.inf)


class _Windows(BaseIndexer):
    def get_window_bounds(
        self,
        num_values: int = 0,
        min_periods: int | None = None,
        center: bool | None = None,
        closed: str | None = None,
        step: int | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        return self.bounds


def shifted(moments: np.ndarray, span: Duration, direction: int, *, month_ends: bool = False) -> np.ndarray:
    """Move moments later (+1) or earlier (-1). With `month_ends`, a month's last day goes to another's last day."""
    if not span.months:
        return moments + direction * span.minutes * _MINUTE
    dates = pd.DatetimeIndex(moments)
    moved = dates + pd.DateOffset(months=direction * span.months)
    if month_ends:
        moved = moved.where(~dates.is_month_end, moved + pd.offsets.MonthEnd(0))
    return moved.to_numpy(_MOMENT)


def period_numbers(moments: np.ndarray, span: Duration) -> np.ndarray:
    """Number the periods of this length in a row. Weeks start on Monday, and months count from January."""
    if span.months:
        return moments.astype("datetime64[M]").astype("int64") // span.months
    return (moments - _A_MONDAY) // (span.minutes * _MINUTE)


def period_starts(numbers: np.ndarray, span: Duration) -> np.ndarray:
    if span.months:
        return (numbers * span.months).astype("datetime64[M]").astype(_MOMENT)
    return _A_MONDAY + numbers * span.minutes * _MINUTE
