"""What a `resample` would hide: unfinished periods and repeated rows."""

import numpy as np
import pandas as pd
import pytest

from igarape.core.errors import DataError
from tests.data.prepare.tables import cells, said

COUNTS = "- resample: {time: t, every: month, min_coverage: 0, columns: {n: count}}"


def events(per_day, start="2020-01-01", end="2023-01-01", seed=0, unit="D"):
    random, start = np.random.default_rng(seed), pd.Timestamp(start)
    length = (pd.Timestamp(end) - start).days
    after = pd.to_timedelta(np.sort(random.uniform(0, length, random.poisson(per_day * length))), unit="D")
    return pd.DataFrame({"t": (start + after).floor(unit)})


def months(prepared):
    return prepared.table["t"].dt.strftime("%Y-%m").iloc[[0, -1]].tolist()


class TestUnfinished:
    @pytest.mark.parametrize("unit", ["D", "s"])
    @pytest.mark.parametrize(("per_day", "end"), [(1, "2022-12-12"), (3, "2022-12-24"), (50, "2022-12-29")])
    def test_events_that_stop_early_or_start_late(self, prepare, per_day, end, unit):
        prepared = prepare(events(per_day, "2020-01-20", end, unit=unit), COUNTS)
        assert months(prepared) == ["2020-02", "2022-11"]
        assert "only part of the period that starts on 2020-01-01, 2022-12-01" in said(prepared)

    @pytest.mark.parametrize("unit", ["D", "s"])
    @pytest.mark.parametrize("per_day", [0.05, 0.3, 1, 3, 30])
    def test_events_that_come_at_random_keep_their_periods(self, prepare, per_day, unit):
        assert not any(prepare(events(per_day, seed=seed, unit=unit), COUNTS).findings for seed in range(8))

    @pytest.mark.parametrize("every", ["day", "week", "month"])
    def test_nights_and_weekends_are_not_missed(self, prepare, every):
        table = events(200, "2024-04-01", "2024-09-01", unit="s")
        table = table[table["t"].dt.hour.between(8, 17) & (table["t"].dt.day_of_week < 5)]
        assert not prepare(table, COUNTS.replace("month", every)).findings
        assert "only part" in said(prepare(table[table["t"] < "2024-08-21 12:00"], COUNTS.replace("month", every)))

    def test_events_that_come_in_bursts_seldom_lose_one(self, prepare):
        def bursts(seed):
            times = events(0.2, seed=seed, unit="h")["t"].repeat(10)
            return {"t": times.array + pd.to_timedelta(np.arange(len(times)) % 10, "min")}

        assert sum(bool(prepare(bursts(seed), COUNTS).findings) for seed in range(30)) <= 2

    def test_an_outage_does_not_hide_the_end(self, prepare):
        table = events(3, end="2022-12-15")
        assert months(prepare(table[~table["t"].between("2022-08-01", "2022-10-31")], COUNTS))[1] == "2022-11"

    def test_one_series_of_events_may_fall_silent(self, prepare):
        table = pd.concat([events(9).assign(g="a"), events(9, end="2022-12-05").assign(g="b")], ignore_index=True)
        assert len(prepare(table, COUNTS.replace("{time", "{group: g, time")).table) == 72

    @pytest.mark.parametrize(
        "summary",
        ["{x: mean}", "{x: sum}, min_coverage: 1", "{x: sum}, min_coverage: 50%", "{n: count}, min_coverage: 28"],
    )
    def test_readings_begin_and_end_with_each_series(self, prepare, summary):
        spans = {"a": ("2020-01-01", "2020-04-30"), "b": ("2020-01-10", "2020-03-20")}
        table = pd.concat([pd.DataFrame({"t": pd.date_range(*span), "g": g, "x": 1}) for g, span in spans.items()])
        written = f"- resample: {{time: t, group: g, every: month, columns: {summary}}}"
        result = prepare(table.reset_index(drop=True), written).table
        assert list(zip(result["g"], result["t"].dt.month, strict=True)) == [
            *(("a", n) for n in (1, 2, 3, 4)),
            ("b", 2),
        ]

    @pytest.mark.parametrize("stamp", ["MS", "ME", "W", "B"])
    def test_years_of_any_rows(self, prepare, stamp):
        def years(start, end):
            table = {"t": pd.date_range(start, end, freq=stamp), "x": 1}
            return cells(prepare(table, "- resample: {time: t, every: year, columns: {x: mean}}").table["t"].dt.year)

        assert years("2019-01-01", "2022-12-31") == [2019, 2020, 2021, 2022]
        assert years("2019-02-01", "2022-11-30") == [2020, 2021]

    def test_predict_goes_by_trainings_rate(self, prepare):
        trained = {"predicting": True, "facts": prepare(events(3), COUNTS).facts}
        fresh = events(3, "2023-01-01", "2023-03-06")
        assert months(prepare(fresh, COUNTS, **trained)) == ["2023-01", "2023-02"]
        assert months(prepare(fresh, COUNTS, predicting=True)) == ["2023-01", "2023-03"]
        with pytest.raises(DataError, match="only part of the period"):
            prepare(fresh.tail(1), COUNTS, **trained)


