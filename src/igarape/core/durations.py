"""Lengths of time and time zones, as every key of a study spells them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from typing import Annotated, Literal, cast, get_args
from zoneinfo import ZoneInfo, available_timezones

from pydantic import PlainSerializer, PlainValidator

from igarape.core.errors import closest
from igarape.core.text import Text, text

Unit = Literal["minute", "hour", "day", "week", "month", "year"]
WeekSystem = Literal["iso", "epidemiological"]
_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_SPELLINGS = {unit: unit for unit in (*get_args(Unit), "second")} | {unit[0]: unit for unit in (*_SECONDS, "year")}
_SPELLINGS |= {"sec": "second", "min": "minute", "hr": "hour", "mo": "month"}
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d+)?)? ?([a-z]+?)s?(?![a-z]) ?")
_LONGEST = {"minute": 10**8, "hour": 10**6, "day": 10**5, "week": 10**4, "month": 3000, "year": 250}


@dataclass(frozen=True)
class Duration:
    count: int
    unit: Unit

    @classmethod
    def near(cls, minutes: float) -> "Duration":
        """Return about this long a time, in the largest unit that suits it."""
        lengths: dict[Unit, int] = {"year": 525960, "month": 43830, "week": 10080, "day": 1440, "hour": 60}
        for unit, length in lengths.items():
            if (count := round(minutes / length)) and abs(minutes / length / count - 1) < 0.05:
                return cls(count, unit)
        return cls(max(round(minutes), 1), "minute")

    def __str__(self) -> str:
        return f"{self.count} {self.unit}{'' if self.count == 1 else 's'}"

    def in_words(self) -> Text:
        return {
            "minute": text("{n:minute|minutes}", n=self.count),
            "hour": text("{n:hour|hours}", n=self.count),
            "day": text("{n:day|days}", n=self.count),
            "week": text("{n:week|weeks}", n=self.count),
            "month": text("{n:month|months}", n=self.count),
            "year": text("{n:year|years}", n=self.count),
        }[self.unit]

    @property
    def in_name(self) -> str:
        return str(self).replace(" ", "_")

    @property
    def months(self) -> int:
        """Its length in calendar months; 0 for the units of fixed length."""
        return self.count * {"month": 1, "year": 12}.get(self.unit, 0)

    @property
    def minutes(self) -> int:
        """Its length in minutes; 0 for months and years, which have no fixed length."""
        return self.count * {"minute": 1, "hour": 60, "day": 1440, "week": 10080}.get(self.unit, 0)


def parse_length(written: object) -> tuple[int, str]:
    """Return a length of time as a count and a unit. Several parts, or a fraction, give the largest unit that is whole.

    >>> [parse_length(each) for each in ("7 days", "1h30m", "1.5d", "month")]
    [(7, 'day'), (90, 'minute'), (36, 'hour'), (1, 'month')]
    """
    plain = " ".join(str(written).lower().split())
    parts = [(float(count or 1), _SPELLINGS.get(unit, "")) for count, unit in _AMOUNT.findall(plain)]
    readable = parts and not _AMOUNT.sub("", plain)
    if re.search(r"(?<![A-Za-z])M(?![A-Za-z])", str(written)):
        raise ValueError(text("'{written}' could be minutes or months. Write min or months.", written=str(written)))
    if readable and len(parts) == 1 and parts[0][1] and parts[0][0] % 1 == 0:
        return int(parts[0][0]), parts[0][1]
    if readable and all(unit in _SECONDS for _, unit in parts):
        seconds = round(sum(count * _SECONDS[unit] for count, unit in parts))
        return next((seconds // length, unit) for unit, length in _SECONDS.items() if seconds % length == 0)
    raise ValueError(
        text(
            "'{written}' is not a length of time. Write a number and a unit, such as '7 days', 6h or 1h30m. The units "
            "are minutes, hours, days, weeks, months and years.",
            written=str(written),
        )
    )


def _duration(value: object) -> Duration:
    count, unit = parse_length(value)
    if re.fullmatch(r"[\d. ]*m", str(value).strip()):  # in a series, either is as likely
        raise ValueError(text("'{written}' could be minutes or months. Write min or months.", written=value))
    if not 1 <= count <= _LONGEST.get(unit, 0):
        raise ValueError(
            text(
                "'{value}' must be from 1 to {longest}.",
                value=str(value),
                longest=Duration(_LONGEST[unit], cast(Unit, unit)).in_words(),
            )
            if unit in _LONGEST
            else text("'{value}' must be whole minutes.", value=str(value))
        )
    return Duration(count, cast(Unit, unit))


def parse_zone(written: str) -> tzinfo:
    """Return the time zone of a name in any letter case, or of an offset.

    >>> [str(parse_zone(each)) for each in ("america/sao paulo", "UTC-4", "+05:30")]
    ['America/Sao_Paulo', 'Etc/GMT+4', 'UTC+05:30']
    """
    typed = written.strip().upper().replace("−", "-")
    if offset := re.fullmatch(r"(?:UTC|GMT)?\s*([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?", typed):
        hours = int(f"{offset[1]}1") * (int(offset[2]) + int(offset[3] or 0) / 60)
        # Prefect takes only named zones, and in those names the sign is reversed.
        return timezone(timedelta(hours=hours)) if hours % 1 or hours < -12 else ZoneInfo(f"Etc/GMT{-int(hours):+}")
    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(written)
    zones = {zone.upper().replace("_", " "): zone for zone in sorted(available_timezones())}
    if exact := zones.get(typed := typed.replace("_", " ")):
        return ZoneInfo(exact)
    close = next((zone for key, zone in zones.items() if key.endswith(f"/{typed}")), closest(written, zones.values()))
    advice = (
        text("Did you mean '{close}'?", close=close)
        if close
        else text("Write a name such as America/Manaus, or an offset such as UTC-4.")
    )
    raise ValueError(text("there is no time zone '{written}'. {advice}", written=written, advice=advice))


Span = Annotated[Duration, PlainValidator(_duration, json_schema_input_type=str), PlainSerializer(str, str)]
