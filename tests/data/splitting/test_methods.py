from datetime import date

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.model_selection import train_test_split

from igarape.core.errors import DataError, StudyError
from igarape.data.splitting.split import split_rows
from tests.tables import BareStudy, case, said, study_of


def series(count=100, step="D", start="2024-01-01", **options):
    random = np.random.default_rng(0)
    days = pd.date_range(start, periods=count, freq=step, **options)
    return pd.DataFrame({"day": days, "x": random.random(count), "y": random.random(count)})


def forecasting(ahead, **split):
    return study_of(time="day", split=split, prepare=[{"future": {"column": "x", "ahead": ahead}}])


def flood():
    return case("time-order-shuffled", sep=";", parse_dates=["data"], date_format="%d/%m/%Y")


@pytest.mark.parametrize("stratify", [None, True, "y"])
def test_random_gives_the_rows_of_scikit_learn_in_its_order(stratify):
    rows = series(103).assign(y=lambda rows: np.where(rows["y"] < 0.3, "b", "a"))
    split = split_rows(rows, study_of(split={"method": "random", "stratify": stratify}), classes=rows["y"])
    train, test = train_test_split(range(103), test_size=0.2, random_state=42, stratify=rows["y"] if stratify else None)
    assert (split.train.tolist(), split.test.tolist()) == (train, test)


def test_random_keeps_a_class_of_one_in_training():
    rows = case("rare-class")
    split = split_rows(rows, study_of("tempo", split={"method": "random", "stratify": "yes"}), classes=rows["tempo"])
    assert rows["tempo"][split.test].value_counts().to_dict() == {"seco": 5, "chuva": 3}
    assert "granizo (1 row)" in said(split.findings)["class-not-evaluated"]


def test_random_counts_the_test_rows_that_stand_in_training():
    findings = split_rows(case("duplicates-across-split"), study_of(split="random")).findings
    assert said(findings)["repeats"].startswith("100 rows")
    assert said(findings)["test-in-training"].startswith("30 of the 30 test rows")
    assert findings[-1].level == "alert"


