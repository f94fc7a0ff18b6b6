"""Which windows leave out the present, and which history a prediction cannot do without."""

import numpy as np
import pandas as pd
import pytest

from igarape.core.errors import StudyError
from igarape.data.prepare.apply import apply_steps
from igarape.data.prepare.steps.history import Rolling
from igarape.study.load import parse_study
from igarape.study.yaml_text import parse_yaml
from tests.data.prepare.tables import cells
from tests.ml.supervised.studies import study_of

WINDOW = "rolling: {columns: x, over: 3 days}"
JOIN = "join: {source: {path: other.csv}, on: town, columns: [x, people]}"


def study(*steps):
    return study_of("regression", time="t", prepare=parse_yaml("".join(f"- {step}\n" for step in steps), "steps"))


def holding_now(parsed):
    rolling = [step.action for step in parsed.prepare if isinstance(step.action, Rolling)]
    return [name for action in rolling for name in action.makes() if action.holds_now(name)]


@pytest.mark.parametrize(
    "steps",
    [
        ["derive: {y: x / people}", WINDOW],
        [WINDOW, "derive: {z: X + 1, y: z > 3}"],
        [WINDOW, "rename: {x: y}"],
        ["derive: {y: ln(raw)}", "rename: {raw: x}", WINDOW],
        ["derive: {x: 2 * y}", WINDOW],
        ["map: {column: x, values: {0: none}, into: y}", WINDOW],
        ["resample: {every: day, columns: {y: mean(rain), x: max(rain)}}", WINDOW],
        [WINDOW, "melt: {columns: [x, z], values: y}"],
        [WINDOW, "melt: {keep: [t, x_mean_3_days], values: y}"],
        [JOIN, WINDOW, "derive: {y: x / people}"],
        ["lag: {columns: x, back: 1 day}", "derive: {y: x - x_1_day_ago}", WINDOW],
    ],
)
def test_a_window_of_what_the_target_is_made_from_leaves_out_the_present(steps):
    assert holding_now(study(*steps)) == []


@pytest.mark.parametrize(
    "steps",
    [
        [WINDOW, "future: {column: x, ahead: 1 day}"],
        ["future: {column: x, ahead: 1 day, into: next}", "derive: {y: next / x}", WINDOW],
        ["derive: {wet: x > 1}", "future: {column: wet, ahead: 1 day}", WINDOW],
        [WINDOW, "derive: {y: x_mean_3_days > 1}"],
        [JOIN, WINDOW, "derive: {y: cases / people}"],
        [
            "derive: {y: 'CASE WHEN a > day(t) THEN ln(a)::int END', x: 'CASE WHEN b > day(t) THEN ln(b)::int END'}",
            WINDOW,
        ],
        ["rename: {x: y}", "join: {source: {path: other.csv}, on: town}", WINDOW],
        ["melt: {keep: t, values: y}", "join: {source: {path: other.csv}, on: t}", WINDOW],
        ["lag: {columns: y, back: 1 day}", "rename: {y_1_day_ago: x}", WINDOW],
    ],
)
def test_other_windows_keep_it(steps):
    assert holding_now(study(*steps)) == ["x_mean_3_days"]


def test_one_step_may_have_windows_of_both_kinds():
    parsed = study("derive: {y: 2 * x}", "rolling: {columns: [x, heat], over: 2 days, statistic: sum}")
    table = pd.DataFrame({"t": pd.date_range("2020-01-01", periods=3), "x": [1, 2, 4], "heat": [1, 2, 4]})
    last = apply_steps(table, parsed.prepare, lookup_tables={}, code={}).table.iloc[-1]
    assert (last["x_sum_2_days"], last["heat_sum_2_days"]) == (3, 6)
    assert holding_now(parse_study(parsed.published())) == ["heat_sum_2_days"]
    with pytest.raises(StudyError, match="does not make"):
        study("rolling: {columns: x, over: 2 days, include_now: [x]}")


def test_a_stored_study_keeps_the_windows_that_it_was_trained_on():
    stored = study("derive: {y: 2 * x}", WINDOW).published()
    stored["prepare"][1]["rolling"]["include_now"] = None
    assert holding_now(parse_study(stored)) == ["x_mean_3_days"]


DAYS = pd.DataFrame({"t": pd.date_range("2020-01-01", periods=50), "x": np.arange(50.0), "heat": 20.0})
LAGS = "lag: {columns: [x, heat], back: 1 day}"


def withheld(steps, needed, blank, training=DAYS):
    """Return the rows, of five whose third lacks `blank`, that get no prediction."""
    options = {"steps": study(*steps).prepare, "lookup_tables": {}, "code": {}, "target": "y"}
    fresh = DAYS.head(5).assign(**{blank: [1, 1, None, 1, 1]})
    facts = apply_steps(training, **options).facts
    prepared = apply_steps(fresh, **options, predicting=True, needed=needed, facts=facts)
    assert cells(prepared.notes.str.contains("no prediction")) == cells(prepared.unusable)
    return list(np.flatnonzero(prepared.unusable))


@pytest.mark.parametrize(
    ("steps", "needed", "blank", "rows"),
    [
        ([LAGS, "derive: {y: ln(x + 1)}"], ["x_1_day_ago"], "x", [0, 3]),
        ([LAGS, "derive: {y: x, twice: 2 * x_1_day_ago}"], ["twice"], "x", [0, 3]),
        ([LAGS, "derive: {y: x, told: 'coalesce(x_1_day_ago, 0)'}"], ["told"], "x", []),
        ([LAGS, "derive: {y: x}"], ["heat_1_day_ago"], "heat", []),
        ([LAGS, "future: {column: x, ahead: 1 day}"], ["x", "heat"], "x", [2]),
        ([LAGS, "future: {column: x, ahead: 1 day}"], ["x", "heat"], "heat", []),
        (["derive: {y: x}", WINDOW], ["x_mean_3_days"], "x", [0, 1]),
    ],
)
def test_no_fill_stands_for_the_targets_own_history(steps, needed, blank, rows):
    assert withheld(steps, needed, blank) == rows


def test_a_fill_stands_where_the_model_was_scored_with_it():
    assert withheld([LAGS, "derive: {y: x}"], ["x_1_day_ago"], "x", DAYS[DAYS.index % 4 > 0]) == []
