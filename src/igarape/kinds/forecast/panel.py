"""The series of a table, side by side on the same periods."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from igarape.core.errors import DataError, listed
from igarape.core.spellings import label
from igarape.core.text import text
from igarape.data.columns.values import as_numbers
from igarape.data.prepare.cells import as_text, describe_row, kind_of
from igarape.data.prepare.spacing import DAY
from igarape.kinds.forecast.periods import YEAR, Periods, form_of, moments_of
from igarape.storage.codec import stored

MOST_CELLS = 50_000_000
MOST_CATEGORIES = 12
"""Of a `known` or `past` column of text, the commonest values that get an effect of their own."""
FEW_PERIODS, STRAY_GAP = 3, 5
"""So few last periods, or a day's, are astray after a gap that is so many times the longest before it."""
CLOCKS_GO_BACK = range(5 * 24 + 23, 6 * 24 + 4)
"""The hours of the week, from Monday, in which summer time ends: Saturday's last, and Sunday's first four."""


@stored("forecast-panel")
@dataclass(frozen=True)
class Panel:
    """`values` is shaped (series, periods), with NaN for gaps. Its first column is the period numbered `start`."""

    start: int
    keys: dict[str, list]
    """For each `group` column, every series' value."""
    values: np.ndarray
    known: np.ndarray
    past: np.ndarray
    """Both are shaped (series, periods, columns). `known` may go on past the values."""

    @property
    def length(self) -> int:
        return self.values.shape[1]

    @property
    def origin(self) -> int:
        """The number of the last period."""
        return self.start + self.length - 1

    def until(self, origin: int) -> Self:
        """Return what was known at the end of a period."""
        length = max(origin - self.start + 1, 0)
        return replace(self, values=self.values[:, :length], past=self.past[:, :length])

    def without_last(self, count: int) -> Self:
        """Blank the last periods' values. The origin stays."""
        return replace(self, values=np.where(np.arange(self.length) < self.length - count, self.values, np.nan))

    def labels(self, series: np.ndarray) -> pd.DataFrame:
        """Return the `group` columns of these series."""
        return pd.DataFrame(self.keys, index=range(len(self.values))).take(series).reset_index(drop=True)

    def names(self, series: np.ndarray) -> list[str]:
        return [" / ".join(map(label, row)) for row in self.labels(series).to_numpy(object)]


