"""A study's schedule as Prefect takes it, and when it is next due."""

from datetime import UTC, datetime, timedelta
from typing import Any

from cronsim import CronSim

from igarape.study.schedule import Schedule, duration

_DAY = timedelta(days=1)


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
        return next(CronSim(str(schedule.cron), now.astimezone(zone)))
    interval = duration(schedule.every)
    due = _anchor(schedule).astimezone(UTC)
    now = now.astimezone(UTC)
    if not interval.days:
        return (due + ((now - due) // interval + 1) * interval).astimezone(zone)
    while due <= now:  # as in Prefect, days are the calendar's, and keep their hour when the clocks change
        due = (due.astimezone(zone) + timedelta(days=interval.days)).astimezone(UTC) + interval % _DAY
    return due.astimezone(zone)
