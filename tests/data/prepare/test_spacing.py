"""Business days, weekly rows, and what carries over from training to `predict`."""

import numpy as np
import pandas as pd
import pytest

from igarape.core.errors import DataError
from igarape.data.splitting.timeline import TimeOrder
from tests.data.prepare.tables import cells, days, said
from tests.ml.supervised.studies import study_of

CARNIVAL = days("2024-02-12", "2024-02-13")
TRADING = pd.bdate_range("2024-01-01", "2024-06-28").difference(CARNIVAL)
ONE_DAY = "- lag: {time: t, columns: x, back: 1 day}\n- future: {time: t, column: x, ahead: 1 day, into: y}"


def series(times):
    return pd.DataFrame({"t": times, "x": np.arange(len(times))})


def at(prepared, day):
    return prepared.table.set_index("t").loc[day]


class TestBusinessDays:
    @pytest.mark.parametrize("weekmask", ["1111100", "1111110", "0111110"])
    @pytest.mark.parametrize("hour", [0, 18])
    def test_a_day_is_the_next_row(self, prepare, weekmask, hour):
        times = pd.bdate_range("2024-01-02", "2024-06-28", freq="C", weekmask=weekmask, holidays=list(CARNIVAL))
        prepared = prepare(series(times + pd.Timedelta(hours=hour)), ONE_DAY)
        table = prepared.table
        assert cells(table["x_1_day_ago"]) == [None, *table["x"][:-1]]
        assert cells(table["y"]) == [*table["x"][1:], None]
        assert cells(table["forecast_for"])[:-1] == cells(table["t"])[1:]
        assert [finding.code for finding in prepared.findings] == ["business-days", "holidays"]

    def test_a_week_or_more_is_calendar_time(self, prepare):
        prepared = prepare(series(TRADING), "- lag: {time: t, columns: x, back: [2 days, 7 days, 1 month]}")
        assert list(TRADING[at(prepared, "2024-02-19")[1:].astype(int)]) == list(
            days("2024-02-15", "2024-02-09", "2024-01-19")
        )

    def test_windows_and_periods_expect_only_business_days(self, prepare):
        table = series(TRADING).assign(x=1)
        windows = prepare(table, "- rolling: {time: t, columns: x, over: [3 days, 7 days, 30 days], statistic: sum}")
        assert set(windows.table["x_sum_3_days"][2:]) == {3}
        assert set(windows.table["x_sum_7_days"][4:]) == {3, 4, 5}
        assert windows.table["x_sum_30_days"][22:].notna().all()
        months = prepare(table, "- resample: {time: t, every: month, columns: {x: sum}, min_coverage: 100%}")
        assert cells(months.table["x"]) == [23, 19, 21, 22, 23, 20]

    def test_a_long_absence_is_a_gap(self, prepare):
        prepared = prepare(series(TRADING[(TRADING < "2024-04-08") | (TRADING > "2024-04-12")]), ONE_DAY)
        assert pd.isna(at(prepared, "2024-04-15")["x_1_day_ago"])

    def test_they_can_be_turned_off(self, prepare):
        prepared = prepare(series(TRADING), "- lag: {time: t, columns: x, back: 1 day, business_days: false}")
        assert pd.isna(at(prepared, "2024-04-15")["x_1_day_ago"]) and not prepared.findings

    def test_a_forecast_passes_over_a_holiday_of_every_year(self, prepare):
        times = pd.bdate_range("2018-01-02", "2020-12-24").difference(days("2018-12-25", "2019-12-25"))
        table = pd.concat([series(times), pd.DataFrame({"x": [0]})], ignore_index=True)
        assert cells(prepare(table, ONE_DAY).table["forecast_for"])[-2:] == [pd.Timestamp("2020-12-28"), None]

    def test_two_rows_to_predict_are_business_days_too(self, prepare):
        facts, fresh = prepare(series(TRADING), ONE_DAY).facts, series(days("2024-07-05", "2024-07-08"))
        table = prepare(fresh, ONE_DAY, predicting=True, facts=facts).table
        assert (cells(table["x_1_day_ago"]), cells(table["forecast_for"].dt.day)) == ([None, 0], [8, 9])

    def test_every_other_day_is_no_run_of_holidays(self, prepare):
        facts = prepare(series(TRADING), ONE_DAY).facts
        assert prepare(series(TRADING[::2]), ONE_DAY, predicting=True, facts=facts).table["x_1_day_ago"].isna().all()

    def test_daily_training_makes_gaps_of_weekends(self, prepare):
        facts = prepare(series(pd.date_range("2023-01-01", periods=60)), ONE_DAY).facts
        assert pd.isna(at(prepare(series(TRADING), ONE_DAY, predicting=True, facts=facts), "2024-04-15")["x_1_day_ago"])

    def test_a_model_stored_without_its_spacing_counts_calendar_days(self, prepare):
        assert at(prepare(series(TRADING), ONE_DAY, predicting=True), "2024-06-28")["forecast_for"].day == 29

    @pytest.mark.parametrize("dropped", [[], ["forecast_for"]])
    def test_training_ends_before_an_outcome_in_the_test(self, prepare, dropped):
        study = study_of("regression", time="t", prepare=[{"future": {"column": "x", "ahead": "1 day"}}])
        line = TimeOrder.of(prepare(series(TRADING), ONE_DAY).table.drop(columns=dropped), study)
        assert line.times[line.training_end(line.cut_at("2024-02-14")) - 1] == pd.Timestamp("2024-02-08")


