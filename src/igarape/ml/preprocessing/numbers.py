"""Filling, clipping and scaling one number per row."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from igarape.core.errors import DataError
from igarape.core.names import is_cycle_name
from igarape.core.text import Text, joined, text
from igarape.data.columns.remarks import Remark, filled
from igarape.data.columns.values import as_numbers
from igarape.storage.codec import stored

PART_NAMES: dict[str | None, Text] = {
    "days": text("days since 1970"),
    "month": text("month of the year"),
    "weekday": text("day of the week"),
    "hour": text("hour of the day"),
    "missing": text("(missing)"),
}
DATE_PARTS = ("days", "month", "weekday", "hour")
EPOCH = date(1970, 1, 1)


@stored("numbers")
@dataclass
class NumberCoder:
    """What was learnt of a column of numbers, or of one `part` of a column: a date's, or whether it is `missing`."""

    column: str
    part: str | None
    fill: float
    low: float
    high: float
    clipped: bool
    offset: float
    scale: float

    @classmethod
    def learn(cls, column: pd.Series, treatment: dict[str, Any], part: str | None = None) -> Self:
        values = _read(column, part)
        present = np.isfinite(values)
        known = values if present.all() else values[present]
        if not len(known):
            known = np.zeros(1)
        clip = treatment.get("clip")
        low, high = map(float, np.quantile(known, clip) if clip else (known.min(), known.max()))
        if clip:
            known = known.clip(low, high)
        fill = _fill(known, treatment.get("fill", "median"))
        whole = np.append(known, np.full(len(values) - present.sum(), fill)) if not present.all() else known
        offset, scale = units_of(whole, treatment.get("scale", "none"))
        return cls(str(column.name), part, fill, low, high, bool(clip), offset, scale)

    def names(self) -> list[str]:
        return [f"{self.column} ({self.part})" if self.part else self.column]

    def labels(self) -> list[Text]:
        """Return `names` as people read them."""
        return [joined(self.column, PART_NAMES.get(self.part), by=": ")]

    def encode(self, column: pd.Series) -> np.ndarray:
        values = _read(column, self.part)
        encoded = values.clip(self.low, self.high) if self.clipped else values.copy()
        encoded[~np.isfinite(values)] = self.fill
        encoded -= self.offset
        encoded /= self.scale
        return encoded

    def remarks(self, column: pd.Series) -> Iterator[Remark]:
        if self.part not in (None, "days"):
            return
        values = _read(column, self.part)
        present = np.isfinite(values)
        if len(rows := np.flatnonzero(~present)):
            yield filled(self.column, rows, self._shown(self.fill))
        if is_cycle_name(self.column) and not self.clipped:
            return
        if len(rows := np.flatnonzero(present & ((values < self.low) | (values > self.high)))):
            yield self._outside(rows)

    def _outside(self, rows: np.ndarray) -> Remark:
        low, high = self._shown(self.low), self._shown(self.high)
        summary = text(
            "{column} ({low} to {high}) in {n:row|rows}", column=self.column, low=low, high=high, n=len(rows)
        )
        facts = {"column": self.column, "low": low, "high": high}
        if self.clipped:
            said = text("{column} clipped to the training range ({low:.10g} to {high:.10g})", **facts)
            return Remark("clipped", rows, str(said), summary)
        said = text("{column} outside the training range ({low:.10g} to {high:.10g})", **facts)
        return Remark("outside-range", rows, str(said), summary)

    def _shown(self, value: float) -> date | str | float:
        if self.part:
            return EPOCH + timedelta(days=value // 1)
        # As text, a whole number gets no thousands mark: it may be a year.
        return f"{value:.0f}" if value % 1 == 0 else float(f"{value:.6g}")


def units_of(values: np.ndarray, method: str) -> tuple[float, float]:
    """Return the offset and the scale for which the output is (value - offset) / scale."""
    if method == "none":
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if low == high:
        return low, 1.0
    offset = low if method == "minmax" else float(values.mean())
    return offset, float(values.std()) if method == "zscore" else high - low


def _fill(known: np.ndarray, how: str | float) -> float:
    if how == "most_frequent":
        values, counts = np.unique(known, return_counts=True)
        return float(values[counts.argmax()])
    return float(np.median(known) if how == "median" else known.mean() if how == "mean" else how)


def _read(column: pd.Series, part: str | None) -> np.ndarray:
    if part is None:
        return as_numbers(column)
    if part == "missing":
        return 1.0 - np.isfinite(as_numbers(column))
    if not is_datetime64_any_dtype(column):
        if column.isna().all():
            return np.full(len(column), np.nan)
        raise DataError(
            text(
                "The feature '{name}' must hold dates, but holds '{value}'. Give the column's type under source.types.",
                name=column.name,
                value=str(column.dropna().iloc[0]),
            )
        )
    if part == "days":
        return ((column.dt.tz_localize(None) - pd.Timestamp(EPOCH).as_unit("s")) / pd.Timedelta(days=1)).to_numpy()
    return getattr(column.dt, "day_of_week" if part == "weekday" else part).to_numpy(np.float64, na_value=np.nan)
