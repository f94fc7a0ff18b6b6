"""The gate over whole histories of refreshes, simulated and public."""

import numpy as np
import pandas as pd
import pytest

from tests.lifecycle.refresh.histories import history
from tests.lifecycle.refresh.seasons import SERIES, refreshes
from tests.paths import needs_public_data


def test_two_hundred_simulated_histories():
    steps = pd.DataFrame([step for seed in range(200) for step in history(seed)])
    assert steps[steps["took_over"] & (steps["harm"] > 1.5)].empty
    assert steps[steps["clean"]]["held"].mean() <= 0.02 and steps[steps["clean"]]["took_over"].mean() > 0.95
    shifts = steps[steps["since_shift"] == 2]
    assert len(shifts) > 40 and shifts["followed"].all()
    assert (steps["harm"] > 1.5).sum() > 100


@needs_public_data
@pytest.mark.parametrize("name", SERIES)
def test_the_seasons_of_real_series_are_not_held(name):
    held = [examination.held for _, examination, _ in refreshes(name)]
    assert len(held) >= 10 and np.mean(held) <= 0.02