class TestWeeks:
    SUNDAYS = pd.date_range("2018-12-30", periods=209, freq="7D")

    def test_months_and_years_are_whole_weeks(self, prepare):
        written = """
        - lag: {time: t, columns: x, back: [1 month, 1 year]}
        - rolling: {time: t, columns: x, over: 1 month, statistic: count}
        - future: {time: t, column: x, ahead: 3 months}
        """
        prepared = prepare(series(self.SUNDAYS), written)
        assert prepared.table.iloc[100, 2:].tolist() == [96, 48, 4, self.SUNDAYS[113], 113]
        assert "1 year is taken as 52 weeks" in said(prepared)

    @pytest.mark.parametrize(
        ("written", "pair"),
        [
            ("- calendar: {time: t, parts: [year, week]}", [2020, 53]),
            ("- calendar: {time: t, parts: year}\n- calendar: {time: t, parts: week}", [2020, 53]),
            ("- calendar: {time: t, parts: [year, week], weeks: epidemiological}", [2021, 1]),
            ("- calendar: {time: t, parts: [year, month]}", [2021, 1]),
        ],
    )
    def test_a_week_comes_with_its_own_year(self, prepare, written, pair):
        assert at(prepare(series(self.SUNDAYS), written), "2021-01-03").tolist()[1:] == pair

    def test_iso_weeks_agree_with_pandas(self, prepare):
        times = pd.date_range("1999-12-20", "2030-01-10")
        table = prepare(series(times), "- calendar: {time: t, parts: [year, week]}").table
        assert table[["t_year", "t_week"]].to_numpy().tolist() == times.isocalendar().to_numpy()[:, :2].tolist()

    @pytest.mark.parametrize("code", [202101, "202101", "2021-W01", "2021/1", "01/2021", "SE 1/2021"])
    @pytest.mark.parametrize(("system", "start"), [("epidemiological", "2021-01-03"), ("iso", "2021-01-04")])
    def test_a_code_becomes_its_weeks_first_day(self, prepare, code, system, start):
        written = f"- timestamp: {{week: w, weeks: {system}}}\n- calendar: {{time: time, parts: [year, week]}}"
        table = prepare({"w": [code, None]}, written).table
        assert table.iloc[0, 1:].tolist() == [pd.Timestamp(start), 2021, 1] and table.iloc[1].isna().all()

    def test_a_year_and_a_week(self, prepare):
        written = "- timestamp: {year: y, week: w, weeks: epidemiological}"
        table = prepare({"y": [2014, 2015], "w": ["Semana 53", "Semana 01"]}, written).table
        assert cells(table["time"]) == list(days("2014-12-28", "2015-01-04"))
        with pytest.raises(DataError, match="week 53 of 2015"):
            prepare({"y": [2015], "w": [53]}, written)


class TestOtherSpacing:
    DAILY = series(pd.date_range("2020-01-01", periods=90))

    @pytest.mark.parametrize("frequency", ["2D", "h"])
    @pytest.mark.parametrize(
        "step",
        [
            "rolling: {time: t, columns: x, over: 7 days, statistic: mean}",
            "rolling: {time: t, columns: x, over: 7 days, statistic: count}",
            "resample: {time: t, every: week, columns: {x: sum}, min_coverage: 3}",
        ],
    )
    def test_every_row_is_noted(self, prepare, step, frequency):
        facts = prepare(self.DAILY, f"- {step}").facts
        other = series(pd.date_range("2021-01-04", "2021-02-28 23:00", freq=frequency))
        prepared = prepare(other, f"- {step}", predicting=True, facts=facts)
        assert prepared.notes.str.contains("spaced otherwise").all() and "were 1 day apart" in said(prepared)
        assert "apart" not in said(prepare(self.DAILY, f"- {step}", predicting=True, facts=facts))

    def test_one_row_on_a_months_last_day_is_not_monthly(self, prepare):
        written = "- future: {time: t, column: x, ahead: 1 month}"
        facts = prepare(self.DAILY, written).facts
        table = prepare(series(days("2021-04-30")), written, predicting=True, facts=facts).table
        assert cells(table["forecast_for"]) == [pd.Timestamp("2021-05-30")]
