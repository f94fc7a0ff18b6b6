"""Bringing a column and the values typed in a study to one type, so that they can be compared."""

import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from igarape.data.prepare.cells import as_text


def wall_clock(values: pd.Series) -> pd.Series:
    """Label local times as UTC. Great Expectations compares most other dates one at a time, in Python."""
    return values.dt.tz_localize(None).dt.tz_localize("UTC")


def timestamp(written: str, values: pd.Series, *, end_of_day: bool = False) -> datetime:
    """Return an ISO date on the clock of `wall_clock(values)`."""
    stamp = pd.Timestamp(written)
    if stamp.tz is not None and values.dt.tz is not None:
        stamp = stamp.tz_convert(values.dt.tz)
    if end_of_day and ":" not in written:
        stamp = stamp.replace(hour=23, minute=59, second=59, microsecond=999_999)
    return stamp.tz_localize(None).tz_localize("UTC").to_pydatetime()


def comparable_set(values: pd.Series, allowed: Sequence[Any]) -> tuple[pd.Series, list[Any]]:
    """Return the column and the allowed values in one type. YAML makes a number of `12` even where it is a code."""
    if is_datetime64_any_dtype(values):
        dates = pd.to_datetime(pd.Series(allowed, dtype="str"), format="ISO8601", errors="coerce", utc=True).dropna()
        return as_text(values.dt.strftime("%Y-%m-%d %H:%M:%S")), dates.dt.strftime("%Y-%m-%d %H:%M:%S").tolist()
    if is_numeric_dtype(values):
        numbers = pd.to_numeric(pd.Series([int(v) if isinstance(v, bool) else v for v in allowed]), errors="coerce")
        return values.astype("int8") if values.dtype == bool else values, numbers.dropna().tolist()
    return values, list(dict.fromkeys(spelling for value in allowed for spelling in _spellings(value)))


def _spellings(value: object) -> list[str]:
    if isinstance(value, bool):
        return [str(value), str(value).lower(), str(value).upper()]
    return [unicodedata.normalize(form, str(value)) for form in ("NFC", "NFD")]
