from datetime import date, datetime

import pytest

from igarape.core.errors import StudyError
from igarape.data.checks.settings import Check
from igarape.study.problems import validated


@pytest.mark.parametrize(
    "written",
    [
        {"column": 2015, "min": 0, "max": 0.5, "on_fail": "drop"},
        {"column": "day", "min": date(2020, 1, 1), "max": datetime(2021, 1, 1, 12), "max_age": "2 Weeks"},
        {"columns": ["a", "b"], "unique": True, "in": [1, "01", True, date(2020, 1, 1)], "after": "prepare"},
        {"column": "day", "min": "2020-01-01 12:00", "max": "2020-01-01"},
        {"unique": "a", "not_null": ["a", "b"], "rows": 5},
    ],
)
def test_a_check_survives_a_trip_through_json(written):
    check = Check.model_validate(written)
    assert Check.model_validate(check.model_dump(mode="json")) == check


def test_what_the_pipeline_asks_of_a_check():
    check = Check(column="day", max_age=3, unique=["day", "station"], after="prepare")
    assert (check.columns, check.depends_on_clock, check.after_prepare) == (["day", "station"], True, True)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ({"column": "x"}, "asks nothing"),
        ({}, "asks nothing"),
        ({"min": 0}, "has no column"),
        ({"column": "x", "min": 5, "max": 1}, "Swap"),
        ({"column": "x", "min": "2021-01-01", "max": "2020-01-01"}, "Swap"),
        ({"column": "x", "min": 5, "max": "2020-01-01"}, "alike"),
        ({"column": "x", "min": "0,5"}, "such as 0.5"),
        ({"column": "x", "min": "01/02/2020"}, "2024-12-31"),
        ({"column": "x", "max": float("nan")}, "such as 0.5"),
        ({"column": "x", "pattern": "(a"}, "unclosed group"),
        ({"column": "x", "pattern": r"(a+)\1"}, "backreferences are not supported"),
        ({"column": "x", "pattern": "(?=a)a"}, "look-around"),
        ({"column": "x", "max_age": "soon"}, "7 days"),
        ({"column": "x", "max_age": "5 m"}, "10 days"),
        ({"column": "x", "max_age": "2024 years"}, "use 'min'"),
        ({"column": "x", "min": "2020-01-01 12:00", "max": "2020-01-01 08:00"}, "Swap"),
        ({"rows": {"min": 5}, "on_fail": "drop"}, "no offending rows"),
        ({"column": "x", "min": 0, "on_fail": "drops"}, "Did you mean 'drop'"),
    ],
)
def test_a_wrong_check_says_what_to_do(written, said):
    with pytest.raises(StudyError, match=said):
        validated(Check, written, "study.yaml")
