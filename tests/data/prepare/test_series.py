import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from igarape.core.errors import DataError
from tests.data.prepare.tables import cells, days, said

GAPPY = pd.DataFrame({"t": days("2020-01-05", "2020-01-01", "2020-01-02", "2020-01-04"), "x": [5, 1, 2, 4]})


def test_a_gap_in_the_dates_is_a_gap(prepare):
    prepared = prepare(
        GAPPY,
        """
        - lag: {time: t, columns: x, back: 1 day}
        - rolling: {time: t, columns: x, over: 2 days, statistic: sum}
        - future: {time: t, column: x, ahead: 1 day, into: next}
        """,
    )
    assert cells(prepared.table["x"]) == [5, 1, 2, 4]
    assert cells(prepared.table["x_1_day_ago"]) == [4, None, 1, None]
    assert cells(prepared.table["x_sum_2_days"]) == [9, None, 3, None]
    assert cells(prepared.table["next"]) == [None, 2, None, 5]
    assert cells(prepared.table["forecast_for"].dt.day) == [6, 2, 3, 5]


@given(
    st.dictionaries(st.tuples(st.sampled_from("ab"), st.integers(0, 12)), st.none() | st.integers(0, 9), max_size=20),
    st.integers(1, 4),
    st.booleans(),
)
def test_lookups_agree_with_a_plain_dictionary(prepare, drawn, span, with_now):
    known = drawn | {("c", 0): 1, ("c", span): 2}
    table = pd.DataFrame([(group, hour, value) for (group, hour), value in known.items()], columns=["g", "h", "x"])
    table = table.assign(t=pd.Timestamp("2020-01-01 20:00") + pd.to_timedelta(table["h"], unit="h"))
    along, length = "time: t, group: g", f"{span} hours"
    result = prepare(
        table,
        f"""
        - lag: {{{along}, columns: x, back: {length}}}
        - rolling: {{{along}, columns: x, over: {length}, statistic: max, min_coverage: 1, include_now: {with_now}}}
        - future: {{{along}, column: x, ahead: {length}}}
        """,
    ).table
    windows = [[known.get((g, h - back - (not with_now))) for back in range(span)] for g, h in known]
    assert cells(result.iloc[:, 4]) == [known.get((g, h - span)) for g, h in known]
    assert cells(result.iloc[:, 5]) == [max((x for x in seen if x is not None), default=None) for seen in windows]
    assert cells(result.iloc[:, 7]) == [known.get((g, h + span)) for g, h in known]


@pytest.mark.parametrize(
    "stamps",
    [("01-01", "02-01", "03-01", "04-01"), ("01-31", "02-28", "03-31", "04-30"), ("01-28", "02-28", "03-28", "04-28")],
)
def test_months_are_calendar_months_however_they_are_stamped(prepare, stamps):
    table = prepare(
        {"t": days(*(f"2023-{stamp}" for stamp in stamps)), "x": [1, 2, 3, 4]},
        """
        - lag: {time: t, columns: x, back: month}
        - rolling: {time: t, columns: x, over: 2 months, statistic: sum}
        - future: {time: t, column: x, ahead: 1 month}
        """,
    ).table
    assert cells(table["x_1_month_ago"]) == [None, 1, 2, 3]
    assert cells(table["x_sum_2_months"]) == [None, 3, 5, 7]
    assert cells(table["x_in_1_month"]) == [2, 3, 4, None]
    assert cells(table["forecast_for"])[:3] == cells(table["t"])[1:]


def test_whole_years_count_as_time(prepare):
    table = {"year": [2010, 2011, 2013, 2014, None], "state": ["AM", "PA", "AC", "RR", "TO"]}
    result = prepare(table, "- future: {time: year, column: state, ahead: 1 year, into: y}").table
    assert cells(result["y"]) == ["PA", None, "RR", None, None]
    assert cells(result["forecast_for"]) == [2011, 2012, 2014, 2015, None]
    with pytest.raises(DataError, match="cannot be counted in days"):
        prepare(table, "- lag: {time: year, columns: state, back: 1 day}")
    with pytest.raises(DataError, match="dates or years, but holds '201901'"):
        prepare({"t": [201901], "x": [1]}, "- lag: {time: t, columns: x, back: 1 year}")


def test_rows_with_no_group_are_no_series(prepare):
    table = {"t": [2000, 2001, 2000, 2001], "g": ["a", "a", None, None], "x": [1, 2, 3, 4]}
    result = prepare(table, "- lag: {time: t, group: g, columns: x, back: 1 year}").table
    assert cells(result["x_1_year_ago"]) == [None, 1, None, None]


@pytest.mark.parametrize(
    "step",
    [
        "lag: {time: t, columns: x, back: 1 day}",
        "rolling: {time: t, columns: x, over: 2 days}",
        "future: {time: t, column: x, ahead: 1 day}",
        "resample: {time: t, every: week, columns: {x: sum}, min_coverage: 5}",
    ],
)
def test_a_forgotten_group_or_a_repeated_row_stops(prepare, step):
    with pytest.raises(DataError, match=r"more than one row has t = 2020-01-01.*`group`"):
        prepare(pd.concat([GAPPY, GAPPY], ignore_index=True), f"- {step}")


def test_a_lag_that_finds_nothing_stops(prepare):
    with pytest.raises(DataError, match="'x_1_hour_ago' would be empty"):
        prepare(GAPPY, "- lag: {time: t, columns: x, back: 1h}")


def test_a_window_needs_its_coverage(prepare):
    def mean(coverage):
        return cells(prepare(GAPPY, f"- rolling: {{time: t, columns: x, over: 4 days{coverage}}}").table.iloc[:, -1])

    assert mean("") == pytest.approx([11 / 3, None, 1.5, 7 / 3])
    assert mean(", min_coverage: 75%") == pytest.approx([11 / 3, None, None, 7 / 3])
    assert mean(", min_coverage: 1") == pytest.approx([11 / 3, 1, 1.5, 7 / 3])


