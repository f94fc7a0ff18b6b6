"""A study's `schedule` and `notify`."""

import re
from datetime import timedelta
from typing import Annotated, Any, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from igarape.core.cron import problem_of
from igarape.core.durations import parse_length, parse_zone
from igarape.core.settings import Settings
from igarape.core.text import text

_SHORTEST, _LONGEST = timedelta(seconds=5), timedelta(days=92)
_NAMED = {"hourly": "0 * * * *", "daily": "0 0 * * *", "weekly": "0 0 * * 0", "monthly": "0 0 1 * *"}
_VARIABLE = re.compile(r"\$\{(\w+)\}|\$(\w+)")


def duration(written: str) -> timedelta:
    count, unit = parse_length(written)
    if unit in ("month", "year"):
        raise ValueError(
            text(
                "'{written}' is not an interval of fixed length. For months, use cron: \"0 6 1 * *\".", written=written
            )
        )
    if not _SHORTEST <= (interval := timedelta(**{f"{unit}s": min(count, 10**8)})) <= _LONGEST:
        raise ValueError(
            text("'{written}' is not between 5 seconds and 92 days. For longer gaps, use cron.", written=written)
        )
    return interval


def _interval(written: str) -> str:
    duration(written)
    return written


def _cron(written: str) -> str:
    fields = _NAMED.get(written.lower().lstrip("@"), written).split()
    example = text('The five fields are minute, hour, day, month and weekday: "30 6 * * 1" is Mondays at 06:30.')
    if len(fields) != 5:
        raise ValueError(text("'{written}' has {n} fields. {example}", written=written, n=len(fields), example=example))
    if problem := problem_of(fields):
        raise ValueError(
            text(
                "'{written}' is not a timetable that Prefect can run: {problem}. {example}",
                written=written,
                problem=problem,
                example=example,
            )
        )
    day, weekday = fields[2], fields[4]
    if "*" not in (day, weekday) and "*" in day + weekday:
        raise ValueError(
            text(
                "'{written}' could mean days that fit both the day and the weekday, or either. Make one a *.",
                written=written,
            )
        )
    return " ".join(fields)


def _zone(written: str) -> str:
    if not isinstance(zone := parse_zone(written), ZoneInfo):
        raise ValueError(
            text(
                "Prefect takes no offset such as '{written}'. Name a region and a city, such as Asia/Kolkata.",
                written=written,
            )
        )
    return zone.key


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) else value


class Schedule(Settings):
    """When `igarape up` reruns the study."""

    cron: Annotated[str, AfterValidator(_cron)] | None = None
    """Minute, hour, day, month and weekday, such as "0 6 * * *"; or hourly, daily, weekly or monthly."""
    every: Annotated[str, BeforeValidator(_as_text), AfterValidator(_interval)] | None = None
    """An interval instead of `cron`, such as 30m, 6h, 1d or 2w. It is counted from a Monday's midnight."""
    timezone: Annotated[str, AfterValidator(_zone)] | None = None
    """Whose clock is meant, such as America/Manaus. Left out: this computer's."""

    @model_validator(mode="after")
    def _one_timetable(self) -> Self:
        if (self.cron is None) == (self.every is None):
            raise ValueError(text('give either cron, such as "0 6 * * *", or every, such as 6h.'))
        return self

    @property
    def zone(self) -> ZoneInfo:
        from tzlocal import get_localzone_name

        return ZoneInfo(self.timezone or get_localzone_name() or "UTC")


def _schedule_shorthand(value: Any) -> Any:
    if isinstance(value, dict) and "interval" in value and "every" not in value:  # Prefect's word, in seconds
        rest = dict(value)
        interval = rest.pop("interval")
        return {"every": f"{interval}s" if isinstance(interval, int | float) else interval, **rest}
    if not isinstance(value, str):
        return value
    is_cron = value.lower().lstrip("@") in _NAMED or "*" in value or len(value.split()) >= 5
    return {"cron": value} if is_cron else {"every": value.removeprefix("every ")}


def variable_in(address: str) -> str | None:
    """Return the name of the environment variable that stands for a webhook's address, if one does."""
    match = _VARIABLE.fullmatch(address)
    return match and (match[1] or match[2])


_NO_ADDRESS = text("give an address that starts with https://, or the variable that holds it: ${{IGARAPE_HOOK}}.")


def _address(written: str) -> str:
    if not (variable_in(written) or (written.startswith(("http://", "https://")) and urlsplit(written).hostname)):
        raise ValueError(_NO_ADDRESS)
    return written


Webhook = Annotated[
    Annotated[str, AfterValidator(_address)] | None,
    # Whoever knows the address can post to it, so only a variable's name goes into what is stored and logged.
    PlainSerializer(lambda address: address if address and variable_in(address) else None, when_used="json"),
    Field(repr=False),
]


class Notify(Settings):
    """Webhooks to call. Each is an address, or `${NAME}` for the environment variable that holds it."""

    failure: Webhook = None
    """Called when a run fails, or a refresh is held."""
    promotion: Webhook = None
    """Called when a run's model becomes the champion."""


def _notify_shorthand(value: Any) -> Any:
    keys, values = (list(value), list(value.values())) if isinstance(value, dict) else ([], [value])
    if "/" in str(keys) or not all(isinstance(each, str | Notify | None) for each in (*keys, *values)):
        raise ValueError(_NO_ADDRESS)  # The usual messages would repeat the address.
    return {"failure": value, "promotion": value} if isinstance(value, str) else value


ScheduleOrText = Annotated[Schedule, BeforeValidator(_schedule_shorthand, json_schema_input_type=Schedule | str)]
NotifyOrText = Annotated[Notify, BeforeValidator(_notify_shorthand, json_schema_input_type=Notify | str)]