@stored("forecast-layout")
@dataclass(frozen=True)
class Layout:
    """Which columns of a table make the panel, and on which periods."""

    time: str
    groups: list[str]
    target: str
    periods: Periods
    known: dict[str, list[str] | None] = field(default_factory=dict)
    past: dict[str, list[str] | None] = field(default_factory=dict)
    """Each column with its categories; `None` for one of numbers."""

    @classmethod
    def of(
        cls,
        rows: pd.DataFrame,
        time: str,
        groups: list[str],
        target: str,
        known: Sequence[str] = (),
        past: Sequence[str] = (),
    ) -> Self:
        rows = rows.dropna(subset=[time, *groups])
        if rows[target].isna().all():
            raise DataError(
                text(
                    "No row has a value in each of '{time}', '{target}' and the `group` columns.",
                    time=time,
                    target=target,
                )
            )
        form = form_of(rows[time])
        moments, series = moments_of(rows[time], form), series_of(rows, groups)
        order = np.lexsort((moments, series))
        periods = Periods.of(moments[order], series[order], form, time)
        return cls(
            time, groups, target, periods, *({name: _categories(rows[name]) for name in each} for each in (known, past))
        )

    def is_placed(self, rows: pd.DataFrame) -> np.ndarray:
        """Return which rows have a series and an open period, and are not in the second of a repeated hour."""
        moments = moments_of(rows[self.time], self.periods.form)
        if len(odd := rows[self.time][np.isnat(moments)].dropna()):
            forms = {"dates": text("dates"), "years": text("years"), "week codes": text("week codes")}
            raise DataError(
                text(
                    "The time column '{time}' must hold {form}, but holds '{found}'.",
                    time=self.time,
                    form=forms[self.periods.form],
                    found=str(odd.iloc[0]),
                )
            )
        placed = ~np.isnat(moments) & rows[self.groups].notna().all(axis=1).to_numpy()
        placed[placed] = self.periods.is_open(moments[placed])
        return placed & ~self.in_second_hour(rows)

    def in_second_hour(self, rows: pd.DataFrame) -> np.ndarray:
        """Return which rows repeat a time as the end of summer time does: for one hour a year, on a Saturday night."""
        none, keys = np.zeros(len(rows), bool), [self.time, *self.groups]
        if self.periods.minutes > 60 or kind_of(rows[self.time]) != "dates":
            return none
        again = (rows.duplicated(keys) & rows[keys].notna().all(axis=1)).to_numpy()
        hours = pd.DatetimeIndex(rows[self.time][again]).tz_localize(None).floor("h").unique().sort_values()
        at_night = (24 * hours.day_of_week + hours.hour).isin(CLOCKS_GO_BACK)
        yearly = (np.diff(hours) > np.timedelta64(300, "D")).all()
        return again if at_night.all() and yearly and not rows[again].duplicated(keys).any() else none

    def numbers(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the period of each row, all of which are placed."""
        return self.periods.numbers(moments_of(rows[self.time], self.periods.form))

    def cells(self, panel: Panel, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return the series and the column of each row in a panel, with -1 for a series that it lacks."""
        series = np.zeros(len(rows), int)
        if self.groups:
            series = pd.MultiIndex.from_frame(pd.DataFrame(panel.keys)).get_indexer(
                pd.MultiIndex.from_frame(rows[self.groups])
            )
        return series, self.numbers(rows) - panel.start

    def panel(self, rows: pd.DataFrame) -> Panel:
        """Lay the rows out, from the first period that has a value to the last. Later rows give `known` values."""
        rows = rows if (placed := self.is_placed(rows)).all() else rows[placed]
        values, numbers, series = self._target(rows), self.numbers(rows), series_of(rows, self.groups)
        if not (seen := np.isfinite(values)).any():
            raise DataError(
                text(
                    "No row has a value in each of '{time}', '{target}' and the `group` columns.",
                    time=self.time,
                    target=self.target,
                )
            )
        start, end, count = int(numbers[seen].min()), int(numbers[seen].max()), int(series.max()) + 1
        reach = min(int(numbers.max()), 2 * end - start + 1000) if self.known else end
        self._require_room(count, start, reach)
        self.refuse_repeats(rows, series, numbers)

        def spread(columns: np.ndarray, last: int) -> np.ndarray:
            laid = np.full((count, last - start + 1, columns.shape[1]), np.nan)
            inside = (numbers >= start) & (numbers <= last)
            laid[series[inside], numbers[inside] - start] = columns[inside]
            return laid

        keys = rows[self.groups].take(np.unique(series, return_index=True)[1])
        return Panel(
            start,
            {name: _plain(keys[name]) for name in keys},
            spread(np.where(seen, values, np.nan)[:, None], end)[..., 0],
            spread(_encoded(rows, self.known), reach),
            spread(_encoded(rows, self.past), end),
        )

    def rows(self, panel: Panel) -> pd.DataFrame:
        """Return rows that would be laid out as this panel is."""
        width = panel.known.shape[1] if self.known else panel.length
        series, columns = np.divmod(np.arange(len(panel.values) * width), width)
        values, past = (_lengthened(each, width) for each in (panel.values[..., None], panel.past))
        table = panel.labels(series).assign(
            **{self.time: self.periods.written(panel.start + columns), self.target: values.ravel()},
            **_decoded(panel.known, self.known),
            **_decoded(past, self.past),
        )
        return table.dropna(subset=[self.target, *self.known, *self.past], how="all")

    def _target(self, rows: pd.DataFrame) -> np.ndarray:
        if kind_of(cells := rows[self.target]) in ("dates", "text") and cells.notna().any():
            odd = cells[pd.to_numeric(cells.astype(str), errors="coerce").isna()].dropna()
            raise DataError(
                text(
                    "The target '{target}' must hold numbers, but holds '{found}'. If that stands for a missing value, "
                    "list it under source.missing.",
                    target=self.target,
                    found=str((odd if len(odd) else cells).iloc[0]),
                )
            )
        return as_numbers(cells)

    def _require_room(self, count: int, start: int, end: int) -> None:
        if count * (end - start + 1) * (1 + len(self.known) + len(self.past)) > MOST_CELLS:
            first, last = self.periods.written(np.array([start, end])).astype(str)
            raise DataError(
                text(
                    "{count:,} series of {periods} periods, from {first} to {last}, are more than the limit of "
                    "{most} values. Look for a mistyped time, keep the later rows with a `filter` step, or "
                    "make longer periods with `resample`.",
                    count=count,
                    periods=end - start + 1,
                    first=first[:10],
                    last=last[:10],
                    most=MOST_CELLS,
                )
            )

    def before_last(self, panel: Panel, count: int) -> int:
        """Return the number of the period before the last `count`. Among business days, a holiday is none of them."""
        if not (count and self.periods.slots):
            return panel.origin - count
        return panel.start + int(np.flatnonzero(np.isfinite(panel.values).any(axis=0))[:-count].max(initial=-1))

    def refuse_stray_end(self, panel: Panel, rows: pd.DataFrame) -> None:
        """Refuse a few last periods that lie a year beyond the other `rows`, as the forecast would start from them."""
        seen = np.flatnonzero(np.isfinite(panel.values).any(axis=0))
        gaps, few = np.diff(seen), max(FEW_PERIODS, round(DAY / self.periods.minutes))
        if len(gaps) < 3 * few:
            return
        at = len(gaps) - few + int(gaps[-few:].argmax())
        far = gaps[at] >= STRAY_GAP * gaps[:-few].max() and gaps[at] * self.periods.minutes > 0.7 * YEAR
        if far and self.numbers(rows[self.is_placed(rows)]).min() <= panel.start + seen[at]:
            raise DataError(
                text(
                    "'{time}' jumps from {last} to {stray}, and hardly any rows follow. If that time is mistyped, mend "
                    "it or leave it out with a `filter` step. If the series has resumed, it needs {n} periods first.",
                    time=self.time,
                    last=self.periods.said(panel.start + seen[at]),
                    stray=self.periods.said(panel.start + seen[at + 1]),
                    n=few + 1,
                )
            )

    def refuse_repeats(self, rows: pd.DataFrame, series: np.ndarray, numbers: np.ndarray) -> None:
        cells = series * (int(np.ptp(numbers)) + 1) + numbers
        if not (repeated := pd.Index(cells).duplicated()).any():
            return
        alike = rows.loc[cells == cells[repeated.argmax()], [self.time, *self.groups]]
        advice = (
            text(
                "If the table holds several series, name what tells them apart under `group`. If rows repeat, use "
                "`drop_duplicates`"
            )
            if (times := as_text(alike[self.time])).nunique() == 1
            else text(
                "They are dated {times}. If one is misdated, mend it with `derive`, or take another column for `time`",
                times=listed(times.unique()),
            )
        )
        raise DataError(
            text(
                "More than one row is in the period ({step}) of {alike}: {n} repeated in all. {advice}; to sum or "
                "average them, use `resample`.",
                step=self.periods.step.in_words(),
                alike=describe_row(alike),
                n=repeated.sum(),
                advice=advice,
            )
        )


def series_of(rows: pd.DataFrame, groups: list[str]) -> np.ndarray:
    """Number each row's series, in the order of their names."""
    return rows.groupby(groups).ngroup().to_numpy() if groups else np.zeros(len(rows), int)


def _plain(keys: pd.Series) -> list:
    """A blank in another row makes fractions of whole codes."""
    if kind_of(keys) == "dates":
        raise DataError(
            text(
                "group: '{name}' holds dates. A group is a name or a code, and the dates go under `time`.",
                name=keys.name,
            )
        )
    return (keys.astype("int64") if keys.dtype.kind == "f" and (keys % 1 == 0).all() else keys).tolist()


def _categories(cells: pd.Series) -> list[str] | None:
    if kind_of(cells) == "dates":
        raise DataError(
            text(
                "'{name}' holds dates, but a `known` or `past` column must hold numbers or categories.", name=cells.name
            )
        )
    return sorted(cells.value_counts().index[:MOST_CATEGORIES]) if kind_of(cells) == "text" and cells.count() else None


def _encoded(rows: pd.DataFrame, columns: dict[str, list[str] | None]) -> np.ndarray:
    """Return the columns as numbers, with one of zeros and ones for each category. An absent column is blank."""
    parts = [np.empty((len(rows), 0))]
    for name, categories in columns.items():
        cells = rows[name] if name in rows else pd.Series(np.nan, rows.index)
        if categories is None:
            parts.append(np.nan_to_num(as_numbers(cells), nan=np.nan, posinf=np.nan, neginf=np.nan)[:, None])
        else:
            flags = pd.Index(categories).get_indexer(cells)[:, None] == np.arange(len(categories))
            parts.append(np.where(cells.isna().to_numpy()[:, None], np.nan, flags))
    return np.hstack(parts)


def _decoded(laid: np.ndarray, columns: dict[str, list[str] | None]) -> dict[str, np.ndarray]:
    """Undo `_encoded`. A category that has no column of its own comes back as an empty text."""
    decoded, at = {}, 0
    for name, categories in columns.items():
        width = 1 if categories is None else len(categories)
        part, at = laid[..., at : at + width].reshape(-1, width), at + width
        decoded[name] = part[:, 0]
        if categories is not None:
            decoded[name] = np.where(part.any(axis=1), np.array(categories, object)[part.argmax(axis=1)], "")
            decoded[name][np.isnan(part[:, 0])] = None
    return decoded


def _lengthened(laid: np.ndarray, width: int) -> np.ndarray:
    return np.pad(laid, ((0, 0), (0, width - laid.shape[1]), (0, 0)), constant_values=np.nan)
