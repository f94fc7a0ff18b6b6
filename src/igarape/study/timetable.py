"""A study's schedule as Prefect takes it, and when it is next due."""

from datetime import UTC, datetime, timedelta
from typing import Any

from igarape.core.cron import times_after
from igarape.core.schedule import Schedule, duration


def _anchor(schedule: Schedule) -> datetime:
    """Intervals count from a fixed Monday, so that restarting the services never puts the next run off."""
    return datetime(2024, 1, 1, tzinfo=schedule.zone)


def for_prefect(schedule: Schedule) -> dict[str, Any]:
    """Return the keys of a schedule in `prefect.yaml`."""
    if schedule.every:
        seconds = int(duration(schedule.every).total_seconds())
        return {"interval": seconds, "anchor_date": _anchor(schedule).isoformat(), "timezone": schedule.zone.key}
    return {"cron": schedule.cron, "timezone": schedule.zone.key}


def next_run(schedule: Schedule, now: datetime) -> datetime:
    """Return the first time after `now` that the schedule names, in the schedule's time zone."""
    zone = schedule.zone
    if not schedule.every:
        # As in Prefect, a time that the clocks skip runs an hour later, and one that they repeat runs the first time.
        earlier = now.astimezone(zone).replace(tzinfo=None) - timedelta(hours=1)
        instants = (time.replace(tzinfo=zone).astimezone(UTC) for time in times_after(str(schedule.cron), earlier))
        return next(instant for instant in instants if instant > now).astimezone(zone)
    interval = duration(schedule.every)
    clock = zone if interval.days else UTC  # as in Prefect, days keep their hour when the clocks change
    start = _anchor(schedule).astimezone(clock)
    return (start + ((now.astimezone(clock) - start) // interval + 1) * interval).astimezone(zone)
