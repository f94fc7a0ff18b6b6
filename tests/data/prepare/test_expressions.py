import json

import pandas as pd
import pytest

from igarape.core.errors import DataError, StudyError
from igarape.data.prepare.expressions import _database
from tests.data.prepare.tables import cells, days, said

TABLE = pd.DataFrame(
    {
        "rain": [0, None, 2.5],
        "n": [1, 2, 0],
        "Sky Cover": ["clear", None, "grey"],
        "day": days("2020-03-01", None, "2021-01-09"),
    },
    index=[7, 3, 5],
)


@pytest.fixture
def derive(prepare):
    return lambda expression, table=TABLE: prepare(table, json.dumps([{"derive": {"y": expression}}]))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("rain >= 1", [0, None, 1]),
        ("CASE WHEN rain >= 1 THEN 'wet' ELSE 'dry' END", ["dry", None, "wet"]),
        ("CASE WHEN rain >= 1 THEN 'wet' WHEN rain IS NULL THEN '?' ELSE 'dry' END", ["dry", "?", "wet"]),
        ("CASE \"sky cover\" WHEN 'grey' THEN 1 ELSE 0 END", [0, None, 1]),
        ("if(rain >= 1, 'wet', 'dry')", ["dry", None, "wet"]),
        ("greatest(rain, 1)", [1, None, 2.5]),
        ("rain > 1 OR n > 1", [0, 1, 1]),
        ("coalesce(rain, 9)", [0, 9, 2.5]),
        ("n / 2", [0.5, 1, 0]),
        ("n * 0.1", [0.1, 0.2, 0]),
        ("month(day)", [3, None, 1]),
        ("day::date + 1", [pd.Timestamp("2020-03-02"), None, pd.Timestamp("2021-01-10")]),
        ("'it''s' -- a comment", ["it's"] * 3),
        ("'Sa\u0303o' = 'São'", [1, 1, 1]),
        (2, [2, 2, 2]),
    ],
)
def test_values_are_computed_row_by_row_and_unknown_stays_unknown(derive, expression, expected):
    table = derive(expression).table
    assert cells(table["y"]) == expected
    assert list(table.index) == [7, 3, 5]


@pytest.mark.parametrize("name", ['a "b"', "<script>x</script>", "=1+1", "it's", "emp.var.rate", "Preço (R$)", "c1"])
def test_any_name_stays_a_name(derive, name):
    quoted = '"' + name.replace('"', '""') + '"'
    assert cells(derive(f"{quoted} + c0", {name: [1, 2], "c0": [10, 20]}).table["y"]) == [11, 22]


def test_names_that_differ_only_in_case_are_told_apart(derive):
    assert cells(derive("T - t", {"T": [5], "t": [2]}).table["y"]) == [3]


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("rain - avg(rain)", "one row at a time"),
        ("geomean(rain)", "one row at a time"),
        ("lead(rain) OVER ()", "one row at a time"),
        ("(SELECT max(c0) FROM rows)", "one row at a time"),
        ("unnest([1, 2])", "one row at a time"),
        ("*", "one row at a time|not one SQL expression"),
        ("random()", "same result"),
        ("now()", "same result"),
        ("age(day)", "same result"),
        ("rain * 1,5", "decimals with a point"),
        ("1; SELECT 2", "not one SQL expression"),
        ("1 FROM rows", "not one SQL expression"),
        ("1) FROM rows WHERE (1", "not one SQL expression"),
        ("exp(-n ** 2)", "Say which you mean"),
        ("day - day", "date_diff"),
    ],
)
def test_only_one_repeatable_row_wise_expression_is_taken(derive, expression, cause):
    with pytest.raises(StudyError, match=f"step 1 .*({cause})"):
        derive(expression)


