import pandas as pd
import pytest

from igarape.core.errors import DataError
from tests.data.prepare.tables import cells, days, said


def test_rename_matches_despite_case_and_can_swap(prepare):
    table = prepare({"Área Total": [1], "a": [2], "b": [3]}, "- rename: {área total: area, a: b, b: a}").table
    assert table.iloc[0].to_dict() == {"area": 1, "b": 2, "a": 3}


def test_rename_merges_the_spellings_of_different_years(prepare):
    written = "- rename: {Data: date, DATA (ISO): date, Dia: date}"
    table = prepare({"Data": [None, "b"], "DATA (ISO)": ["a", None]}, written).table
    assert table.to_dict("list") == {"date": ["a", "b"]}
    with pytest.raises(DataError, match="disagree in 1"):
        prepare({"Data": ["x", "b"], "DATA (ISO)": ["a", None]}, written)


def test_rename_never_overwrites(prepare):
    with pytest.raises(DataError, match="has a column 'b' already"):
        prepare({"a": [1], "b": [2]}, "- rename: {a: b}")


def test_columns_are_selected_and_dropped(prepare):
    table = {"a": [1], "b": [2], "2015": [3]}
    assert list(prepare(table, "- select: [2015, A]").table) == ["2015", "a"]
    assert list(prepare(table, "- drop_columns: b").table) == ["a", "2015"]
    with pytest.raises(DataError, match=r"step 1 \(select\): there is no column 'c'"):
        prepare(table, "- select: [a, c]")


def test_every_dropped_row_is_accounted_for(prepare):
    prepared = prepare(
        {"year": [2007, 2008, 2008, None, 2009, 2010], "area": [9, 1, 1, 2, 500, 3]},
        """
        - filter: year > 2007
          why: 2007 is cumulative.
        - drop_duplicates
        - drop_outliers: {area: [0, 100]}
        """,
    )
    assert list(prepared.table.index) == [1, 5]
    assert prepared.aligned
    assert [count.rows for count in prepared.counts] == [5, 4, 3, 2]
    assert [str(finding) for finding in prepared.findings] == [
        "Dropped 1 row of 6: `year > 2007` does not hold. Reason: 2007 is cumulative.",
        "Dropped 1 row of 5: `year > 2007` cannot be told, as a value is missing.",
        "Dropped 1 row of 4: a copy of another row.",
        "Dropped 1 row of 3: 'area' is outside 0 to 100.",
    ]


def test_steps_that_drop_nothing_say_nothing(prepare):
    prepared = prepare({"a": [1, 2]}, "- filter: a > 0\n- drop_duplicates:\n- clip_outliers: {a: {max: 5}}")
    assert (prepared.findings, prepared.counts) == ([], [])


def test_dropping_every_row_stops(prepare):
    with pytest.raises(DataError, match="every one of the 2 rows"):
        prepare({"a": [1, 2]}, "- filter: a > 5")


def test_duplicates_by_key_can_keep_the_last(prepare):
    table = prepare({"k": [1, 1, 2], "v": [1, 2, 3]}, "- drop_duplicates: {columns: k, keep: last}").table
    assert cells(table["v"]) == [2, 3]


def test_rows_with_no_key_are_not_copies_of_each_other(prepare):
    assert len(prepare({"k": [None, None, 1], "v": [1, 2, 3]}, "- drop_duplicates: k").table) == 3


def test_outliers_are_clipped_or_blanked_and_missing_values_left_alone(prepare):
    table = {"x": [-5, 0, None, 100, 140]}
    assert cells(prepare(table, "- clip_outliers: {x: [0, 100]}").table["x"]) == [0, 0, None, 100, 100]
    assert cells(prepare(table, "- blank_outliers: {x: [0, null]}").table["x"]) == [None, 0, None, 100, 140]
    assert cells(prepare(table, "- drop_outliers: {x: {max: 100}}").table["x"]) == [-5, 0, None, 100]
    with pytest.raises(DataError, match="must hold numbers"):
        prepare({"x": ["a"]}, "- clip_outliers: {x: [0, 1]}")


@pytest.mark.parametrize(
    ("old", "settings", "new"),
    [
        (["yes", "no", None], "values: {yes: 1, no: 0}", [1, 0, None]),
        ([1.0, 2.0, None], "values: {1: low}", ["low", "2", None]),
        ([3, 999], "values: {999: null}", [3, None]),
        (["a", "unknown"], "values: {unknown: null}", ["a", None]),
        ([True, False], "values: {true: sim, false: não}", ["sim", "não"]),
        (["012", "12"], "values: {'012': a}", ["a", "12"]),
        (["5more", "4"], "values: {5more: 5}", [5, 4]),
        (["a", "b"], "values: {a: 1}, others: missing", [1, None]),
    ],
)
def test_values_are_mapped(prepare, old, settings, new):
    assert cells(prepare({"x": old}, f"- map: {{column: x, {settings}}}").table["x"]) == new


def test_mapping_names_what_it_missed(prepare):
    with pytest.raises(DataError, match="also holds 'maybe'"):
        prepare({"x": ["yes", "maybe"]}, "- map: {column: x, values: {yes: 1}}")
    assert "never holds yse" in said(prepare({"x": ["yes"]}, "- map: {column: x, values: {yse: sim}}"))


