"""Short histories of refreshes that are made to trip the gate."""

import numpy as np
import pandas as pd
import pytest

from igarape.data.prepare.apply import apply_steps
from igarape.lifecycle.refresh.evidence import losses_on
from igarape.study.load import parse_study
from tests.kinds.forecast import studies as forecasts
from tests.lifecycle.refresh.histories import Life, World
from tests.lifecycle.refresh.seasons import SERIES
from tests.ml.supervised.studies import study_of
from tests.paths import needs_public_data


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
    assert lived([spiked], kind) == lived([slipped], kind, rows=1) == [spikes_hold]
    assert lived([clean, slipped, slipped, slipped], kind) == [False, True, True, False]


def swapped(table):
    return table.rename(columns={"a": "b", "b": "a"})


def misaligned(table):
    return table.assign(y=np.roll(table["y"], 1))


def without_the_highest(table):
    return table.drop(table["y"].astype("category").cat.codes.sort_values(kind="stable").index[-len(table) * 3 // 10 :])


def leaking(table):
    return table.assign(c=table["c"].mean() + table["y"].rank(pct=True))


@pytest.mark.parametrize("kind", ["regression", "classification"])
@pytest.mark.parametrize("model", ["tree", "knn"])
@pytest.mark.parametrize(
    "fault", [swapped, misaligned, without_the_highest, leaking, lambda table: table.drop(columns="a")]
)
def test_other_faults_never_put_a_far_worse_model_into_use(kind, model, fault):
    world = World(np.random.default_rng(2), kind, in_time=False)
    table, fresh = world.rows(900), world.rows(2000)
    life = Life(study_of(kind, models=[model]), table[:800])
    life.refresh(fault(table))
    before, now = (
        losses_on(life.study, each.in_use, fresh, fresh).model.mean() for each in (life.before, life.champion)
    )
    assert now < 1.5 * before


def test_a_column_that_is_gone_for_good_is_done_without():
    world = World(np.random.default_rng(2), "regression", in_time=True)
    table = world.rows(690)
    life = Life(study_of("regression", time="day", models=["linear"]), table[:600])
    assert [life.refresh(table[:rows].drop(columns="a"))[0].held for rows in (630, 660, 690)] == [True, True, False]


@needs_public_data
@pytest.mark.parametrize("factor", [1000, 0.001, 1.5])
def test_the_grid_follows_a_new_unit_through_its_lags(factor):
    study, source = SERIES["grid"][0]()
    source.loc[source["din_instante"] >= "2021-03-01", "val_cargaenergiamwmed"] *= factor

    def published(month):
        rows = source[source["din_instante"] < f"2021-{month:02}-01"]
        return apply_steps(rows, study.prepare, lookup_tables={}, code={}).table

    life = Life(study, published(3))
    assert not life.refresh(published(4))[1].takes_over or factor == 1.5
    assert any(life.refresh(published(month))[1].takes_over for month in (5, 6))


def months(table, count):
    return table[table["date"] < table["date"].unique()[count]].reset_index(drop=True)


def test_a_lost_series_is_held_until_it_returns_or_stays_away():
    table = forecasts.walks(4)
    fewer, study = table[table["town"] != "t002"], forecasts.study_of(group="town", models="ets")
    life = Life(study, months(table, 90))
    first = life.refresh(months(fewer, 91))[0]
    assert first.held and "Missing: 90 rows" in str(first.signs[0]) and "t002" in str(first.signs[0])
    assert life.refresh(months(table, 91).query("town != 't002' or date < '2010'"))[0].held
    assert not life.refresh(months(table, 92))[0].held
    assert [life.refresh(months(fewer, count))[0].held for count in (93, 94, 95)] == [True, True, False]


def test_an_older_copy_of_a_forecasts_file_is_held():
    table = forecasts.series()
    life = Life(forecasts.study_of(models="ets"), months(table, 100))
    assert [each.code for each in life.refresh(months(table, 99))[0].signs] == ["periods-lost"]
    assert not life.refresh(months(table, 101)[12:].reset_index(drop=True))[0].held