def test_files_are_out_of_reach(derive, tmp_path):
    file = tmp_path / "own.csv"
    file.write_text("a\n1\n")
    with pytest.raises(StudyError):
        derive(f"(SELECT a FROM read_csv('{file}'))")
    with _database().cursor() as session:
        with pytest.raises(Exception, match="disabled by configuration"):
            session.sql(f"SELECT a FROM read_csv('{file}')")
        with pytest.raises(Exception, match="locked"):
            session.sql("SET enable_external_access = true")


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("rian > 1", "no column 'rian'. Did you mean 'rain'"),
        ('"Sky Cover" = "grey"', "single quotes"),
        ('"Sky Cover" + 1', "'Sky Cover' holds text"),
        ('"Sky Cover"::int', "Could not convert string 'clear'"),
        ("sqr(n)", 'Did you mean "sqrt"'),
        ("current_date", "the clock"),
    ],
)
def test_mistakes_are_explained(derive, expression, message):
    with pytest.raises(DataError, match=message):
        derive(expression)


def test_a_division_by_zero_is_missing_and_said(derive):
    prepared = derive("2 / n")
    assert cells(prepared.table["y"]) == [2, 1, None]
    assert "in 1 row. It was taken as unknown" in said(prepared)


def test_later_expressions_see_earlier_ones(prepare):
    table = prepare(TABLE, "- derive: {wet: rain >= 1, dry: NOT wet, n: n + 1}\n- filter: dry").table
    assert table[["wet", "dry", "n"]].to_numpy().tolist() == [[0, 1, 2]]


@pytest.mark.parametrize("flag", [[True, False], [1, 0], [1.0, 0.0]])
@pytest.mark.parametrize("expression", ["flag", "flag = true", "flag AND true", "flag * 1", "if(flag, 1, 0)"])
def test_yes_and_no_work_alike_however_they_are_held(derive, flag, expression):
    assert cells(derive(expression, {"flag": flag}).table["y"]) == [1, 0]


def test_a_long_expression_is_computed_or_refused(derive):
    assert cells(derive(" + ".join(["n"] * 50)).table["y"]) == [50, 100, 0]
    for terms in (100, 900):
        with pytest.raises(StudyError, match="several parts"):
            derive(" + ".join(["n"] * terms))


def test_a_filter_must_be_a_condition(prepare):
    with pytest.raises(StudyError, match="not a condition"):
        prepare(TABLE, "- filter: n")


def test_a_large_table_keeps_its_order(derive):
    assert derive("n", {"n": range(400_000)}).table["y"].is_monotonic_increasing


@pytest.mark.parametrize("codes", [[1302603, 1302603], [1302603, None]], ids=["whole", "with a gap"])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("code // 100000", 13),
        ("-code // 100000 // 2", -6),
        ("right(code::text, 2)", "03"),
        ("cast(code // 10 AS varchar)", "130260"),
        ("'m' || code || '-' || code / 2", "m1302603-651301.5"),
        ("concat(code, '1.0')", "13026031.0"),
    ],
)
def test_a_gap_in_another_row_changes_no_result(derive, codes, expression, expected):
    assert derive(expression, {"code": codes}).table["y"][0] == expected


def test_format_spells_a_whole_number_alike_with_or_without_a_gap_beside_it(derive):
    made = derive("format('{}-{:.1f}', rain, rain)").table["y"]
    assert cells(made) == ["0-0.0", None, "2.5-2.5"]


def test_a_date_with_a_short_year_is_refused(derive):
    with pytest.raises(StudyError, match="'01/06/20' with its year first"):
        derive("day >= '01/06/20'")


@pytest.mark.parametrize(
    "expression", ["upper(c) LIKE 'SAO%'", "left(c, 3) = 'SAO'", "split_part(c, ' ', 1) IN ('SAO')"]
)
def test_a_merged_label_is_still_found_through_a_function(prepare, expression):
    written, merged = json.dumps([{"derive": {"y": expression}}]), {"c": ["saopaulo"]}
    assert cells(prepare({"c": ["São Paulo", "Recife"]}, written, merged_labels=merged).table["y"]) == [1, 0]


def test_a_code_may_look_like_a_date_beside_a_condition_on_dates(prepare):
    rows = {"day": pd.to_datetime(["2020-06-01"] * 2), "code": ["01-02-03", "x"]}
    assert len(prepare(rows, "- filter: code = '01-02-03' AND day > '2020-01-01'").table) == 1