def test_random_counts_the_test_rows_whose_key_stands_in_training_with_another_outcome():
    rows = series().assign(user=np.arange(100) // 10, item=np.arange(100) % 5)
    split = split_rows(rows, study_of(split="random", key=["user", "item"], exclude="day"))
    pairs = rows["user"] * 10 + rows["item"]
    shared = pairs[split.test].isin(pairs[split.train]).sum()
    assert said(split.findings)["key-in-training"].startswith(f"{shared} of the 20 test rows")


@pytest.mark.parametrize(
    ("name", "each", "keys", "named"),
    [
        ("patient_id", 4, {}, True),
        ("patient_id", 4, {"exclude": "patient_id"}, True),
        ("patient_id", 4, {"group": "patient_id"}, False),
        ("patient_id", 1, {}, False),
        ("class_id", 20, {}, False),
        ("idade", 4, {}, False),
    ],
)
def test_an_identifier_on_both_sides_is_offered_as_the_group(name, each, keys, named):
    rows = series().drop(columns="day").assign(**{name: np.arange(100) // each})
    assert ("group-ignored" in said(split_rows(rows, study_of(**keys)).findings)) == named


def test_none_trains_on_every_row_and_says_so():
    split = split_rows(series(5), study_of(split="none"))
    assert split.train.tolist() == split.test.tolist() == [0, 1, 2, 3, 4]
    assert "training scores" in said(split.findings)["training-scores"]


@pytest.mark.parametrize("method", ["stable", "random", "time", "none"])
def test_rows_with_no_outcome_wait(method):
    rows = series().set_axis(range(500, 600))
    rows.loc[[503, 599], "y"] = None
    split = split_rows(rows, study_of(time="day", split=method))
    assert split.pending.tolist() == [3, 99]
    assert {*split.train, *split.test} == set(range(99)) - {3}
    assert "2 rows" in said(split.findings)["unknown-outcome"]


def test_time_holds_out_the_end_of_a_shuffled_file():
    rows = flood()
    split = split_rows(rows, study_of("nivel", time="data"))
    assert rows["data"][split.train].is_monotonic_increasing
    expected = "Training ends at 2024-03-20; the test is the 20 rows from 2024-03-21 to 2024-04-09."
    assert said(split.findings) == {"split-period": expected}


@pytest.mark.parametrize(
    ("rows", "keys", "named"),
    [
        (flood().rename(columns={"nivel": "y"}), {"time": "data", "split": "random"}, "data"),
        (flood().rename(columns={"nivel": "y"}), {}, "data"),
        (pd.concat([series(), series()[::2]], ignore_index=True), {}, "day"),
        (series().drop(columns="day").assign(Ano=np.repeat(range(2010, 2020), 10)), {}, "Ano"),
        (series(9000).sample(100, random_state=0), {}, None),
    ],
)
def test_a_table_in_time_order_that_is_split_at_random_is_named(rows, keys, named):
    finding = said(split_rows(rows, study_of(**keys)).findings).get("time-ignored")
    assert f"by {named} " in finding if named else finding is None


def test_a_moment_is_never_cut_in_two_and_blank_times_are_left_out():
    rows = series(71).assign(day=[*np.repeat(range(2010, 2020), 7), None])
    split = split_rows(rows, study_of(time="day", split={"test": 0.23}))
    assert (split.train.tolist(), split.test.tolist()) == (list(range(56)), list(range(56, 70)))
    assert "1 row" in said(split.findings)["missing-time"]
    assert "from 2018 to 2019" in said(split.findings)["split-period"]


@pytest.mark.parametrize("zone", [None, "America/Manaus"])
@pytest.mark.parametrize("start", [date(2025, 1, 1), "2025-01-01", "2025-01", 2025])
def test_from_takes_a_date_or_a_year(start, zone):
    study = study_of(time="day", split={"from": start})
    assert BareStudy.model_validate(study.model_dump(mode="json")) == study
    assert split_rows(series(400, tz=zone), study).test[0] == 366


@pytest.mark.parametrize(
    ("rows", "ahead", "gap"),
    [
        (series(), "1 day", 1),
        (series(step="MS"), "3 months", 3),
        (series(step="h"), "6 hours", 6),
        (series(step="h", start="2018-11-01 15:00", tz="America/Sao_Paulo"), "1 day", 23),
        (series().assign(day=range(1900, 2000)), "2 years", 2),
    ],
)
def test_a_forecast_leaves_a_gap_as_long_as_its_horizon(rows, ahead, gap):
    split = split_rows(rows, forecasting(ahead))
    assert (len(split.train), split.test[0]) == (80 - gap, 80)


@pytest.mark.parametrize(
    ("rows", "study", "error", "message"),
    [
        (series(), study_of(split="time"), StudyError, "time: COLUMN"),
        (series(), study_of(split={"from": 2024}), StudyError, "time: COLUMN"),
        (series(), study_of(time="day", split={"from": 2030}), DataError, "no test rows"),
        (series(), study_of(time="x", split={"from": "2024-02-01"}), StudyError, "holds numbers"),
        (series().assign(day="May"), study_of(time="day"), DataError, "dates or numbers"),
        (series().assign(day=1), study_of(time="day"), DataError, "the same 'day'"),
        (series(), forecasting("1 year"), DataError, "No training rows"),
        (series(1), study_of(), DataError, "too few rows"),
        (series(3), study_of(split={"method": "random", "test": 0.9}), DataError, "each side"),
        (series(), study_of(split={"stratify": True}), StudyError, "no classes"),
    ],
)
def test_an_impossible_split_says_why(rows, study, error, message):
    with pytest.raises(error, match=message):
        split_rows(rows, study)


def test_a_date_that_could_be_read_two_ways_is_refused():
    with pytest.raises(ValidationError, match="year-month-day"):
        study_of(time="day", split={"from": "01/02/2024"})