def sales(per_day, seed=0):
    table, random = events(per_day, seed=seed), np.random.default_rng(seed)
    product = random.zipf(2, len(table)) % 20
    cost = random.gamma(9, 9, len(table)).round(2)
    return table.assign(bill=table.index, item=product, price=product * 2.5, cost=cost, rate=table["t"].dt.day * 0.1)


class TestRepeats:
    @pytest.mark.parametrize("columns", [[], ["item", "price"], ["item", "rate"], ["cost"], ["bill"]])
    @pytest.mark.parametrize("per_day", [0.2, 3, 30])
    def test_events_that_are_equal_by_chance(self, prepare, columns, per_day):
        assert not any("cop" in said(prepare(sales(per_day, seed)[["t", *columns]], COUNTS)) for seed in range(4))

    @pytest.mark.parametrize("columns", [[], ["item", "price"], ["bill"]])
    @pytest.mark.parametrize("again", [1, 2])
    def test_a_month_that_was_loaded_again(self, prepare, columns, again):
        table = sales(3)[["t", *columns]]
        month = table[table["t"].between("2021-08-01", "2021-08-31")]
        found = said(prepare(pd.concat([table, *[month] * again], ignore_index=True), COUNTS))
        assert f"{again * len(month)} copies" in found and "start on 2021-08-01." in found
        assert f"is {len(month)} instead of {(again + 1) * len(month)}" in found

    def test_one_copy_with_its_bill_number_is_named_and_noted(self, prepare):
        table = sales(3)
        table = pd.concat([table, table.iloc[[40]]], ignore_index=True)
        trained = prepare(table, COUNTS)
        assert f"row {len(table):,}" in said(trained)
        notes = prepare(table, COUNTS, predicting=True, facts=trained.facts).notes
        assert cells(notes) == ["the period holds repeated rows", *[""] * 35]


def summed(prepare, table, every, coverage=0):
    written = f"- resample: {{time: t, group: g, every: {every}, min_coverage: {coverage}, columns: {{y: sum}}}}"
    return prepare(pd.DataFrame({"g": "a", **table}), written).table


@pytest.mark.parametrize("stamp", ["MS", "ME"])
@pytest.mark.parametrize("months", [2, 3, 6])
def test_monthly_rows_make_only_whole_longer_periods(prepare, stamp, months):
    for shift in range(12):
        times = pd.date_range("2015", periods=48 + 2 * shift, freq=stamp)[shift:]
        sums = summed(prepare, {"t": times, "y": 1}, f"{months} months")["y"]
        assert set(sums) == {months} and len(sums) == (48 + 2 * shift) // months + -shift // months


def test_a_month_of_five_weeks_needs_all_five(prepare):
    sundays = pd.date_range("2016-12", "2017-03", freq="W").drop("2017-01-15")
    assert cells(summed(prepare, {"t": sundays, "y": 1}, "month", "100%")["y"]) == [4, None, 4]


def test_a_blank_is_no_zero(prepare):
    times = pd.to_datetime(["2020-01-01", "2020-02-01", "2020-04-01", "2020-05-01", "2020-01-01"])
    table = summed(prepare, {"t": times, "g": [*"aaaab"], "y": [1, None, 2, None, 3]}, "month")
    assert cells(table["y"]) == [1, None, 0, 2, None, 3, 0, 0, 0, None]


@pytest.mark.parametrize("coverage", [0, 1])
def test_a_month_whose_later_rows_are_still_blank_is_unknown(prepare, coverage):
    days = pd.date_range("2020-01-01", "2020-03-31")
    table = summed(prepare, {"t": days, "y": np.where(days < "2020-03-04", 1, np.nan)}, "month", coverage)
    assert cells(table["y"]) == [31, 29, None]


def test_one_series_blanks_cost_no_other_its_last_period_nor_does_a_gap_within_it(prepare):
    days = pd.date_range("2020-01-01", "2020-03-31")
    values = [np.where(days < "2020-03", 1, np.nan), np.where((days < "2020-03-05") | (days > "2020-03-08"), 1, np.nan)]
    table = {"t": days.append(days), "g": np.repeat([*"ab"], len(days)), "y": np.concatenate(values)}
    assert cells(summed(prepare, table, "month", 1)["y"]) == [31, 29, None, 31, 29, 27]
