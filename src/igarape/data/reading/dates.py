"""Dates as people write them: in any order, with names of months, a time of day and an offset."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from igarape.data.reading.cells import flags, matches, spread

TIMESTAMP = "datetime64[us]"
_MONTHS = (
    "january janeiro enero",
    "february fevereiro febrero",
    "march março marco marzo",
    "april abril",
    "may maio mayo",
    "june junho junio",
    "july julho julio",
    "august agosto",
    "september setembro septiembre sept",
    "october outubro octubre",
    "november novembro noviembre",
    "december dezembro diciembre",
)
_MONTH_NUMBERS = {
    spelling: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for spelling in (name, name[:3])
}
_NAME = rf"(?P<month>{'|'.join(sorted(_MONTH_NUMBERS, key=len, reverse=True))})\.?"
_GAP = "(?:[-/ ]| de |, )"
_OFFSET = r"(?P<sign>[-+])(?P<ahead>\d\d):?(?P<ahead_minutes>\d\d)?"
_CLOCK = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?P<half>[AP]M)? ?(?P<utc>Z|UTC|GMT)?"
    rf"(?:{_OFFSET})?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_SPELLINGS = tuple(
    f"(?i)^{spelling}$"
    for spelling in (
        rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_CLOCK}",
        rf"(?P<first>\d\d?)[-/](?P<other>\d\d?)[-/]{_YEAR}{_CLOCK}",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{{4}}){_CLOCK}",
        rf"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d){_CLOCK}",
        rf"(?P<day>\d\d?){_GAP}?{_NAME}{_GAP}?{_YEAR}{_CLOCK}",
        rf"{_NAME} (?P<day>\d\d?),? (?P<year>\d{{4}}){_CLOCK}",
        r"(?P<year>(?:1[6-9]|2[01])\d\d)[-/M](?P<month>0[1-9]|1[0-2])",
        r"(?P<month>0[1-9]|1[0-2])[-/](?P<year>(?:1[6-9]|2[01])\d\d)",
        rf"{_NAME}{_GAP}(?P<year>\d{{4}})",
        rf"{_NAME}/(?P<year>\d\d)",
        rf"(?P<year>\d{{4}}){_GAP}{_NAME}",
    )
)
_PERIODS = tuple(
    f"(?i)^{spelling}$"
    for part, count, letters, word in (
        ("quarter", "[1-4]", "[TQ]", r"(?:trimestre|trim?\.?|quarter)"),
        ("half", "[12]", "[SH]", r"(?:semestre|sem\.?|half)"),
    )
    for number in (rf"(?P<{part}>{count})",)
    for named in (f"{letters}{number}", f"{number}{letters}", f"{number}(?:[º°oª.]|st|nd|rd|th)? ?{word}")
    for spelling in (rf"(?P<year>[12]\d{{3}})[-/ ._]?{named}", rf"{named}{_GAP}?(?P<year>[12]\d{{3}})")
)
"""Quarters and semesters, which stand for their first day."""
_DATE_LIKE = (
    r"(?i)(?:\d{1,4}|[a-zç]{3,10}\.?)[-/. ,_º°ªa-zç]+\d.*|\d{4}[-/ .]\d?[º°ª ]*[a-zç]+\.?|[TQSH]\d.*\d{4}|\d{5}[TQSH]"
)
_MANY = 2000
_FIELDS = ("year", "month", "day", "first", "other")
_COUNTS = ((10_000, 80_000, 86_400, "1899-12-30"), (1e8, 5e9, 1, "1970-01-01"), (1e11, 5e12, 1e-3, "1970-01-01"))
"""Dates kept as a count: its least and greatest value, the seconds in its unit, and its origin."""
_DOTTED_TIME = r"(?:[01]\d|2[0-4])\.[0-5]\d\.[0-5]\d"


@dataclass
class Dates:
    """Some values read as dates both ways, where their spelling leaves the order open."""

    shaped: np.ndarray
    """Which values are written like dates, possible or not."""
    timestamps: dict[bool, np.ndarray]
    """By whether the day comes first; NaT where there is no such date. Times are as written, whatever their offset."""
    short_years: np.ndarray | None = None
    """Which values have a year of two digits, read as 1969 to 2068; `None` where none has."""
    offsets: np.ndarray | None = None
    """Each value's offset from UTC in minutes, or NaN; `None` where none has one."""

    @classmethod
    def of(cls, values: pa.Array) -> "Dates":
        if (plain := _iso(values)) is not None:
            return cls(~np.isnat(plain), {True: plain, False: plain})
        if len(values) > _MANY and matches(values, r"[\d/.-]{10} [ -~]+").sum() == len(values) - values.null_count:
            return cls._by_halves(values)
        dates = cls(
            np.zeros(len(values), bool), {order: np.full(len(values), "NaT", TIMESTAMP) for order in (True, False)}
        )
        left = flags(values.is_valid())
        for spelling in _SPELLINGS:
            found = np.flatnonzero(left)[flags(pc.match_substring_regex(values.filter(left), spelling))]
            if len(found):
                dates._add(found, pc.extract_regex(values.take(found), spelling))
                left[found] = False
        if (
            left.any()
            and matches(values.filter(left), "|".join(re.sub(r"\?P<\w+>", "?:", each) for each in _PERIODS)).any()
        ):
            dates._add_periods(values, left)
        # 18.00.00 is a time of day, and so is 10.05.00 beside it.
        impossible = dates.shaped & ~dates.valid(True)
        if impossible.any() and matches(values.filter(dates.shaped), _DOTTED_TIME).all():
            dates.shaped[:] = False
        return dates

    @classmethod
    def _by_halves(cls, values: pa.Array) -> "Dates":
        """Moments seldom repeat, but their days and their times do: read each of those once."""
        written = values.fill_null("").cast(pa.large_binary())
        days, times = (pc.binary_slice(written, *span).dictionary_encode() for span in ((0, 10), (11, 99)))
        day_of, time_of = days.indices.to_numpy(), times.indices.to_numpy()
        dates = cls.of(days.dictionary.cast(pa.large_string()))
        clocks = cls.of(pc.utf8_replace_slice(times.dictionary.cast(pa.large_string()), 0, 0, "1970-1-1 "))
        elapsed = (clocks.timestamps[True] - np.datetime64("1970-01-01"))[time_of]
        timestamps = {order: midnights[day_of] + elapsed for order, midnights in dates.timestamps.items()}
        short = None if dates.short_years is None else dates.short_years[day_of]
        offsets = None if clocks.offsets is None else clocks.offsets[time_of]
        return cls(dates.shaped[day_of] & clocks.shaped[time_of], timestamps, short, offsets)

    @classmethod
    def formatted(cls, values: pa.Array, spelling: str) -> "Dates":
        parsed = pd.to_datetime(values.to_pandas(), format=spelling, errors="coerce", utc=True)
        timestamps = parsed.dt.tz_localize(None).to_numpy(TIMESTAMP)
        offsets = None
        if "%z" in spelling:
            offsets = _offsets(pc.extract_regex(values.fill_null(""), rf"^(?:.*(?P<utc>Z)|.*{_OFFSET}|.*)"))
            timestamps = timestamps + np.nan_to_num(offsets).astype(np.int64).astype("timedelta64[m]")
        short = ~np.isnat(timestamps) if "%y" in spelling else None
        return cls(~np.isnat(timestamps), {True: timestamps, False: timestamps}, short, offsets)

    def valid(self, day_first: bool) -> np.ndarray:
        return ~np.isnat(self.timestamps[day_first])

    def mostly_possible(self) -> bool:
        """Codes such as 12-34-56 are written like dates, but few of them could be one."""
        return 0 < self.shaped.sum() <= 2 * (self.valid(True) | self.valid(False)).sum()

    def proving(self, day_first: bool) -> np.ndarray:
        return self.valid(day_first) & ~self.valid(not day_first)

    def doubtful(self) -> np.ndarray:
        return self.valid(True) & self.valid(False) & (self.timestamps[True] != self.timestamps[False])

    def monthly_order(self) -> bool | None:
        """Return the order under which these are the first days of over a year of months, few of them skipped."""
        for order, timestamps in self.timestamps.items():
            days = np.unique(timestamps[self.valid(order)].astype("datetime64[D]"))
            months = days.astype("datetime64[M]")
            if len(days) > 12 and (days == months).all() and np.median(np.diff(months).astype(int)) <= 3:
                return order
        return None

    def add_numbers(self, numbers: np.ndarray) -> None:
        """In a column known to hold dates, read 2024, 202401, 20240131, a spreadsheet's 45322 and Unix times."""
        timestamps = np.full(len(numbers), "NaT", TIMESTAMP)
        for low, high, digits in ((1600, 2200, "%Y"), (160001, 220012, "%Y%m"), (16000101, 22001231, "%Y%m%d")):
            chosen = (numbers >= low) & (numbers <= high) & (numbers == np.floor(numbers))
            timestamps[chosen] = pd.to_datetime(numbers[chosen].astype(int).astype(str), format=digits, errors="coerce")
        for least, most, seconds, origin in _COUNTS:
            chosen = (numbers >= least) & (numbers <= most)
            elapsed = np.round(numbers[chosen] * seconds * 1000).astype("timedelta64[ms]")
            timestamps[chosen] = np.datetime64(origin) + elapsed
        found = ~np.isnat(timestamps) & ~self.shaped
        self.shaped = self.shaped | found
        self.timestamps = {order: np.where(found, timestamps, others) for order, others in self.timestamps.items()}

    def _add_periods(self, values: pa.Array, left: np.ndarray) -> None:
        """Beside years, months or each other, quarters and semesters are labels: their first days would coincide."""
        mixed, parts = self.shaped.any() or matches(values, r"\d{4}").any(), set()
        for spelling in _PERIODS:
            found = np.flatnonzero(left & flags(pc.match_substring_regex(values, spelling)))
            if len(found):
                groups = pc.extract_regex(values.take(found), spelling)
                part, months = ("quarter", 3) if "quarter" in groups.type.names else ("half", 6)
                days = _days(
                    _integers(groups, "year"), months * (_integers(groups, part) - 1) + 1, np.ones(len(found), int)
                )
                self.shaped[found], self.timestamps[True][found], self.timestamps[False][found] = True, days, days
                parts.add(part)
        # 2020 S3 is a week, and so is 2020 S1 beside it.
        if mixed or len(parts) > 1 or ("half" in parts and matches(values, r"(?i).*S(?:[3-9]|\d\d)\b.*").any()):
            self.shaped[:] = False

    def _add(self, positions: np.ndarray, groups: pa.StructArray) -> None:
        names = groups.type.names
        year, month, day, first, other = (_integers(groups, name) for name in _FIELDS)
        short = flags(pc.equal(pc.binary_length(groups.field("year")), 2))
        year = np.where(short, year + np.where(year < 69, 2000, 1900), year)
        clock = self._clock(groups) if "hour" in names else np.timedelta64(0, "us")
        if short.any():
            self.short_years = np.zeros_like(self.shaped) if self.short_years is None else self.short_years
            self.short_years[positions] = short
        if "hour" in names and not np.isnan(offsets := _offsets(groups)).all():
            self.offsets = np.full(len(self.shaped), np.nan) if self.offsets is None else self.offsets
            self.offsets[positions] = offsets
        self.shaped[positions] = True
        for order, (own_day, own_month) in ((True, (first, other)), (False, (other, first))):
            days = _days(year, own_month, own_day) if "first" in names else _days(year, month, day)
            self.timestamps[order][positions] = days + clock

    def _clock(self, groups: pa.StructArray) -> np.ndarray:
        """Return the time since midnight; NaT for an impossible time."""
        hour, minute, second = (_integers(groups, name) for name in ("hour", "minute", "second"))
        possible = ((hour < 24) | (hour + minute + second == 24)) & (hour <= 24) & (minute < 60) & (second <= 60)
        half = pc.utf8_upper(groups.field("half"))
        hour = np.where(flags(pc.equal(half, "")), hour, hour % 12 + 12 * flags(pc.equal(half, "PM")))
        fraction = pc.utf8_slice_codeunits(pc.utf8_rpad(groups.field("fraction"), 6, "0"), 0, 6).cast(pa.int64())
        elapsed = ((hour * 60 + minute) * 60 + second) * 1_000_000 + fraction.to_numpy()
        return np.where(possible, elapsed.astype("timedelta64[us]"), np.timedelta64("NaT", "us"))


