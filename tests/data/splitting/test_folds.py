import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from igarape.data.splitting.folds import dependence, folds
from tests.tables import case, study_of


def table(count=100):
    return pd.DataFrame({"x": np.random.default_rng(0).random(count), "y": np.arange(count) % 10 == 0})


def panel(days):
    return table(days * 3).assign(day=pd.date_range("2024-01-01", periods=days).repeat(3), place=list("abc") * days)


def test_each_repeat_validates_every_row_once_and_keeps_the_classes_even():
    rows = table()
    made = folds(rows, study_of(), count=5, repeats=2, classes=rows["y"])
    for repeat in (made[:5], made[5:]):
        assert sorted(np.concatenate([held for _, held in repeat])) == list(range(100))
    assert [(len(fit), rows["y"][held].sum()) for fit, held in made] == [(80, 2)] * 10
    assert made[0][1].tolist() != made[5][1].tolist()
    assert made[0][1].tolist() == folds(rows, study_of(), count=5, classes=rows["y"])[0][1].tolist()


@pytest.mark.parametrize("method", [None, "kfold", "stratified"])
def test_copies_stay_together(method):
    rows = case("duplicates-across-split")
    for fit, held in folds(rows, study_of(split="random"), count=5, method=method, classes=rows["y"]):
        assert set(rows["a"][fit]).isdisjoint(rows["a"][held])
        assert len(held) == 30


def test_groups_stay_together_in_as_many_folds_as_there_are_groups():
    rows = panel(10)
    made = folds(rows, study_of(group="place"), count=5)
    assert sorted("".join(set(rows["place"][held])) for _, held in made) == ["a", "b", "c"]


def test_folds_in_time_fit_on_the_past_and_leave_the_gap():
    rows = panel(60).sample(frac=1, random_state=0, ignore_index=True)
    study = study_of(time="day", group="place", prepare=[{"future": {"column": "x", "ahead": "2 days"}}])
    made = folds(rows, study, count=5, repeats=3)
    assert [(len(fit), len(held)) for fit, held in made] == [(30 * number - 6, 30) for number in range(1, 6)]
    assert {(rows["day"][held].min() - rows["day"][fit].max()).days for fit, held in made} == {3}


@given(st.lists(st.sampled_from("aabc"), min_size=1, max_size=9), st.sampled_from([None, "kfold", "time"]))
def test_tiny_tables_get_only_usable_folds(classes, method):
    rows = table(len(classes)).assign(y=classes, day=range(len(classes)))
    for fit, held in folds(rows, study_of(time="day", split="stable"), count=5, method=method, classes=rows["y"]):
        assert len(held)
        assert set(fit).isdisjoint(held)
        assert rows["y"][fit].nunique() >= min(2, rows["y"].nunique())


def test_dependent_rows_share_a_number():
    assert dependence(table(), study_of()) is None
    assert len(set(dependence(case("duplicates-across-split"), study_of()))) == 50
    assert dependence(panel(100), study_of(time="day", group="place")).tolist() == np.repeat(range(10), 30).tolist()
    assert dependence(panel(2), study_of(time="day", group="place")).tolist() == [0, 1, 2] * 2
    assert dependence(panel(20), study_of(time="day", group="place", split="stable")).tolist() == [0, 1, 2] * 20
    assert dependence(panel(20)[::3], study_of(group="place")).tolist() == [0] * 20
