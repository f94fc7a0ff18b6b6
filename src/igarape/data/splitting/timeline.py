"""Cutting rows in time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_datetime64_dtype, is_numeric_dtype

from igarape.core.durations import Duration
from igarape.core.errors import DataError, StudyError
from igarape.core.text import text
from igarape.data.prepare.action import Forecast
from igarape.data.prepare.spacing import MOMENT, Calendar, Spacing
from igarape.data.study import DataStudy


@dataclass(frozen=True)
class TimeOrder:
    """The positions of the rows that have a time, earliest first, and their times. A cut is a place in that order."""

    name: str
    order: np.ndarray
    times: pd.Index
    forecast: Forecast | None
    outcomes: pd.Index | None = None
    """The time that each row forecasts, where the table says."""

    @classmethod
    def of(cls, rows: pd.DataFrame, study: DataStudy) -> Self:
        if study.time is None:
            raise StudyError(
                text("Splitting in time needs the column that orders the rows. Name it with `time: COLUMN`.")
            )
        column = rows[study.time]
        dated = np.flatnonzero(column.notna())
        if not len(dated):
            raise DataError(
                text("The time column '{time}' is empty, so the rows cannot be put in order.", time=study.time)
            )
        if not can_order(column):
            raise DataError(
                text(
                    "The time column '{time}' must hold dates or numbers, but holds '{example}'. Give its type under "
                    "source.types, or make a date from it under `prepare`.",
                    time=study.time,
                    example=str(column.iloc[dated[0]]),
                )
            )
        times = pd.Index(column.array.take(dated))
        by_time = times.argsort(kind="stable")
        order, moment = dated[by_time], study.forecast and study.forecast.moment
        told = moment in rows and is_datetime64_any_dtype(rows[moment]) and is_datetime64_dtype(column)
        outcomes = pd.Index(rows[moment].array.take(order)) if told else None
        return cls(study.time, order, times[by_time], study.forecast, outcomes)

    def cuts(self) -> np.ndarray:
        """Return the cuts that fall between two moments."""
        return np.flatnonzero(self.times[1:] != self.times[:-1]) + 1

    def cut_near(self, rows_before: float) -> int:
        cuts = self.cuts()
        if not len(cuts):
            raise DataError(
                text(
                    "Every row has the same '{name}' ({moment}), so there is no later period to test on. Set "
                    "split.method to stable.",
                    name=self.name,
                    moment=self.shown(0),
                )
            )
        return int(cuts[np.abs(cuts - rows_before).argmin()])

    def cut_at(self, start: float | str) -> int:
        cut = int(self.times.searchsorted(self._moment(start)))
        if cut in (0, len(self.times)):
            raise DataError(
                text(
                    "split.from: {start} leaves no {rows}. The rows with a known outcome run from {first} to {last}.",
                    start=str(start),
                    rows=text("test rows") if cut else text("training rows"),
                    first=self.shown(0),
                    last=self.shown(-1),
                )
            )
        return cut

    def training_end(self, cut: int) -> int:
        """Return where training must stop, so that no outcome in it falls in the period after `cut`."""
        if self.forecast is None:
            return cut
        end = self._end_by_calendar(cut, self.forecast)
        if self._outcomes is not None and (late := self._outcomes[:end] >= self.times[cut]).any():
            return int(late.argmax())
        return end

    @cached_property
    def _outcomes(self) -> pd.Index | None:
        """Business days and whole weeks may put an outcome later than the calendar does."""
        if self.outcomes is not None or self.forecast is None or not is_datetime64_dtype(self.times):
            return self.outcomes
        times = self.times.to_numpy(MOMENT)
        calendar = Calendar(Spacing.of(times, np.zeros(len(times))), times)
        return pd.Index(calendar.shift(times, Duration(self.forecast.ahead, self.forecast.unit), +1))

    def _end_by_calendar(self, cut: int, forecast: Forecast) -> int:
        first, ahead = self.times[cut], forecast.ahead
        if not isinstance(first, pd.Timestamp):
            return int(self.times.searchsorted(first - ahead))
        if forecast.unit in ("minute", "hour"):
            return int(self.times.searchsorted(first - pd.Timedelta(ahead, forecast.unit)))
        # By the wall clock: the same hour some days earlier may not exist where the clocks change.
        earlier = first.tz_localize(None) - pd.DateOffset(**{f"{forecast.unit}s": ahead})
        return int(self.times.searchsorted(self._local(earlier)))

    def shown(self, place: int) -> Any:
        """Return a row's time for a sentence, where a year takes no thousands mark."""
        moment = self.times[place]
        return moment.to_pydatetime(warn=False) if isinstance(moment, pd.Timestamp) else f"{moment:.12g}"

    def _moment(self, start: float | str) -> Any:
        if not isinstance(self.times, pd.DatetimeIndex):
            if isinstance(start, str):
                raise StudyError(
                    text(
                        "split.from: {start} is a date, but '{name}' holds numbers, such as {value}. Give one of "
                        "those.",
                        start=start,
                        name=self.name,
                        value=self.shown(-1),
                    )
                )
            return start
        if not isinstance(start, str) and start not in range(1, 10_000):
            raise StudyError(
                text("split.from: '{name}' holds dates, so give a year or a date such as 2019-01-31.", name=self.name)
            )
        return self._local(pd.Timestamp(start if isinstance(start, str) else f"{start:04.0f}-01-01"))

    def _local(self, moment: pd.Timestamp) -> pd.Timestamp:
        zone = self.times.tz
        if moment.tz is None or zone is None:
            return moment.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
        return moment


def can_order(column: pd.Series) -> bool:
    return is_datetime64_any_dtype(column) or (is_numeric_dtype(column) and not is_bool_dtype(column))
