from functools import partial

import pandas as pd
import pytest

from igarape.core.errors import DataError
from igarape.data.checks.replaying import drop_offenders
from igarape.data.checks.settings import Check
from tests.data.prepare.tables import cells, days, said

WEEK = pd.DataFrame({"t": pd.date_range("2020-01-01", periods=4), "x": [1, -1, 3, 4]})


@pytest.fixture
def predict(prepare):
    return partial(prepare, predicting=True)


HOUSES = """
- rename: {Preço: price, Área: area}
- filter: price > 0
- drop_outliers: {price: [0, 1000], area: [0, 500]}
- derive: {log_price: ln(price), side: sqrt(area)}
- map: {column: log_price, values: {0: null}}
- select: [side, log_price]
"""


def test_what_only_the_target_needs_is_skipped(predict):
    prepared = predict({"área": [4, 9]}, HOUSES, needed=["side"])
    assert prepared.table.to_dict("list") == {"side": [2, 3]}
    assert (prepared.findings, cells(prepared.notes)) == ([], ["", ""])


def test_a_column_that_a_feature_needs_is_named_as_the_file_would_spell_it(predict):
    with pytest.raises(DataError, match=r"no column 'Área', which is needed to make 'side'.*Did you mean 'Arrea'"):
        predict({"Arrea": [4]}, HOUSES, needed=["side"])


def test_a_raw_column_never_passes_for_the_one_derived_in_its_place(predict):
    with pytest.raises(DataError, match="no column 'people'"):
        predict({"income": [100]}, "- derive: {income: income / people}", needed=["income"])


def test_rows_that_training_would_drop_are_kept_with_a_note(predict):
    prepared = predict({"x": [4, -1, 4]}, "- filter: x > 0\n- drop_duplicates")
    assert cells(prepared.table["x"]) == [4, -1, 4]
    assert cells(prepared.notes) == [
        "",
        "training left out such rows (`x > 0` does not hold)",
        "training left out such rows (a copy of another row)",
    ]
    assert not prepared.unusable.any()


def test_a_kept_row_that_a_later_step_cannot_take_gets_only_its_note(predict):
    written = "- filter: m <> 'Total'\n- timestamp: {year: y, month: m}"
    prepared = predict({"y": 2020, "m": ["Total", "jan"]}, written)
    assert list(prepared.table.index) == [1]
    assert "training left out" in prepared.notes[0]
    with pytest.raises(DataError, match="'jab'"):
        predict({"y": 2020, "m": ["Total", "jab"]}, written)


def test_rows_are_dropped_when_a_lag_depends_on_it(predict):
    prepared = predict(WEEK, "- filter: x > 0\n- lag: {time: t, columns: x, back: 1 day}")
    assert cells(prepared.table["x_1_day_ago"]) == [None, None, 3]
    short = "too little history for 'x_1_day_ago'"
    assert cells(prepared.notes) == [short, "left out (`x > 0` does not hold)", short, ""]
    assert "too little history for x_1_day_ago in 2 rows of 3" in said(prepared)


def test_a_filter_on_the_target_keeps_the_rows_that_wait_for_it(predict):
    table = WEEK.assign(x=[1, -1, 3, None])
    prepared = predict(table, "- filter: x > 0\n- lag: {time: t, columns: x, back: 1 day}", target="x")
    assert (prepared.table.loc[3, "x_1_day_ago"], prepared.notes[3]) == (3, "")


@pytest.mark.parametrize("step", ["filter: quality = 'ok'", "drop_outliers: {quality: [0, 1]}"])
def test_a_skipped_drop_that_a_lag_depends_on_is_said(predict, step):
    assert "no column 'quality'" in said(predict(WEEK, f"- {step}\n- lag: {{time: t, columns: x, back: 1 day}}"))


def test_a_window_that_reaches_before_the_file_is_noted(predict):
    prepared = predict(WEEK, "- rolling: {time: t, columns: x, over: 3 days}")
    assert [bool(remark) for remark in prepared.notes] == [True, True, False, False]


