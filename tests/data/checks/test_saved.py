"""The saved suite, run by Great Expectations alone on the same table, agrees with our verdict."""

from datetime import date

import great_expectations as gx
import numpy as np
import pandas as pd
import pytest

from igarape.core.errors import StudyError
from igarape.data.checks.settings import Check
from igarape.data.checks.verify import verify

TABLE = pd.DataFrame(
    {
        "Preço": [1.0, 12.0, np.nan, 30.0],
        "n": [1, 2, 3, 3],
        "day": pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-03", None]),
        "hour": pd.to_datetime(["2024-01-01 00:00", "2024-01-01 06:00", "2024-01-01 23:00", "2024-01-01 23:30"]),
        "city": ["Belém", "Manaus", None, "Tefé"],
        "wet": [True, False, True, True],
        "blank": np.nan,
    }
)


def verdict(check):
    return verify(TABLE, [Check(**check)], required=["N"], target="n", where="the table", today=date(2024, 1, 10))


@pytest.mark.parametrize(
    ("passing", "failing"),
    [
        ({"column": "preço", "min": 1}, {"column": "preço", "max": 12}),
        ({"column": "day", "min": "2024-01-01"}, {"column": "day", "max": "2024-01-02"}),
        ({"column": "hour", "max": "2024-01-01"}, {"column": "hour", "min": "2024-01-01 05:00"}),
        ({"column": "day", "max_age": 7}, {"column": "day", "max_age": 6}),
        ({"column": "day", "in": ["2024-01-01", "2024-01-02", "2024-01-03"]}, {"column": "day", "in": ["2024-01-01"]}),
        ({"column": "wet", "in": [True, False]}, {"column": "wet", "in": [True]}),
        ({"column": "wet", "max": 1}, {"column": "wet", "min": 1}),
        ({"column": "city", "pattern": r"\w+"}, {"column": "city", "pattern": "[A-Za-z]+"}),
        ({"column": "Preço", "pattern": r"\d\d?"}, {"column": "Preço", "pattern": r"\d"}),
        ({"unique": ["n", "hour"]}, {"unique": ["n"]}),
        ({"not_null": ["n"]}, {"not_null": ["city"]}),
        ({"rows": 4}, {"rows": 5}),
        ({"column": "n", "min": 0}, {"column": "blank", "min": 0}),
        ({"column": "n", "in": [1, 2, 3]}, {"column": "n", "in": ["a"]}),
        ({"column": "city", "unique": True}, {"column": "city", "min": 0}),
        ({"column": "n", "max": 3}, {"column": "n", "min": "2024-01-01"}),
        ({"column": "N", "min": 1}, {"column": "absent", "min": 0}),
        (
            {"expect": "ExpectTableColumnCountToEqual", "with": {"value": 7}},
            {"expect": "column_pair_values_to_be_equal", "with": {"column_A": "N", "column_B": "preço"}},
        ),
        (
            {"expect": "expect_column_values_to_be_between", "column": "n", "with": {"min_value": 2, "mostly": 0.7}},
            {"expect": "expect_column_values_to_match_like_pattern", "column": "city", "with": {"like_pattern": "%"}},
        ),
    ],
)
def test_the_verdicts_agree(passing, failing):
    for check, expected in ((passing, True), (failing, False)):
        ours = verdict(check)
        asset = gx.get_context(mode="ephemeral").data_sources.add_pandas("plain").add_dataframe_asset("rows")
        suite = gx.ExpectationSuite("saved", [each["expectation_config"] for each in ours.report["results"]])
        batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": TABLE})
        assert (ours.failure is None, ours.report["success"], batch.validate(suite).success) == (expected,) * 3, check


def test_a_named_expectation_drops_its_rows_or_else_stops():
    rising = {"expect": "expect_column_values_to_be_increasing", "column": "n", "with": {"strictly": True}}
    assert verdict(rising | {"on_fail": "drop"}).dropped.tolist() == [3]
    mean = {"expect": "expect_column_mean_to_be_between", "column": "n", "with": {"max_value": 2}, "on_fail": "drop"}
    assert "it found 2.25" in verdict(mean).failure.say()


@pytest.mark.parametrize(
    ("check", "said"),
    [
        (
            {"expect": "expect_column_mean_to_be_betwen", "column": "n"},
            "Did you mean 'expect_column_mean_to_be_between'",
        ),
        ({"expect": "expect_column_mean_to_be_between", "column": "n", "with": {"minimum": 1}}, "wrong: .*minimum"),
    ],
)
def test_a_mistake_in_a_named_expectation_is_named(check, said):
    with pytest.raises(StudyError, match=said):
        verdict(check)
