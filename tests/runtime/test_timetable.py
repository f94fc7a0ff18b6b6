import asyncio
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from pydantic import TypeAdapter, ValidationError

from igarape.core.schedule import Schedule, ScheduleOrText
from igarape.study.timetable import for_prefect, next_run

read = TypeAdapter(ScheduleOrText).validate_python


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"cron": "0 6 * * *", "timezone": "america/manaus"}, "2025-03-08T06:00:00-04:00"),
        ({"cron": "@weekly", "timezone": "UTC"}, "2025-03-09T00:00:00+00:00"),
        ({"every": "6h", "timezone": "America/Sao Paulo"}, "2025-03-07T12:00:00-03:00"),
        ({"interval": "1h 30min", "timezone": "UTC"}, "2025-03-07T13:30:00+00:00"),
        ({"every": "week", "timezone": "America/New_York"}, "2025-03-10T00:00:00-04:00"),
    ],
)
def test_next_run(written, expected):
    schedule = read(written)
    assert next_run(schedule, datetime(2025, 3, 7, 12, tzinfo=UTC)).isoformat() == expected
    assert read(schedule.model_dump(mode="json")) == schedule


def test_checking_a_cron_line_does_not_import_prefect():
    code = "import sys; from igarape.core.schedule import Schedule; Schedule(cron='daily'); print(*sys.modules)"
    assert "prefect" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_shorthands():
    assert read("0 6 * * 1-5") == Schedule(cron="0 6 * * 1-5")
    assert read({"interval": 60}) == Schedule(every="60s")
    assert read("daily") == Schedule(cron="0 0 * * *")
    assert read("every 2 days") == Schedule(every="2 days")


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"cron": "0 6 * *"}, "has 4 fields"),
        ({"cron": "0 25 * * *"}, "bad hour"),
        ({"cron": "0 0 31 2 *"}, "bad day"),
        ({"cron": "0 0 LW * *"}, "Prefect"),
        ({"cron": "0 6 L/4 * *"}, "bad day 'L/4'"),
        ({"cron": "R 6 * * *"}, "bad minute"),
        ({"cron": "*/0 6 * * *"}, "bad minute"),
        ({"cron": "0 6 */2 * 1"}, "or either"),
        ({"every": 6}, "a number and a unit"),
        ({"every": "1 month"}, "For months"),
        ({"every": "1M"}, "minutes or months"),
        ({"every": "0s"}, "between 5 seconds"),
        ({"every": "1d", "timezone": "Manaus"}, "America/Manaus"),
        ({"every": "1d", "timezone": "Etc/Nowhere-at-all-really"}, "such as America/Manaus"),
        ({"every": "1d", "cron": "0 6 * * *"}, "either"),
        ({}, "either"),
    ],
)
def test_a_mistake_is_named(written, message):
    with pytest.raises(ValidationError, match=message):
        read(written)


@pytest.mark.parametrize("timezone", ["America/Manaus", "Europe/Lisbon"])
@pytest.mark.parametrize(
    "written",
    [
        *({"every": every} for every in ("45m", "6h", "1d", "3d", "2w")),
        *(
            {"cron": cron}
            for cron in (
                *("30 6 * * mon-fri", "0 */6 * * *", "0 6 L * *", "0 6 * * 7", "0 6 1 * 1", "0 6 * * 1#2"),
                *("0 6 */2 * *", "0 6 1,15 jan,jul *", "5/20 6 * * *"),
                *("0 6-6 * * *", "0 6 1-1 * *", "0 23/2 * * *", "0 6 10 * 1#2", "0 6 * * fri-mon", "30 1 * * *"),
            )
        ),
    ],
    ids=str,
)
def test_prefect_agrees_on_the_next_run(written, timezone, monkeypatch, tmp_path):
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path))
    from prefect.server.schemas.schedules import CronSchedule, IntervalSchedule

    schedule = read({**written, "timezone": timezone})
    prefects = (IntervalSchedule if schedule.every else CronSchedule)(**for_prefect(schedule))
    year = [datetime(2025, 1, 3, 7, 1, tzinfo=UTC) + timedelta(days=days) for days in range(0, 365, 37)]
    clock_changes = [datetime(2025, *day, hour, 10, tzinfo=UTC) for day in ((3, 30), (10, 26)) for hour in range(3)]
    for now in year + (clock_changes if schedule.cron else []):
        assert asyncio.run(prefects.get_dates(n=1, start=now))[0].timestamp() == next_run(schedule, now).timestamp()