def test_history_that_the_model_does_not_read_is_not_missed(predict):
    written = "- lag: {time: t, columns: x, back: [1 day, 7 days]}\n- derive: {change: x - x_1_day_ago}"
    assert cells(predict(WEEK, written, needed=["change"]).notes)[1:] == ["", "", ""]


def test_a_lone_row_has_no_history(predict):
    prepared = predict(WEEK.head(1), "- rolling: {time: t, columns: x, over: 7 days, statistic: sum}")
    assert cells(prepared.table["x_sum_7_days"]) == [None]


def test_the_forecast_moment_needs_neither_the_outcome_nor_distinct_times(predict):
    table = {"t": days("2020-01-01", "2020-01-01"), "heat": [20, 30], "x": [1, 2]}
    prepared = predict(table, "- future: {time: t, column: x, ahead: 1 week, into: y}", needed=["heat"])
    assert cells(prepared.table["forecast_for"]) == list(days("2020-01-08", "2020-01-08"))


def test_thin_periods_are_unusable_and_the_file_ends_on_a_full_one(predict):
    hours = pd.DataFrame({"t": pd.date_range("2020-01-01 20:00", periods=60, freq="h"), "rain": 1.0, "heat": 1.0})
    hours.loc[4:20, "heat"] = None
    written = "- resample: {time: t, every: day, columns: {rain: sum, heat: mean, wind: max}, min_coverage: 22}"
    prepared = predict(hours, written, needed=["rain", "heat"])
    assert cells(prepared.table["t"].dt.day) == [1, 2, 3]
    assert cells(prepared.unusable) == [True, False, False]
    assert cells(prepared.notes) == ["too few readings to predict from", "too few readings for 'heat'", ""]
    with pytest.raises(DataError, match="no column 't'"):
        predict(hours.drop(columns="t"), written)


def test_notes_follow_their_rows_through_a_melt(predict):
    prepared = predict({"k": [1, 99], "a": 1, "b": 2}, "- clip_outliers: {k: [0, 9]}\n- melt: {keep: k}")
    assert cells(prepared.notes) == ["", "", *["clipped ('k' is outside 0 to 9)"] * 2]


@pytest.mark.parametrize("price", [{}, {"price": [float("nan")] * 2}])
def test_only_the_part_of_a_filter_that_names_the_target_is_waived(predict, price):
    made = predict({"kind": ["house", "plot"], **price}, "- filter: kind = 'house' AND price > 0", target="price")
    assert (made.notes != "").tolist() == [False, True]


def test_what_a_check_dropped_in_training_stays_out_of_later_windows(predict):
    checks = [Check.model_validate(each | {"on_fail": "drop"}) for each in ({"column": "x", "min": 0}, {"unique": "t"})]
    rows = pd.concat([WEEK, WEEK[-1:]], ignore_index=True)
    made = predict(rows, "- rolling: {time: t, columns: x, over: 2 days}", checks=partial(drop_offenders, checks))
    assert cells(made.table["x_mean_2_days"]) == [1, 3, 3.5] and "left out" in made.notes[1]


@pytest.mark.parametrize(
    ("rule", "bad"), [({"max": 5}, 9), ({"in": [1, 2]}, 9), ({"pattern": "[12]"}, 9), ({"not_null": True}, None)]
)
def test_of_two_copies_the_one_that_passed_the_checks_is_kept(predict, rule, bad):
    rules = [{"unique": "t"}, {"column": "flag"} | rule, {"not_null": "p"}, {"column": "t", "max": "2019-12-31"}]
    checks = partial(drop_offenders, [Check.model_validate(each | {"on_fail": "drop"}) for each in rules])
    days = pd.to_datetime(["2020-01-01", "2020-01-01", "2020-01-02"])
    rows = pd.DataFrame({"t": days, "x": [100, 2, 4], "flag": [bad, 1, 2], "p": [1, 1, None]})
    written = "[{rename: {p: y}}, {rolling: {time: t, columns: x, over: 2 days}}]"
    made = predict(rows, written, checks=checks, facts=None, target="y")
    assert made.table["x_mean_2_days"][2] == 3