def test_melt_makes_years_numbers_and_pivot_undoes_it(prepare):
    wide = {"country": ["B", "A"], "2019": [1.0, 3.0], "2020": [2.0, None]}
    melt = "- melt: {keep: country, names: year, values: area}\n"
    long = prepare(wide, melt)
    assert long.table.head(3).to_numpy().tolist() == [["B", 2019, 1], ["B", 2020, 2], ["A", 2019, 3]]
    assert (long.aligned, long.counts[-1].rows) == (False, 4)
    back = prepare(wide, melt + "- pivot: {keep: country, names: year, values: area}").table
    pd.testing.assert_frame_equal(back, pd.DataFrame(wide))


def test_melt_does_not_mix_text_with_numbers(prepare):
    with pytest.raises(DataError, match="'code' holds text"):
        prepare({"id": [1], "code": ["x"], "2020": [2]}, "- melt: {keep: id}")
    assert cells(prepare({"id": [1], "a": [float("nan")], "b": ["x"]}, "- melt: {keep: id}").table["value"]) == [
        None,
        "x",
    ]


def test_pivot_refuses_two_values_for_a_cell(prepare):
    with pytest.raises(DataError, match="more than one row has id = 1, n = a"):
        prepare({"id": [1, 1], "n": ["a", "a"], "v": [1, 2]}, "- pivot: {keep: id, names: n, values: v}")


class TestJoin:
    ROWS = pd.DataFrame({"code": [2, 9, None, 1, 9]}, index=[4, 3, 2, 1, 0])
    TOWNS = pd.DataFrame({"Code": [1, 2, None], "people": [10, 20, 30], "uf": ["AM", "PA", "AC"]})

    def join(self, prepare, settings="on: code", rows=ROWS, towns=TOWNS):
        return prepare(rows, f"- join: {{source: {{path: towns.csv}}, {settings}}}", lookup_tables={"join-1": towns})

    def test_rows_keep_their_order_and_unmatched_keys_are_counted(self, prepare):
        prepared = self.join(prepare)
        assert list(prepared.table.index) == [4, 3, 2, 1, 0]
        assert cells(prepared.table["people"]) == [20, None, None, 10, None]
        assert "no match for 2 keys, in 3 rows of 5. One is code = 9." in said(prepared)

    def test_unmatched_rows_can_be_dropped_or_stop_the_run(self, prepare):
        prepared = self.join(prepare, "on: {code: Code}, columns: {uf: state}, unmatched: drop")
        assert prepared.table.to_dict("list") == {"code": [2, 1], "state": ["PA", "AM"]}
        assert prepared.counts[-1].rows == 2
        with pytest.raises(DataError, match="3 of the 5 rows"):
            self.join(prepare, "on: code, unmatched: stop")

    def test_repeated_keys_stop(self, prepare):
        with pytest.raises(DataError, match="more than one row with Code = 1"):
            self.join(prepare, towns=self.TOWNS.assign(Code=[1, 1, 2]))

    def test_keys_of_different_types_stop(self, prepare):
        with pytest.raises(DataError, match="'code' holds numbers here, but 'Code' holds text"):
            self.join(prepare, towns=self.TOWNS.assign(Code=["01", "02", "03"]))

    def test_a_column_is_never_overwritten(self, prepare):
        with pytest.raises(DataError, match="'uf', but the table has one already"):
            self.join(prepare, rows=self.ROWS.assign(uf="RR"))

    def test_several_keys_with_dates(self, prepare):
        rows = {"day": days("2020-01-02", "2020-01-02").as_unit("s"), "uf": ["PA", "AM"]}
        towns = pd.DataFrame({"day": days("2020-01-02", "2020-01-02").as_unit("ns"), "uf": ["AM", "PA"], "v": [1, 2]})
        assert cells(self.join(prepare, "on: [day, uf]", rows, towns).table["v"]) == [2, 1]


@pytest.mark.parametrize("paid", [[True, False, True], [1, 0, None]])
@pytest.mark.parametrize("values", ["{true: 5, false: 7}", "{1: 5, 0: 7}"])
def test_a_gap_does_not_change_how_truth_values_are_mapped_or_stacked(prepare, paid, values):
    assert prepare({"paid": paid}, f"- map: {{column: paid, values: {values}}}").table["paid"][:2].tolist() == [5, 7]
    stacked = prepare({"a": [True] * 3, "paid": paid}, "- melt: {columns: [a, paid], values: v}").table["v"]
    assert stacked[:4].tolist() == [1, 1, 1, 0]


@pytest.mark.parametrize("theirs", [[2019, 2024], pd.to_datetime(["2019-01-01", "2024-01-01"])])
@pytest.mark.parametrize("codes", [[201901], [20191, 20192], [201901, 999999]])
def test_a_month_code_is_not_taken_for_a_year(prepare, theirs, codes):
    written = "- join: {source: {path: a.csv}, latest: {month: year}}"
    with pytest.raises(DataError, match=f"'month' holds '{codes[0]}'"):
        prepare({"month": codes}, written, lookup_tables={"join-1": pd.DataFrame({"year": theirs, "n": [1, 2]})})


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ([1500, 2500], [0, 2000], [1, 2]),
        ([150_000], [1000, 2000], [2]),
        (pd.to_datetime(["2020-05-01"]), [0, 9999], [1]),
    ],
)
def test_the_latest_may_be_a_threshold_or_an_open_end(prepare, ours, theirs, expected):
    side = {"join-1": pd.DataFrame({"since": theirs, "n": [1, 2]})}
    made = prepare({"x": ours}, "- join: {source: {path: a.csv}, latest: {x: since}}", lookup_tables=side)
    assert made.table["n"].tolist() == expected
