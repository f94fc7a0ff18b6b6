from datetime import datetime, timedelta

import pytest

from igarape.core.durations import parse_zone
from igarape.core.errors import StudyError
from igarape.core.schedule import duration
from tests.stages import study_of


def study(**keys):
    return study_of("regression", target="y", time="t", **keys)


@pytest.mark.parametrize(("written", "minutes"), [("1h30m", 90), ("90 min", 90), ("1.5 hr", 90), ("2 Weeks", 20_160)])
def test_a_schedule_and_a_step_read_the_same_lengths(written, minutes):
    both = study(schedule={"every": written}, prepare=[{"resample": {"every": written, "columns": {"y": "mean"}}}])
    assert duration(both.schedule.every) == timedelta(minutes=minutes)
    assert both.prepare[0].action.every.minutes == minutes


@pytest.mark.parametrize(
    ("written", "age"), [("3mo", "3 months"), ("1y", "1 years"), (10, "10 days"), ("1w3d", "10 days")]
)
def test_ages(written, age):
    assert study(checks=[{"column": "t", "max_age": written}]).checks[0].max_age == age


@pytest.mark.parametrize("written", ["3m", "3M"])
def test_a_step_refuses_what_may_be_minutes_or_months(written):
    with pytest.raises(StudyError, match="minutes or months"):
        study(prepare=[{"resample": {"every": written, "columns": {"y": "mean"}}}])


@pytest.mark.parametrize("written", ["UTC-4", "gmt −04:00", "America/Manaus", "america/manaus"])
def test_a_schedule_and_a_step_read_the_same_zones(written):
    step = {"timestamp": {"date": "t", "from_zone": "UTC", "to_zone": written}}
    both = study(schedule={"cron": "0 6 * * *", "timezone": written}, prepare=[step])
    for zone in (both.schedule.zone, parse_zone(both.prepare[0].action.to_zone)):
        assert zone.utcoffset(datetime(2024, 1, 1)) == timedelta(hours=-4)
