"""Reading the parts of a moment, as publishers spell them. Each distinct cell is read once."""

import json
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from babel.dates import get_month_names

from igarape.core.durations import WeekSystem
from igarape.core.findings import warning
from igarape.core.text import Text, text
from igarape.data.prepare.cells import as_text, kind_of, pick
from igarape.data.prepare.context import StepContext
from igarape.data.prepare.weeks import first_day
from igarape.data.reading.dates import Dates

_HOUR = re.compile(
    r"(?P<hour>\d{1,2})(?:[:.h](?:(?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:\.\d+)?)|min)?)?)?\s*(?P<half>[ap]m)?"
)
WEEK_WORD = r"(?:semana|week|sem|se|w|s)\.?[ _]?"
_WEEK = rf"(?:{WEEK_WORD})?"
_WEEK_CODES = (
    re.compile(rf"(?P<year>[12]\d{{3}})(?=\D|\d\d$)[-/_ ]?{_WEEK}(?P<week>\d\d?)"),
    re.compile(rf"{_WEEK}(?P<week>\d\d?)[-/_ ](?P<year>[12]\d{{3}})"),
)
_ZONE = re.compile(r"\s*(utc|gmt|z)$")


def days_of(column: str, work: StepContext) -> pd.Series:
    values = work.table[column]
    if kind_of(values) == "dates":
        return values
    if values.dtype == float and (values % 1 > 0).any() and values.equals(values.round(2)):
        # As a number, October's 2020.10 has lost its zero.
        values = values.map("{:.2f}".format, na_action="ignore").astype("str")
    days = pd.to_datetime(as_text(values), format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
    if (days.isna() & values.notna()).any():
        codes, distinct = pd.factorize(as_text(values))
        if (spelt := spelt_dates(list(distinct))) is not None:
            days = pick(pd.Series(spelt), codes, values.index)
    what = text(
        "plainly one date. Give the column the type `date` in the source, or say its form with `derive`, as in "
        "strptime(day, '%d/%m/%Y')"
    )
    _refuse(values, days, what, work)
    return days


def spelt_dates(cells: list[str]) -> np.ndarray | None:
    """Read texts such as `2020/Ago` or `1959 T1` as the reader does; `None` unless each is plainly one date."""
    dates = Dates.of(pa.array([cell.strip() for cell in cells], pa.string()))
    orders = [order for order in (True, False) if dates.shaped.all() and dates.valid(order).all()]
    return dates.timestamps[orders[0]] if len(orders) == 1 or (orders and not dates.doubtful().any()) else None


def days_from_parts(year: str, month: str | None, day: str | None, work: StepContext) -> pd.Series:
    names = month_names()
    parts = {
        "year": _years(year, work),
        "month": 1,
        "day": 1,
    }
    if month:
        what = text("a month's number or its name in English or Portuguese")
        parts["month"] = _read(
            work.table[month], lambda cell: names.get(cell.rstrip(".")) or _whole(cell, 1, 12), what, work
        )
    if day:
        parts["day"] = _read(work.table[day], lambda cell: _whole(cell, 1, 31), text("a day of the month"), work)
    table = pd.DataFrame(parts)
    known = table.dropna().astype("int64")
    days = pd.to_datetime(known, errors="coerce")
    if days.hasnans:
        written = "{year}-{month:02}-{day:02}".format(**known[days.isna()].iloc[0])
        raise work.error(text("there is no date {date}.", date=written))
    return days.reindex(table.index)


def days_from_weeks(
    year: str | None, week: str, system: WeekSystem, work: StepContext, stray: str = "stop"
) -> pd.Series:
    """Return each week's first day. With no column of years, `week` holds codes such as 202101 or 2021-W01."""
    if year:
        years = _years(year, work)
        weeks = _read(
            work.table[week], lambda cell: _whole(re.sub(f"^{_WEEK}", "", cell), 1, 53), text("a week's number"), work
        )
    else:
        what = text(
            "a year with a week, such as 202101 or 2021-W01. If the year has a column of its own, give it as `year`"
        )
        codes = _read(work.table[week], _week_code, what, work)
        years, weeks = codes // 100, codes % 100
    days = first_day(years, weeks, system)
    if not (lacking := days.isna() & years.notna() & weeks.notna()).any():
        return days
    if stray == "stop":
        raise work.error(
            text(
                "'{week}' holds week 53 of {year:.0f} ({n:,} such rows), but that year has 52 {system} weeks. Check "
                "`weeks`. To count those rows in the year's first or last week, give the step `week_53: first` or "
                "`week_53: last`; or leave them out with a `filter` step.",
                week=week,
                year=years[lacking].iloc[0],
                n=lacking.sum(),
                system=system,
            )
        )
    work.findings.append(
        warning(
            "week-53",
            "{years}: there is no week 53, so {n:row|rows} that name it went to week {week} of the same year.",
            years=[f"{each:.0f}" for each in sorted(years[lacking].unique())],
            n=lacking.sum(),
            week=(chosen := 1 if stray == "first" else 52),
        )
    )
    return first_day(years, weeks.mask(lacking, chosen), system)


def week_code_advice(values: pd.Series, counted_in_weeks: bool) -> Text | None:
    """Return the step that makes dates of a column, if it holds codes of weeks. Up to 12, they may be months."""
    codes = [_week_code(cell.strip().lower()) or 0 for cell in as_text(values.dropna().drop_duplicates())]
    if not all(codes) or not (counted_in_weeks or any(code % 100 > 12 for code in codes)):
        return None
    name = str(values.name) if str(values.name).isidentifier() else json.dumps(values.name, ensure_ascii=False)
    return text(
        "If these are weeks, add `- timestamp: {{week: {name}, weeks: epidemiological, into: {name}}}` before this "
        "step. For weeks that start on Monday, write `weeks: iso`.",
        name=name,
    )


def _week_code(cell: str) -> int | None:
    match = next(filter(None, (code.fullmatch(cell) for code in _WEEK_CODES)), None)
    return int(match["year"]) * 100 + int(match["week"]) if match and 1 <= int(match["week"]) <= 53 else None


def _years(column: str, work: StepContext) -> pd.Series:
    return _read(work.table[column], lambda cell: _whole(cell, 1000, 2999), text("a year of four digits"), work)


def times_of_day(column: str, work: StepContext) -> pd.Series:
    values = work.table[column]
    if kind_of(values) == "dates":
        return values - values.dt.normalize()
    cells = [_ZONE.sub("", cell.strip().lower()) for cell in as_text(values.dropna().drop_duplicates())]
    if kind_of(values) == "numbers" and not all(cell.isdecimal() for cell in cells):
        raise work.error(
            text(
                "'{column}' holds fractions or negative numbers, and 18.30 could be 18:30 or 18:18. If they are hours "
                "and minutes, give the column the type `text` in the source.",
                column=column,
            )
        )
    packed = _are_packed([cell for cell in cells if cell.isdecimal()], column, work)
    what = text("a time of day, such as 18, 18:30, 18.30.00 or 1830 UTC")
    # Text has kept its leading zeros, so 1830 beside 183000 is still half past six.
    digits = packed * (6 if kind_of(values) == "numbers" and any(len(cell) > 4 for cell in cells) else 4)
    return pd.to_timedelta(_read(values, lambda cell: _seconds(_ZONE.sub("", cell), digits), what, work), unit="s")


def _are_packed(numbers: list[str], column: str, work: StepContext) -> bool:
    """Return whether hours hold their minutes too. Beside 100 and 2330, the number 15 is a quarter past midnight."""
    packed, telling = any(len(cell) > 2 for cell in numbers), any(map(int, numbers))
    if not work.predicting:
        work.tally("packed", pd.Series(1, [packed] * (packed or telling), int), partial(_settle_hours, column))
    elif not packed and telling and work.facts and work.place.number in work.facts.packed_hours:
        work.say_once(
            warning(
                "packed-hours",
                "Training wrote '{column}' as in 1830, so 15 was read as 00:15. If these are hours, write 15:00.",
                column=column,
            )
        )
        return True
    return packed


def _settle_hours(column: str, work: StepContext, packed: pd.Series, _: int) -> None:
    """The index of `packed` has what each block of rows took its hours for."""
    if len(packed) > 1:
        raise work.error(
            text(
                "'{column}' is written as in 1830, but a long stretch has only numbers such as 15, which may be 15:00 "
                "or 00:15. If it is 00:15, first `derive` the column as `printf('%04d', CAST({column} AS INT))`.",
                column=column,
            )
        )
    if work.facts and any(packed.index):
        work.facts.packed_hours.append(work.place.number)


def _seconds(cell: str, digits: int) -> float | None:
    """A bare number has so many `digits`, with its leading zeros; at 0, it is the hour."""
    if digits and cell.isdecimal():
        cell = ":".join(re.findall("..", cell.zfill(6 if len(cell) > 4 else digits)))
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


def month_names() -> dict[str, int]:
    return {"sept": 9, "marco": 3} | {
        name.lower().rstrip("."): number
        for locale in ("en", "pt_BR")
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=locale).items()
    }


def _read(values: pd.Series, reader: Callable[[str], float | None], what: Text, work: StepContext) -> pd.Series:
    codes, distinct = pd.factorize(values)
    numbers = [reader(cell.strip().lower()) for cell in as_text(distinct.to_series())]
    result = pd.Series(np.array([*numbers, None], dtype="float64")[codes], index=values.index)
    _refuse(values, result, what, work)
    return result


def _refuse(values: pd.Series, result: pd.Series, what: Text, work: StepContext) -> None:
    if (unread := values.notna() & result.isna()).any():
        example = as_text(values[unread].head(1)).iloc[0]
        raise work.error(
            text(
                "'{name}' holds '{example}' ({n:,} such rows), which is not {what}.",
                name=values.name,
                example=example,
                n=unread.sum(),
                what=what,
            )
        )
