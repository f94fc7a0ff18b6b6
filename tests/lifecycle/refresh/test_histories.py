"""The gate over whole histories of refreshes, simulated and public."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

from tests.lifecycle.refresh.histories import history
from tests.lifecycle.refresh.seasons import SERIES, refreshes
from tests.paths import needs_public_data


@pytest.mark.parametrize("count", [40, pytest.param(200, marks=pytest.mark.exhaustive)])
def test_simulated_histories(count):
    steps = pd.DataFrame([step for seed in range(count) for step in history(seed)])
    assert steps[steps["took_over"] & (steps["harm"] > 1.5)].empty
    assert steps[steps["clean"]]["held"].mean() <= 0.02 and steps[steps["clean"]]["took_over"].mean() > 0.95
    shifts = steps[steps["since_shift"] == 2]
    assert len(shifts) > count / 5 and shifts["followed"].all()
    assert (steps["harm"] > 1.5).sum() > count / 2


@needs_public_data
@pytest.mark.parametrize("name", SERIES)
@pytest.mark.parametrize("most", [12, pytest.param(None, marks=pytest.mark.exhaustive)])
def test_the_seasons_of_real_series_are_not_held(name, most):
    held = [examination.held for _, examination, _ in islice(refreshes(name), most)]
    assert len(held) >= 10 and np.mean(held) <= 0.02
