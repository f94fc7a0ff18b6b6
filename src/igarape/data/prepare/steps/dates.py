"""Steps that put a moment together, and take it apart."""

from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from igarape.core.durations import WeekSystem, parse_zone
from igarape.core.findings import warning
from igarape.core.names import find_column
from igarape.core.settings import Column, Settings, as_list
from igarape.core.spellings import fold
from igarape.core.text import Text, text
from igarape.data.prepare.action import Action, Roles

if TYPE_CHECKING:
    import pandas as pd

    from igarape.data.prepare.context import StepContext


def is_utc(zone: str | None) -> bool:
    return zone is not None and parse_zone(zone).utcoffset(None) == timedelta(0)


def _checked(name: str) -> str:
    parse_zone(name)
    return name


Zone = Annotated[str, AfterValidator(_checked)]


class Timestamp(Action, Settings):
    """One column of moments on the local clock, from a date and an hour, a year, a month and a day, or a week."""

    key = "timestamp"
    row_wise = True

    date: Column | None = None
    """The column of dates, or of texts such as `2020/Ago` and `1959 T1`."""
    year: Column | None = None
    """Instead of `date`: the column of years."""
    month: Column | None = None
    """With `year`: the column of months, as numbers or as English or Portuguese names. Left out: January."""
    day: Column | None = None
    """With `month`: the column of days. Left out: the first."""
    week: Column | None = None
    """With `year`: the column of week numbers. Without: the column of codes such as 202101. Gives the first day."""
    weeks: WeekSystem | None = None
    """With `week`: `epidemiological` weeks start on Sunday, and `iso` weeks on Monday."""
    week_53: Literal["stop", "first", "last"] = "stop"
    """With `week`: where a week 53 goes in a year that has none. The first days of January are often so filed."""
    hour: Column | None = None
    """The column with the time of day, such as 18, 18:30, 18.30.00 or 1830 UTC."""
    from_zone: Zone | None = None
    """The time zone that the file is written in, such as UTC."""
    to_zone: Zone | None = None
    """The time zone of the result, such as America/Manaus or UTC-4."""
    into: Column | None = None
    """The column for the result, which is replaced if it exists. Left out: the study's `time`, else `time`."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.date is None) == (self.year is None and self.week is None) or (self.week and self.month):
            raise ValueError(text("give either `date`, or `year` with an optional `month` and `day`, or `week`."))
        if (self.week is None) != (self.weeks is None):
            raise ValueError(
                text("`week` goes with `weeks: epidemiological` (from Sunday) or `weeks: iso` (from Monday).")
            )
        if (self.month and not self.year) or (self.day and not self.month):
            raise ValueError(text("`day` needs `month`, and `month` needs `year`."))
        if (self.from_zone is None) != (self.to_zone is None):
            raise ValueError(text("to change the time zone, give both `from_zone` (such as UTC) and `to_zone`."))
        return self

    def with_roles(self, roles: Roles) -> Self:
        return self.model_copy(update={"into": self.into or roles.time})

    def makes(self) -> dict[str, list[str]]:
        parts = (self.date, self.year, self.month, self.week, self.day, self.hour)
        return {self.into or "time": [name for name in parts if name]}

    def apply(self, work: "StepContext") -> None:
        from igarape.data.prepare import clock

        month, day, hour = (work.column(name) if name else None for name in (self.month, self.day, self.hour))
        if self.week and self.weeks:
            year = work.column(self.year) if self.year else None
            moments = clock.days_from_weeks(year, work.column(self.week), self.weeks, work, self.week_53)
            work.weeks[fold(self.into or "time")] = self.weeks
        elif self.year:
            moments = clock.days_from_parts(work.column(self.year), month, day, work)
        else:
            moments = clock.days_of(work.column(str(self.date)), work)
        if hour:
            moments = moments.dt.normalize() + clock.times_of_day(hour, work)
        work.put(self.into or "time", self._on_local_clock(moments, work).dt.as_unit("us"))

    def _on_local_clock(self, moments: "pd.Series", work: "StepContext") -> "pd.Series":
        if self.from_zone is None or self.to_zone is None:
            return moments
        placed = moments.dt.tz_localize(parse_zone(self.from_zone), ambiguous="NaT", nonexistent="NaT")
        if lost := int((placed.isna() & moments.notna()).sum()):
            work.findings.append(
                warning(
                    "clock-change",
                    "The time is unknown in {n:row|rows}: the clocks of {zone} skipped or repeated that hour.",
                    n=lost,
                    zone=self.from_zone,
                )
            )
        local = placed.dt.tz_convert(parse_zone(self.to_zone))
        on_clock = local.dt.tz_localize(None)
        work.second_hour = local.index[local > on_clock.dt.tz_localize(local.dt.tz, ambiguous=True)]
        return on_clock


Part = Literal[
    "year", "quarter", "month", "week", "day", "day_of_year", "weekday", "weekend", "hour", "season", "clock"
]
_CYCLES = ("season", "clock")


class CalendarParts(Action, Settings):
    """Parts of a date as columns, such as `date_month`."""

    key = "calendar"
    row_wise = True
    shorthand = ("parts", list[Part] | Part | None)

    time: Column | None = None
    """The column of dates. Left out: the study's `time`."""
    parts: Annotated[
        list[Part], Field(min_length=1), BeforeValidator(as_list, json_schema_input_type=list[Part] | Part)
    ] = ["month", "weekday", "season"]
    """What to add. `season` and `clock` place the day in its year and the time in its day, as a sine and a cosine."""
    weeks: WeekSystem | None = None
    """How `week` is numbered. Left out: `iso`, unless a `timestamp` step made the dates from other weeks."""

    def with_roles(self, roles: Roles) -> Self:
        return self.model_copy(update={"time": self.time or roles.time})

    def makes(self) -> dict[str, list[str]]:
        endings = [
            end for part in self.parts for end in ([f"{part}_sin", f"{part}_cos"] if part in _CYCLES else [part])
        ]
        return {f"{self.time}_{ending}": [str(self.time)] for ending in endings}

    def generated_names(self) -> dict[str, Text]:
        time = self.time
        words = {
            "year": text("year of {column}", column=time),
            "quarter": text("quarter of {column}", column=time),
            "month": text("month of {column}", column=time),
            "week": text("week of {column}", column=time),
            "day": text("day of the month of {column}", column=time),
            "day_of_year": text("day of the year of {column}", column=time),
            "weekday": text("weekday of {column}", column=time),
            "weekend": text("{column} on a weekend", column=time),
            "hour": text("hour of {column}", column=time),
            "season_sin": text("time of year of {column} (sine)", column=time),
            "season_cos": text("time of year of {column} (cosine)", column=time),
            "clock_sin": text("time of day of {column} (sine)", column=time),
            "clock_cos": text("time of day of {column} (cosine)", column=time),
        }
        return {name: words[name.removeprefix(f"{time}_")] for name in self.makes()} if time else {}

    def apply(self, work: "StepContext") -> None:
        import numpy as np

        from igarape.data.prepare.cells import kind_in_words, kind_of, plain
        from igarape.data.prepare.timeline import time_column

        moments = work.table[time_column(self.time, work)]
        if kind_of(moments) != "dates":
            raise work.error(
                text(
                    "'{name}' holds {kind}. Make dates with a `timestamp` step first.",
                    name=moments.name,
                    kind=kind_in_words(moments),
                )
            )
        work.require_room_to_add(len(self.makes()), 0, text("List fewer `parts`"))
        system = self.weeks or work.weeks.get(fold(self.time), "iso")
        for part in dict.fromkeys(self.parts):
            values = plain(_part(moments, part, system))
            if part in _CYCLES:
                work.add(f"{self.time}_{part}_sin", np.sin(2 * np.pi * values))
                work.add(f"{self.time}_{part}_cos", np.cos(2 * np.pi * values))
            else:
                work.add(f"{self.time}_{part}", values)
        if work.facts is not None and {"year", "week"} & set(self.parts):
            self._give_weeks_their_year(moments, system, work)

    def _give_weeks_their_year(self, moments: "pd.Series", system: WeekSystem, work: "StepContext") -> None:
        """Around New Year a week may belong to the other year. Either column may come from an earlier step."""
        from igarape.data.prepare.cells import plain
        from igarape.data.prepare.weeks import week_of

        year, week = (find_column(f"{self.time}_{part}", work.table.columns) for part in ("year", "week"))
        if year and week and work.table[year].equals(plain(moments.dt.year)):
            work.put(year, plain(week_of(moments, system)[0]))


def _part(moments: "pd.Series", part: Part, system: WeekSystem) -> "pd.Series":
    """For a cycle, return the share of it that has passed."""
    from igarape.data.prepare.weeks import week_of

    dates = moments.dt
    match part:
        case "season":
            return (dates.day_of_year - 1) / (365 + dates.is_leap_year)
        case "clock":
            return (moments - dates.normalize()).dt.total_seconds() / 86400
        case "week":
            return week_of(moments, system)[1]
        case "weekday":
            return dates.day_of_week + 1
        case "weekend":
            return dates.day_of_week // 5
    return getattr(dates, part)
