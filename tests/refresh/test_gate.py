"""The gate over whole histories of refreshes: simulated, public, and a few that are made to trip it."""

import numpy as np
import pandas as pd
import pytest

from igarape.study.load import parse_study
from tests.paths import needs_public_data
from tests.refresh.histories import Life, World, history
from tests.refresh.seasons import SERIES, refreshes
from tests.supervised.studies import study_of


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


def lived(batches, kind="regression", rows=30, **keys):
    """Return whether each refresh was held. A batch is a function that changes the world's next rows."""
    world = World(np.random.default_rng(0), "regression", in_time=True)
    table = world.rows(600)
    keys = {"models": ["linear"], "target": "y"} | keys if kind == "regression" else keys
    study = parse_study({"name": "test", "kind": kind, "source": {"path": "table.csv"}, "time": "day", **keys})
    life, held = Life(study, table), []
    for batch in batches:
        table = pd.concat([table, batch(world.rows(rows))], ignore_index=True)
        held.append(life.refresh(table)[0].held)
    return held


def clean(rows):
    return rows


def slipped(rows):
    return rows.assign(y=rows["y"] * 1000)


def spiked(rows):
    return rows.assign(y=rows["y"].mask(rows.index < 3, rows["y"] * 1000))


def test_a_slip_made_twice_and_left_in_the_file_stays_held():
    assert lived([slipped, slipped, clean, clean]) == [True] * 4


def test_spikes_in_every_refresh_do_not_confirm_each_other():
    assert lived([spiked] * 4) == [True] * 4


@pytest.mark.parametrize(("column", "reading"), [("y", 0.0), ("a", 0.0)])
def test_a_gauge_that_stays_dead_is_no_lasting_change(column, reading):
    assert lived([lambda rows: rows.assign(**{column: reading})] * 4) == [True] * 4


def test_a_new_unit_is_followed_also_one_row_at_a_time():
    assert lived([slipped] * 4, rows=1)[:3] == [True, True, False]


def test_one_odd_day_that_harms_nothing_holds_only_once():
    assert lived([lambda rows: rows.assign(y=rows["y"] + 15), clean, clean], rows=1) == [True, False, False]


def test_a_tree_that_learnt_spikes_by_heart_stays_out():
    assert lived([spiked, clean, clean], models=["tree"]) == [True] * 3


def test_one_series_of_a_panel_may_change_its_level():
    world = World(np.random.default_rng(1), "regression", in_time=True)
    table = pd.concat(
        [world.rows(690).assign(day=lambda rows: rows["day"] - rows["day"][0], town=town) for town in "pqrstuvw"]
    )
    table = table.assign(day=pd.Timestamp("2020-01-01") + table["day"]).sort_values("day").reset_index(drop=True)
    table.loc[(table["town"] == "p") & (table.index >= 8 * 600), "y"] += 60
    life = Life(study_of("regression", time="day", group="town", models=["linear"]), table[: 8 * 600])
    examinations = [life.refresh(table[: 8 * days])[0] for days in (630, 660, 690)]
    assert [each.held for each in examinations] == [True, True, False] and "30 rows" in str(examinations[0].signs[0])
    assert ", in p" in str(examinations[0].signs[0])


@pytest.mark.parametrize(("kind", "spikes_hold"), [("clustering", True), ("pca", True), ("anomaly", False)])
def test_kinds_with_no_outcome_are_held_by_their_values(kind, spikes_hold):
    assert lived([spiked], kind) == [spikes_hold]
    assert lived([clean, slipped, slipped, slipped], kind) == [False, True, True, False]
