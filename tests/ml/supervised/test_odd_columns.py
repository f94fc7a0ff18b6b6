"""Columns that reach a model otherwise than they were meant."""

import numpy as np
import pandas as pd
import pytest

from igarape.ml.leaks.columns import overlaps
from igarape.ml.preprocessing.categories import UNSEEN, CategoryCoder
from igarape.ml.unsupervised.method import _is_unfit
from tests.ml.supervised.studies import simulated, train
from tests.stages import study_of


def test_truth_values_keep_their_category_beside_a_gap():
    coder = CategoryCoder.learn(pd.Series([False, True], name="paid"), {"encode": "onehot"})
    assert coder.codes(pd.Series([1, 0, np.nan]))[:2].tolist() == [1, 0]


def test_a_value_outside_an_order_is_not_ranked_above_it():
    column = pd.Series(["low", "high", "unknown"], name="risk")
    coder = CategoryCoder.learn(column, {"encode": "ordinal", "order": ["low", "high"]})
    assert coder.codes(column).tolist() == [0, 1, UNSEEN]


def test_a_date_that_stands_for_never_can_be_a_feature():
    table = simulated("regression")[:80]
    ends = np.datetime64("2020-01-01", "us") + np.arange(80) * np.timedelta64(1, "D")
    ends[::9] = np.datetime64("9999-12-31")
    assert np.isfinite(train(table.assign(ends=ends), "regression", models="linear").metrics["r2"])


@pytest.mark.parametrize(("back", "leaks"), [("1 week", True), ("8 weeks", False)])
def test_a_lag_of_a_future_target_leaks_unless_it_goes_back_as_far(back, leaks):
    steps = [{"future": {"column": "cases", "ahead": "8 weeks"}}, {"lag": {"columns": "later", "back": back}}]
    study = study_of("regression", time="day", target="later", prepare=steps)
    assert bool(overlaps(["cases", f"later_{back.replace(' ', '_')}_ago"], study)) == leaks


def test_a_code_for_each_row_is_no_measurement():
    assert _is_unfit(pd.Series(np.random.default_rng(0).integers(1_100_000, 5_300_000, 60), name="CO_MUNICIPIO"))