class TestResample:
    HOURS = pd.DataFrame({"t": pd.date_range("2020-01-01", periods=60, freq="h"), "rain": 0.1, "heat": np.arange(60)})

    @pytest.mark.parametrize("coverage", ["22", "90%", "0.9"])
    def test_a_thin_period_is_unknown_and_never_zero(self, prepare, coverage):
        hours = self.HOURS.assign(rain=self.HOURS["rain"].mask(self.HOURS.index.isin([0, 1, 24, 25, 26])))
        columns = "{rain: sum, top: max(heat), n: count(rain), rows: count}"
        prepared = prepare(hours, f"- resample: {{time: t, every: day, columns: {columns}, min_coverage: {coverage}}}")
        assert {name: cells(values) for name, values in prepared.table.items()} == {
            "t": list(days("2020-01-01", "2020-01-02", "2020-01-03")),
            "rain": [2.2, None, None],
            "top": [23, 47, None],
            "n": [22, 21, 12],
            "rows": [24, 24, 12],
        }
        assert "Left 2 periods of 3 unknown" in said(prepared)
        assert not prepared.aligned

    def test_a_sum_that_is_one_reaches_one(self, prepare):
        table = {"t": self.HOURS["t"][:3], "rain": [0.7, 0.29, 0.01]}
        written = "- resample: {time: t, every: day, columns: {rain: sum}, min_coverage: 1}"
        assert cells(prepare(table, written).table["rain"]) == [1]

    def test_events_give_zero_where_nothing_happened(self, prepare):
        fires = {"t": days("2020-03-09", "2020-01-05", "2020-01-05", None), "uf": ["PA", "AM", "AM", "AM"], "ha": 2}
        prepared = prepare(
            fires, "- resample: {time: t, group: uf, every: month, columns: {n: count, ha: sum}, min_coverage: 0}"
        )
        assert cells(prepared.table["uf"]) == ["AM"] * 3 + ["PA"] * 3
        assert cells(prepared.table["n"]) == [2, 0, 0, 0, 0, 1]
        assert cells(prepared.table["ha"]) == [4, 0, 0, 0, 0, 2]
        assert [count.rows for count in prepared.counts] == [3, 6]

    @pytest.mark.parametrize(
        ("every", "start"),
        [
            ("15 minutes", "2021-08-19 10:30"),
            ("week", "2021-08-16"),
            ("3 months", "2021-07-01"),
            ("year", "2021-01-01"),
        ],
    )
    def test_a_period_is_stamped_with_its_start(self, prepare, every, start):
        table = {"t": days("2021-08-19 10:44", "2021-08-19 10:31"), "sky": ["grey", "clear"]}
        result = prepare(table, f"- resample: {{time: t, every: {every}, columns: {{sky: last}}}}").table
        assert result.to_numpy().tolist() == [[pd.Timestamp(start), "grey"]]

    def test_months_of_uneven_length_fill_a_year(self, prepare):
        table = {"t": pd.date_range("2019-01-01", periods=23, freq="MS"), "x": 1}
        result = prepare(table, "- resample: {time: t, every: year, columns: {x: sum}, min_coverage: 100%}").table
        assert cells(result["x"]) == [12, None]


@pytest.mark.parametrize(
    ("times", "unit"),
    [
        (pd.date_range("2021", periods=36, freq="BME"), "months"),
        (pd.date_range("2021", periods=36, freq="ME").append(pd.DatetimeIndex(["2024-01-25"])), "months"),
        (pd.date_range("2021-01-01 07:00", periods=36) + pd.to_timedelta(np.arange(36) * 7 % 10, "min"), "days"),
    ],
)
def test_rows_that_miss_their_time_a_little_are_counted_by_period(prepare, times, unit):
    written = f"""
    - rolling: {{time: t, columns: x, over: 3 {unit}, statistic: sum}}
    - lag: {{time: t, columns: x, back: 2 {unit}}}
    """
    table = prepare({"t": times, "x": np.arange(len(times))}, written).table
    assert (table.iloc[2:, 2] == 3 * table["x"][2:] - 3).all() and (table.iloc[2:, 3] == table["x"][2:] - 2).all()


def test_rows_that_come_more_often_for_a_while_keep_their_own_times(prepare):
    times = pd.date_range("2021", periods=200).union(pd.date_range("2021-03-01", periods=30, freq="h"))
    written = """
    - rolling: {time: t, columns: x, over: 1 day, statistic: count}
    - lag: {time: t, columns: x, back: 1 day}
    """
    values = pd.Series(np.arange(len(times)), times)
    table = prepare({"t": times, "x": values.to_numpy()}, written).table
    assert table["x_count_1_day"].tolist() == values.rolling("1D").count().tolist()
    assert cells(table["x_1_day_ago"]) == cells(values.shift(freq="1D").reindex(times))


def test_the_leeway_follows_the_span(prepare):
    julys = pd.to_datetime([f"{2010 + n}-07-{day}" for n, day in enumerate([5, 20, 8, 25, 10, 12, 28, 3, 15, 27])])
    made = prepare({"t": julys, "x": range(10)}, "- lag: {time: t, columns: x, back: 1 year}").table
    assert cells(made["x_1_year_ago"]) == [None, *range(9)]
    months = {"t": pd.date_range("2020", periods=30, freq="MS"), "x": range(30)}
    with pytest.raises(DataError, match="would be empty"):
        prepare(months, "- lag: {time: t, columns: x, back: 1 week}")