def may_be_dates(values: pa.Array) -> bool:
    return bool(matches(spread(values.drop_null(), 200), _DATE_LIKE).any())


def are_seasons(values: pa.Array) -> bool:
    """Whether each value names a year and the next, as the harvest of 2010/11 does, and so is no month."""
    distinct = pc.unique(values)
    return (
        len(distinct) > 1
        and bool(matches(distinct, r"\d{4}[-/]\d\d").all())
        and all((int(season[:4]) + 1) % 100 == int(season[5:]) for season in distinct.to_pylist())
    )


def _iso(values: pa.Array) -> np.ndarray | None:
    try:
        spread(values, 100).cast(pa.timestamp("us"))  # A cast that fails is slow, so let a few values fail first.
        return values.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _integers(groups: pa.StructArray, name: str) -> np.ndarray:
    if name not in groups.type.names:
        return np.ones(len(groups), int)
    written = groups.field(name)
    if name == "month" and not written[0].as_py().isdigit():
        names = pa.array(list(_MONTH_NUMBERS), written.type)
        return np.array(list(_MONTH_NUMBERS.values()))[
            pc.index_in(pc.utf8_lower(written), names).fill_null(0).to_numpy()
        ]
    return pc.utf8_lpad(written, 1, "0").cast(pa.int64()).to_numpy()


def _offsets(groups: pa.StructArray) -> np.ndarray:
    """Return each time's offset from UTC in minutes, or NaN where it states none."""
    sign = groups.field("sign")
    ahead = 60 * _integers(groups, "ahead") + _integers(groups, "ahead_minutes")
    stated = flags(pc.not_equal(sign, "")) | flags(pc.not_equal(groups.field("utc"), ""))
    return np.where(stated, np.where(flags(pc.equal(sign, "-")), -ahead, ahead), np.nan)


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    possible = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months) & (year > 0)
    return np.where(possible, days, np.datetime64("NaT", "D")).astype(TIMESTAMP)
