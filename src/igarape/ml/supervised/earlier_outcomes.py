"""The obvious forecasts of a series: its last known value, and its value a season before."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from igarape.core.durations import Duration
from igarape.core.row_hashes import hash_rows
from igarape.core.text import Label, text
from igarape.data.prepare.action import Forecast
from igarape.data.prepare.gaps import gaps_within
from igarape.data.prepare.settings import series_columns
from igarape.data.prepare.spacing import MOMENT, Calendar, Spacing
from igarape.data.splitting.timeline import can_order
from igarape.ml.supervised.naive import Naive
from igarape.ml.supervised.target import Target
from igarape.storage.codec import stored

if TYPE_CHECKING:
    from igarape.ml.supervised.settings import SupervisedStudy

DAY = 86_400.0
SEASONS = {"day": DAY, "week": 7 * DAY, "year": 365.25 * DAY}


@stored("earlier")
@dataclass
class Earlier(Naive):
    """Repeats an outcome of the row's own series that was known at the row's time: the latest, or a `season` before.

    It holds no outcomes itself, and looks them up among the rows that it is given. Where several rows share a series
    and a moment, their mean counts.
    """

    time: str
    series: list[str]
    spacing: float
    """The usual time between a series' rows: in seconds, or in the units of a `time` that holds numbers."""
    season: str | None = None
    now: str | None = None
    """For a forecast, the column with the present value."""
    moment: str | None = None
    ahead: dict[str, list] | None = None
    """For a forecast, its count and unit: under "" and, after a melt, under each value of the column `horizon`."""
    horizon: str | None = None

    def name(self, target: Target) -> Label:
        return {
            None: text("same as now") if self.now else text("the last known value"),
            "day": text("the same time of the day before"),
            "week": text("the same day of the week before"),
            "year": text("the same period of the year before"),
        }[self.season]

    def estimate(self, rows: pd.DataFrame, target: Target, before: pd.DataFrame | None = None) -> np.ndarray:
        guess = super().estimate(rows, target)
        if not {self.time, target.column, *self.series} <= set(rows):
            return guess
        past = _Past.of(self, [rows] if before is None else [before, rows], target)
        series, origins = hash_rows(rows, self.series), _numbers(rows[self.time])
        known = origins if self.ahead else np.nextafter(origins, -np.inf)
        past.fill(guess, series, known, -np.inf)
        if self.season:
            moments, _ = self.moments(rows)
            seasons = np.ceil((moments - known) / SEASONS[self.season] - 0.01).clip(1)
            then = moments - seasons * SEASONS[self.season]
            if self.season == "year" and self.spacing <= DAY:
                then = self._years_before(moments, seasons)
            past.fill(guess, series, np.minimum(then + self.spacing / 2, known), then - self.spacing / 2)
        return guess

    def moments(self, rows: pd.DataFrame) -> tuple[np.ndarray, bool]:
        """Return the time that each row's outcome belongs to, and whether that is exact rather than at the latest."""
        if self.moment in rows or not self.ahead:
            return _numbers(rows[self.moment if self.moment in rows else self.time]), True
        names = rows[self.horizon].astype(str) if self.horizon in rows else pd.Series("", rows.index)
        names = names.where(names.isin(list(self.ahead)), "")
        moments = _numbers(rows[self.time]).copy()
        for name in names.unique():
            span, own = Duration(*self.ahead[name]), (names == name).to_numpy()
            if is_datetime64_any_dtype(rows[self.time]):
                moments[own] = _later(rows[self.time].to_numpy(MOMENT), span)[own]
            else:
                moments[own] += span.count
        return moments, len(self.ahead) == 1 or bool((names != "").all())

    def _years_before(self, moments: np.ndarray, years: np.ndarray) -> np.ndarray:
        """Keep the date and the hour, which years of 365.25 days would not."""
        then = moments.copy()
        for count in np.unique(years[np.isfinite(years)]):
            dates = (moments[years == count] * 1e6).astype(MOMENT)
            then[years == count] = _numbers(
                pd.Series(Calendar(Spacing(), dates).shift(dates, Duration(int(count), "year"), -1))
            )
        return then


