"""Lengths of time and amounts of coverage, as a study spells them."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, cast, get_args

from pydantic import PlainSerializer, PlainValidator

from igarape.text import Text, text

Unit = Literal["minute", "hour", "day", "week", "month", "year"]
WeekSystem = Literal["iso", "epidemiological"]
_SPELLINGS = {unit: unit for unit in get_args(Unit)} | {"min": "minute", "h": "hour", "d": "day", "w": "week"}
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


def _duration(value: object) -> Duration:
    if isinstance(value, Duration):
        return value
    match = re.fullmatch(r"(\d*)\s*([a-z]+?)s?", str(value).strip().lower())
    if not match or match[2] not in _SPELLINGS:
        raise ValueError(
            f"'{value}' is not a length of time. Write a number and a unit, such as '7 days'. "
            "The units are minutes, hours, days, weeks, months and years."
        )
    count, unit = int(match[1] or 1), _SPELLINGS[match[2]]
    if not 1 <= count <= _LONGEST[unit]:
        raise ValueError(f"'{value}' must be from 1 to {_LONGEST[unit]:,} {unit}s.")
    return Duration(count, cast(Unit, unit))


@dataclass(frozen=True)
class Minimum:
    """The readings that a period needs: a number of them, or a percentage of those that it should have."""

    amount: float
    percent: bool = False

    def spelt(self) -> int | str:
        return f"{self.amount:g}%" if self.percent else int(self.amount)


def _minimum(value: object) -> Minimum:
    if isinstance(value, Minimum):
        return value
    if isinstance(value, float) and 0 < value <= 1:
        value = f"{value * 100:g}%"
    match = re.fullmatch(r"(\d+)|(\d+(?:\.\d+)?)\s*%", str(value).strip())
    if match and match[1]:
        return Minimum(int(match[1]))
    if match and 0 < float(match[2]) <= 100:
        return Minimum(float(f"{float(match[2]):g}"), percent=True)
    raise ValueError(f"'{value}' is neither a number of readings, such as 22, nor a share of them, such as 90%.")


Span = Annotated[Duration, PlainValidator(_duration, json_schema_input_type=str), PlainSerializer(str, str)]
Coverage = Annotated[
    Minimum, PlainValidator(_minimum, json_schema_input_type=float | str), PlainSerializer(Minimum.spelt, int | str)
]
