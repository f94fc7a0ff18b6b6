import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import pandas as pd
import pytest

from igarape.data.checks.expectation import Expectation
from igarape.data.checks.settings import Check
from igarape.data.checks.suite import run_suite
from igarape.data.checks.verify import verify
from igarape.data.reading.read import read_files
from igarape.data.reading.settings import ReadSettings
from igarape.storage.tables import from_bytes
from tests.paths import CASES
from tests.tables import to_bytes

HUMIDITY = {"column": "umidade", "min": 0, "max": 100}


def run(table, *checks, required=(), target=None):
    checks = [Check.model_validate(check) for check in checks]
    table = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)
    return verify(table, checks, required=required, target=target, where="a.csv", today=date(2024, 3, 31))


def dropped(values, **rule):
    verdict = run({"x": values}, {"column": "x", "on_fail": "drop", **rule})
    assert verdict.failure is None
    return verdict.dropped.tolist()


def dates(*written, **options):
    return pd.Series(pd.to_datetime(list(written), format="ISO8601")).dt.tz_localize(options.get("zone"))


def case(name):
    return pd.read_csv(CASES / "validation-passes-on-nothing" / name)


def test_a_good_file_passes_quietly(capfd):
    verdict = run(case("good.csv"), HUMIDITY, required=["DATA"], target="Umidade")
    assert (verdict.failure, verdict.findings, len(verdict.dropped), len(verdict.offending)) == (None, [], 0, 0)
    assert [outcome.passed for outcome in verdict.outcomes] == [True] * 4
    assert verdict.outcomes[-1].examined == 10
    assert verdict.report["success"]
    assert verdict.report["results"][-2]["expectation_config"]["type"] == "expect_column_values_to_be_between"
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("header_only.csv", "it has 0 rows"),
        ("all_blank.csv", "10 of 10 values are missing, so nothing was checked"),
        ("out_of_range.csv", "not so in 2 of 10 rows: row 3 (140), row 8 (-9999)"),
    ],
)
def test_a_bad_file_stops_with_the_cause(name, said):
    heading, line, _ = run(case(name), HUMIDITY).failure.say().splitlines()
    assert "a.csv" in heading
    assert said in line


@pytest.mark.parametrize("dtype", ["float64", "str", "datetime64[us]"])
def test_no_rule_passes_on_a_blank_column(dtype):
    rules = [{"min": 0}, {"max": "2024-01-01"}, {"in": ["a"]}, {"pattern": "a"}, {"unique": True}, {"max_age": 3}]
    verdict = run({"x": pd.Series([None, None], dtype=dtype)}, *({"column": "x", **rule} for rule in rules))
    assert [outcome.passed for outcome in verdict.outcomes[1:]] == [False] * len(rules)
    assert verdict.failure.say().count("nothing was checked") == len(rules)


def test_a_warning_keeps_the_rows():
    verdict = run(case("out_of_range.csv"), HUMIDITY | {"on_fail": "warn"})
    assert (verdict.failure, len(verdict.dropped)) == (None, 0)
    assert "row 3 (140), row 8 (-9999)" in str(verdict.findings[0])
    assert verdict.offending[["row", "umidade"]].to_numpy().tolist() == [[3, 140], [8, -9999]]


def test_rows_keep_their_numbers_after_others_have_gone():
    table = pd.DataFrame({"umidade": [50, 100.25, np.inf], "row": 0}, index=[4, 9, 11])
    verdict = run(table, HUMIDITY | {"on_fail": "drop"})
    assert verdict.dropped.tolist() == [9, 11]
    assert "Dropped 2 rows" in str(verdict.findings[0])
    assert "linha 10 (100,25)" in verdict.findings[0].text.say("pt-BR")
    assert list(verdict.offending) == ["check", "row_", "umidade", "row"]


def test_every_offender_is_dropped_and_few_are_shown():
    verdict = run({"umidade": np.arange(1000)}, HUMIDITY | {"on_fail": "drop"})
    assert verdict.dropped.tolist() == list(range(101, 1000))
    assert (verdict.outcomes[1].failed, len(verdict.outcomes[1].examples)) == (899, 8)
    assert len(json.dumps(verdict.report, allow_nan=False)) < 3000


