import json
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator
from pydantic import ValidationError

from igarape.data.columns.choice import candidates
from igarape.data.prepare.action import Forecast
from igarape.data.prepare.settings import ACTIONS, Step, forecast_of
from igarape.data.study import TableStudy
from igarape.study.yaml_text import parse_yaml
from tests.data.prepare.tables import days

EVERY_STEP = """
- rename: {2015: last}
- select: [a, 2015]
- drop_columns: a
- filter: a > 1
  why: Small ones are noise.
- map: {column: a, values: {1: one, 2.5: null, false: 3}}
- drop_duplicates:
- drop_duplicates: true
- drop_duplicates: [a, b]
- drop_outliers: {a: [0, null]}
- clip_outliers: {a: {max: 1.5}}
- blank_outliers: {a: [0, 1]}
- derive: {b: a + 1, one: 1}
- timestamp: {date: d, hour: h, from_zone: UTC, to_zone: America/Manaus}
- resample: {every: day, columns: {a: sum, b: max(a)}, min_coverage: 0.9}
- calendar: season
- lag: {columns: a, back: [1 day, 24h]}
- rolling: {columns: [a], over: 3 Months, min_coverage: 2}
- future: {column: a, ahead: 1 year}
- melt: {keep: a}
- pivot: {keep: a, names: n, values: v}
- join: {source: {path: other.csv}, on: a, columns: [b]}
- municipality: {column: a, state: MG}
- python: own.py:step
"""


class Targeted(TableStudy):
    target: str = "y"

    @property
    def outcome(self):
        return self.target


def study(written, **keys):
    document = {"name": "s", "kind": "k", "source": {"path": "a.csv"}, "prepare": parse_yaml(written, "steps")}
    return Targeted.model_validate(document | keys)


def test_every_step_survives_json_and_meets_the_schema(steps):
    parsed, schema = steps(EVERY_STEP), Step.model_json_schema()
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    assert {step.action.key for step in parsed} == set(ACTIONS)
    for step, written in zip(parsed, parse_yaml(EVERY_STEP, "steps"), strict=True):
        dumped = json.loads(json.dumps(step.model_dump(mode="json")))
        assert Step.model_validate(dumped) == step
        validator.validate(json.loads(json.dumps(written)))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("- derve: {a: b}", "no step 'derve'. Did you mean 'derive'"),
        ("- {filter: a, derive: {a: b}}", "its own dash"),
        ("- {lag: null, columns: a}", "indent its settings"),
        ("- why: no reason", "does nothing"),
        ("- filter:", "valid string"),
        ("- lag: {columns: a, back: 7}", "a number and a unit"),
        ("- lag: {columns: a, back: 0 days}", "must be from 1"),
        ("- lag: {colums: a, back: 1 day}", "Did you mean 'columns'"),
        ("- resample: {every: day, columns: {a: sum}}", "would pass for the whole"),
        ("- resample: {every: day, columns: {a: meen}}", "Did you mean 'mean'"),
        ("- rolling: {columns: a, over: 2 days, min_coverage: 120%}", "nor a share"),
        ("- timestamp: {date: d, from_zone: UTC, to_zone: America/Manaos}", "Did you mean 'America/Manaus'"),
        ("- timestamp: {date: d, to_zone: UTC}", "give both"),
        ("- clip_outliers: {a: [5, 1]}", "is above"),
        ("- python: own.py", "steps.py:clean"),
    ],
)
def test_mistakes_are_explained(steps, written, message):
    with pytest.raises(ValidationError, match=message):
        steps(written)


def test_steps_take_the_studys_time_group_and_target():
    parsed = study(
        "- future: {column: x, ahead: 1 day}\n- lag: {columns: x, back: 1 day, group: []}", time="t", group="g"
    )
    future, lag = (step.action for step in parsed.prepare)
    assert (future.time, future.group, future.into, lag.group) == ("t", ["g"], "y", [])
    assert Targeted.model_validate(parsed.model_dump(mode="json")) == parsed


def test_a_window_of_the_target_leaves_the_row_itself_out():
    assert study("- rolling: {columns: Y, over: 7 days}").prepare[0].action.include_now is False
    with pytest.raises(ValidationError, match="gives the target away"):
        study("- rolling: {columns: y, over: 7 days, include_now: true}")


def test_joined_sources_are_the_studys_side_sources():
    lookup_tables = study("- select: a\n- join: {source: {path: other.csv}, on: a}").side_sources()
    assert {name: source.path for name, source in lookup_tables.items()} == {"join-2": "other.csv"}


FUTURE = "- future: {column: rain, ahead: 2 days, into: later}\n"


def test_a_forecast_is_followed_through_renames(steps):
    forecast = forecast_of(steps(FUTURE + "- rename: {later: y, Rain: today, forecast_for: for}"), "Y")
    assert forecast == Forecast("today", 2, "day", "for", ("for", "y"))
    assert forecast_of(steps(FUTURE), "rain") is None


def test_a_target_derived_from_the_future_is_a_forecast_and_hides_its_source(steps):
    forecast = forecast_of(steps(FUTURE + "- derive: {mm: '\"later\" * 10', y: mm >= 1, label: \"'later'\"}"), "y")
    assert forecast == Forecast(None, 2, "day", "forecast_for", ("forecast_for", "later", "mm", "y"))


@pytest.mark.parametrize("step", ["derive: {rain: ln(rain)}", "drop_columns: rain", "select: [later, t]"])
def test_a_changed_or_dropped_column_is_no_longer_the_present(steps, step):
    assert forecast_of(steps(f"{FUTURE}- {step}"), "later").now is None


def test_nothing_from_the_future_is_an_automatic_feature(prepare):
    written = FUTURE.replace("{", "{time: t, ") + "- derive: {y: later >= 1, weekday: isodow(forecast_for)}"
    table = prepare({"t": days("2020-01-01", "2020-01-03"), "rain": [0, 2]}, written).table
    assert candidates(table, study(written, time="t")) == ["rain", "weekday"]


def test_a_future_that_the_target_does_not_come_from_must_be_placed():
    with pytest.raises(ValidationError, match="future in 'later' would be a feature"):
        study(FUTURE)
    assert study(FUTURE, exclude="Later").forecast is study(FUTURE, features=["later"]).forecast is None


def test_settings_load_no_heavy_library():
    probe = "import sys, igarape.data.prepare.settings, igarape.data.prepare.user_code; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "numpy", "duckdb", "pyarrow"} & set(loaded)