@dataclass(frozen=True)
class _Past:
    """The mean outcome of each series at each moment, sorted by `keys`, which number the series and then the moment."""

    series: pd.Index
    moments: np.ndarray
    keys: np.ndarray
    means: np.ndarray

    @classmethod
    def of(cls, rule: Earlier, tables: list[pd.DataFrame], target: Target) -> "_Past":
        parts = []
        for rows in tables:
            series, (moments, exact) = hash_rows(rows, rule.series), rule.moments(rows)
            parts.append((series, moments, _outcomes(rows[target.column], target)))
            if rule.now in rows:
                present = (series, _numbers(rows[rule.time]), _outcomes(rows[rule.now], target))
                parts[-1:] = [*parts[-1:] * exact, present]
        hashes, moments, outcomes = map(np.concatenate, zip(*parts, strict=True))
        known = np.isfinite(moments) & np.isfinite(outcomes).all(axis=1)
        (codes, series), (ranks, distinct) = pd.factorize(hashes[known]), pd.factorize(moments[known], sort=True)
        means = pd.DataFrame(outcomes[known]).groupby(codes * len(distinct) + ranks).mean()
        return cls(pd.Index(series), distinct, means.index.to_numpy(), means.to_numpy())

    def fill(self, guess: np.ndarray, series: np.ndarray, latest: np.ndarray, earliest: np.ndarray | float) -> None:
        """Put each series' last outcome between those two times into `guess`, where there is one."""
        if not len(self.keys):
            return
        codes, width = self.series.get_indexer(series), len(self.moments)
        place = np.searchsorted(self.keys, codes * width + np.searchsorted(self.moments, latest, "right")) - 1
        code, rank = np.divmod(self.keys[place], width)
        found = (place >= 0) & (code == codes) & (self.moments[rank] >= earliest) & np.isfinite(latest)
        guess[found] = self.means[place[found]].reshape(-1, *guess.shape[1:])


def earlier_outcomes(study: "SupervisedStudy", rows: pd.DataFrame, overall: np.ndarray) -> list[Earlier]:
    """Return the last known value, and one rule for each season that is longer than a step and that the rows span."""
    if not study.time or not can_order(rows[study.time]) or rows[study.time].nunique() < 2:
        return []
    series, forecast = [study.group] if study.group else [], _forecast_settings(study.forecast, rows)
    # The horizons of one quantity share its past.
    taken = (study.time, study.group, forecast["horizon"] if forecast.get("now") else None)
    for name in series_columns(study.prepare, study.key):
        if name in rows and name not in taken and _tells_apart(rows, [study.time, *series], name):
            series.append(name)
    dated = rows[rows[study.time].notna()]
    times, codes = _numbers(dated[study.time]), pd.factorize(hash_rows(dated, series))[0]
    order = np.lexsort((times, codes))
    gaps = gaps_within(np.diff(times[order]), codes[order])  # Series may be read on different days of the week.
    spacing = float(np.median(gaps if len(gaps) else np.diff(np.unique(times))))
    seasons = [
        name
        for name, length in (SEASONS if is_datetime64_any_dtype(rows[study.time]) else {}).items()
        if 1.5 * spacing < length <= np.ptp(times) + 1.1 * spacing
    ]
    return [Earlier(overall, study.time, series, spacing, season, **forecast) for season in (None, *seasons)]


def _forecast_settings(forecast: Forecast | None, rows: pd.DataFrame) -> dict[str, Any]:
    if forecast is None:
        return {}
    ahead = {name: [count, unit] for name, count, unit in (("", forecast.ahead, forecast.unit), *forecast.melted)}
    now = forecast.now if forecast.now in rows else None
    return {"now": now, "moment": forecast.moment, "ahead": ahead, "horizon": forecast.horizon}


def _tells_apart(rows: pd.DataFrame, columns: list[str], another: str) -> bool:
    """Whether rows that are alike in `columns` differ in `another`, whose values come back as a series' name does."""
    before, after = (len(pd.unique(hash_rows(rows, names))) for names in (columns, [*columns, another]))
    return after > before and 2 * rows[another].nunique() <= len(rows)


def _later(times: np.ndarray, span: Duration) -> np.ndarray:
    """Move times on as a `future` step did, by business days where the rows stand on those."""
    distinct = np.unique(times[~np.isnat(times)])
    calendar = Calendar(Spacing.of(distinct, np.zeros(len(distinct), int)), distinct)
    return _numbers(pd.Series(calendar.shift(times, span, +1)))


def _numbers(times: pd.Series) -> np.ndarray:
    if not is_datetime64_any_dtype(times):
        return times.to_numpy(np.float64, na_value=np.nan)
    return (times.to_numpy(MOMENT) - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _outcomes(column: pd.Series, target: Target) -> np.ndarray:
    """Return a row per value: the number, or 1 under its class and 0 under the others. NaN where it is unknown."""
    if not target.labels:
        return column.to_numpy(np.float64, na_value=np.nan)[:, None]
    return np.vstack([np.eye(len(target.labels)), np.full(len(target.labels), np.nan)])[target.codes(column)]