def test_missing_columns_are_named_with_a_hint():
    failure = run({"umidade": [1, 2]}, {"column": "zzz", "min": 0}, required=["humidade"], target="y").failure.say()
    assert "no column 'humidade' (did you mean 'umidade'?)" in failure
    assert "no column 'y' among umidade" in failure
    assert "no column 'zzz'" in failure


@pytest.mark.parametrize(("values", "said"), [([None, "a", "a"], "only value is a"), ([np.nan] * 3, "3 of 3 values")])
def test_a_target_must_vary(values, said):
    assert said in run({"y": values}, target="y").failure.say()


def test_dropping_must_leave_something_to_learn():
    assert "drop all 2 rows" in run({"umidade": [200, 300]}, HUMIDITY | {"on_fail": "drop"}).failure.say()
    table = {"umidade": [1, 2, 300], "y": [0, 0, 1]}
    assert "fewer than two" in run(table, HUMIDITY | {"on_fail": "drop"}, target="y").failure.say()


def test_ranges_include_their_ends_and_skip_missing_values():
    assert dropped([-0.1, 0, None, 5, 5.1], min=0, max=5) == [0, 4]
    assert dropped(pd.array([1, None, -1], "Int32"), min=0) == [2]


@pytest.mark.parametrize("zone", [None, "America/Manaus"])
def test_a_range_of_dates_takes_whole_local_days(zone):
    values = dates("2023-12-31 23:00", "2024-01-01", None, "2024-01-31 23:30", "2024-02-01", zone=zone)
    assert dropped(values, min=date(2024, 1, 1), max="2024-01-31") == [0, 4]


@pytest.mark.parametrize(
    ("values", "rule", "said"),
    [
        (["1", "n/d"], {"min": 0}, "text, such as 'n/d'"),
        (dates("2024-01-01"), {"min": 2020}, "holds dates"),
        ([1.5], {"min": "2024-01-01"}, "not dates"),
        ([1.5], {"in": ["AM"]}, "another type"),
    ],
)
def test_a_drop_that_cannot_be_applied_stops(values, rule, said):
    assert said in run({"x": values}, {"column": "x", "on_fail": "drop", **rule}).failure.say()


def test_sets_compare_as_the_column_does():
    assert dropped(["12", "012", "Pará", "pará", "TRUE", None], **{"in": [12, "Pará", True]}) == [1, 3]
    assert dropped([1.0, 2.0, 3.0, None], **{"in": ["01", 2]}) == [2]
    assert dropped([True, False], **{"in": [True]}) == [1]
    assert dropped(dates("2024-01-01", "2024-01-02", None), **{"in": [date(2024, 1, 1)]}) == [1]
    assert dropped(pd.Categorical(["a", "b"]), **{"in": ["a"]}) == [1]


def test_a_pattern_is_for_the_whole_value_unless_it_is_anchored():
    assert dropped(["AM", "AMX", "am", None], pattern="AM|PA") == [1, 2]
    assert dropped(["AM", "AMX", "XAM"], pattern="^AM") == [2]
    assert dropped(["am", "x"], pattern="(?i)AM") == [1]
    assert dropped([1302603.0, None, 13.0], pattern=r"\d{7}") == [2]
    assert dropped(["São Luís", "a-b"], pattern=r"\w+ [\w]+") == [1]


@pytest.mark.parametrize("pattern", ["(1+)+", r"(\w+\s?)*", "^(1|11)+$", r"(?P<n>\d+\s?)+\b", r"(1+\u00e9?|\\u)+"])
def test_a_pattern_that_would_backtrack_for_ever_finishes(pattern):
    assert dropped(pd.Series(["1" * 5000 + "!ã\n", "1"], dtype=object), pattern=pattern) == [0]


def test_repeats_are_all_shown_and_the_first_survives_a_drop():
    assert "row 1 ('a'), row 3 ('a')" in run({"x": ["a", "b", "a", None, None]}, {"unique": "x"}).failure.say()
    assert dropped(["a", "b", "a", None, None, "a"], unique=True) == [2, 5]


