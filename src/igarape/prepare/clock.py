"""Reading the parts of a moment, as publishers spell them. Each distinct cell is read once."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from babel.dates import get_month_names

from igarape.prepare.cells import as_text, kind_of
from igarape.prepare.work import Work

_HOUR = re.compile(
    r"(?P<hour>\d{1,2})(?:[:.h](?:(?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:\.\d+)?)|min)?)?)?\s*(?P<half>[ap]m)?"
)
_ZONE = re.compile(r"\s*(utc|gmt|z)$")


def days_of(column: str, work: Work) -> pd.Series:
    values = work.table[column]
    if kind_of(values) == "dates":
        return values
    days = pd.to_datetime(as_text(values), format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
    _refuse(values, days, "a date. Give the column the type `date` in the source", work)
    return days


def days_from_parts(year: str, month: str | None, day: str | None, work: Work) -> pd.Series:
    names = _month_names()
    parts = {
        "year": _read(work.table[year], lambda cell: _whole(cell, 1000, 2999), "a year of four digits", work),
        "month": 1,
        "day": 1,
    }
    if month:
        what = "a month's number or its name in English or Portuguese"
        parts["month"] = _read(
            work.table[month], lambda cell: names.get(cell.rstrip(".")) or _whole(cell, 1, 12), what, work
        )
    if day:
        parts["day"] = _read(work.table[day], lambda cell: _whole(cell, 1, 31), "a day of the month", work)
    table = pd.DataFrame(parts)
    known = table.dropna().astype("int64")
    days = pd.to_datetime(known, errors="coerce")
    if days.hasnans:
        raise work.error("there is no date {year}-{month:02}-{day:02}.".format(**known[days.isna()].iloc[0]))
    return days.reindex(table.index)


def times_of_day(column: str, work: Work) -> pd.Series:
    values = work.table[column]
    if kind_of(values) == "dates":
        return values - values.dt.normalize()
    cells = [_ZONE.sub("", cell.strip().lower()) for cell in as_text(values.dropna().drop_duplicates())]
    if kind_of(values) == "numbers" and not all(cell.isdecimal() for cell in cells):
        raise work.error(
            f"'{column}' holds fractions or negative numbers, and 18.30 could be 18:30 or 18:18. "
            "If they are hours and minutes, give the column the type `text` in the source."
        )
    # Beside 100 and 2330, the number 30 is half past midnight.
    packed = any(cell.isdecimal() and len(cell) > 2 for cell in cells)
    what = "a time of day, such as 18, 18:30, 18.30.00 or 1830 UTC"
    return pd.to_timedelta(_read(values, lambda cell: _seconds(_ZONE.sub("", cell), packed), what, work), unit="s")


def _seconds(cell: str, packed: bool) -> float | None:
    if packed and cell.isdecimal():
        cell = ":".join(re.findall("..", cell.zfill(4 if len(cell) <= 4 else 6)))
    if not (match := _HOUR.fullmatch(cell)):
        return None
    hour, minute, second = int(match["hour"]), int(match["minute"] or 0), float(match["second"] or 0)
    if minute > 59 or second >= 60 or (match["half"] and not 1 <= hour <= 12):
        return None
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "pm" else 0)
    seconds = hour * 3600 + minute * 60 + second
    return seconds if seconds <= 24 * 3600 else None


def _whole(cell: str, least: int, most: int) -> int | None:
    return int(cell) if cell.isdecimal() and len(cell) <= 4 and least <= int(cell) <= most else None


def _month_names() -> dict[str, int]:
    return {"sept": 9, "marco": 3} | {
        name.lower().rstrip("."): number
        for locale in ("en", "pt_BR")
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=locale).items()
    }


def _read(values: pd.Series, reader: Callable[[str], float | None], what: str, work: Work) -> pd.Series:
    codes, distinct = pd.factorize(values)
    numbers = [reader(cell.strip().lower()) for cell in as_text(distinct.to_series())]
    result = pd.Series(np.array([*numbers, None], dtype="float64")[codes], index=values.index)
    _refuse(values, result, what, work)
    return result


def _refuse(values: pd.Series, result: pd.Series, what: str, work: Work) -> None:
    if (unread := values.notna() & result.isna()).any():
        example = as_text(values[unread].head(1)).iloc[0]
        raise work.error(f"'{values.name}' holds '{example}' ({unread.sum():,} such rows), which is not {what}.")