def test_columns_are_unique_together():
    table = {"station": ["a", "a", "b", "a"], "day": dates("2024-01-01", "2024-01-02", "2024-01-01", "2024-01-01")}
    for check in ({"unique": ["station", "day"]}, {"columns": ["station", "day"], "unique": True}):
        assert "row 1 ('a', 2024-01-01), row 4 ('a', 2024-01-01)." in run(table, check).failure.say()


def test_the_repeat_that_survives_is_one_that_other_checks_keep():
    table = {"id": [1, 1, 2], "umidade": [500, 50, 50]}
    verdict = run(table, {"unique": "id", "on_fail": "drop"}, HUMIDITY | {"on_fail": "drop"})
    assert verdict.dropped.tolist() == [0]
    assert len(verdict.findings) == 1


def test_several_rules_on_one_column_do_not_disturb_each_other():
    check = {"column": "x", "not_null": True, "min": 10, "pattern": r"\d\d", "on_fail": "drop"}
    verdict = run({"x": [None, 5, 50, 500]}, check, check, required=["x"])
    assert [outcome.failed for outcome in verdict.outcomes[2:]] == [1, 1, 2] * 2


def test_row_counts():
    verdict = run({"x": [1, 2, 3]}, *({"rows": limits} for limits in (3, {"min": 3}, {"min": 4}, {"max": 2})))
    assert [outcome.passed for outcome in verdict.outcomes[1:]] == [True, True, False, False]
    assert "at least 4 rows: it has 3 rows" in verdict.failure.say()


def test_freshness():
    table = {"day": dates("2020-01-01", "2024-02-29 08:00"), "year": [2021, 2022]}
    ages = [("day", "31 days"), ("day", "1 month"), ("year", "2 years"), ("day", "30d"), ("year", "1 year")]
    verdict = run(table, *({"column": column, "max_age": age} for column, age in ages))
    assert [outcome.passed for outcome in verdict.outcomes[1:]] == [True, True, True, False, False]
    assert "day reaches 2024-03-01 or later: its newest date is 2024-02-29 08:00" in verdict.failure.say()


def test_an_exception_inside_the_library_is_a_failure():
    broken = Expectation("ExpectColumnValuesToBeBetween", {"column": "x", "min_value": 0})
    [result] = run_suite(pd.DataFrame({"x": ["a"]}), [broken])
    assert not result.success
    assert result.error
    assert "site-packages" not in str(result)


def test_the_report_is_the_same_every_time():
    assert run(case("out_of_range.csv"), HUMIDITY).report == run(case("out_of_range.csv"), HUMIDITY).report


def test_threads_each_get_their_own_verdict():
    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(lambda n: len(dropped([0] + [9] * n, max=1)), range(8)))
    assert counts == list(range(8))


def test_a_mark_that_stands_once_is_a_gap_to_all_but_a_check_of_its_range(tmp_path):
    def read(path, **settings):
        return from_bytes(to_bytes(read_files([("a.csv", path)], ReadSettings(**settings)).table))

    once, twice = CASES / "validation-passes-on-nothing" / "out_of_range.csv", tmp_path / "twice.csv"
    twice.write_text("umidade,vento\n60,-9999\n-9999,2\n")
    assert read(once)["umidade"].count() == 9
    assert "2 of 10 rows: row 3 (140), row 8 (-9999)" in run(read(once), HUMIDITY).failure.say()
    assert "1 of 9 rows: row 3 (140)." in run(read(once, missing=-9999), HUMIDITY).failure.say()
    assert run(read(twice), HUMIDITY).failure is None


def test_a_compound_unique_skips_rows_that_lack_a_part():
    table = {"a": ["x", "x", "y", "y"], "b": [None, None, 1, 1]}
    verdict = run(table, {"unique": ["a", "b"], "on_fail": "drop"})
    assert (verdict.dropped.tolist(), verdict.outcomes[-1].examined) == ([3], 2)
