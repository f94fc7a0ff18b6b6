import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from igarape.core.errors import DataError
from igarape.core.row_hashes import hash_rows
from igarape.data.splitting.split import split_rows
from tests.tables import case, said, study_of


def table(count, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "a": random.normal(size=count),
            "n": random.integers(100, size=count),
            "c": random.choice(["x", "y", "z"], count),
            "y": random.choice(["dry", "wet"], count, p=[0.7, 0.3]),
        }
    )


def held_out(rows, stratified=False, **keys):
    study = study_of(**keys)
    split = split_rows(rows, study, classes=rows[study.target] if stratified else None)
    assert sorted([*split.train, *split.test, *split.pending]) == list(range(len(rows)))
    return set(rows.index[split.test])


def test_hashes_are_the_same_in_every_release():
    rows = pd.DataFrame({"n": [1.5, None], "t": ["ação", "b"], "d": pd.to_datetime(["2024-01-31", None])})
    assert hash_rows(rows, rows.columns).tolist() == [3295746649596713383, 7813410059723560156]
    assert held_out(pd.DataFrame({"x": range(30), "y": 0})) == {0, 3, 7, 14, 15, 22, 23, 25, 27}


def test_hashes_ignore_how_values_are_stored_but_not_long_numbers():
    days = pd.to_datetime(["2024-01-31"]).as_unit("s")
    one, other = pd.DataFrame({"N": [0], "d": days}), pd.DataFrame({"d": days.as_unit("ns"), "n": [-0.0], "e": [None]})
    assert hash_rows(one, one.columns) == hash_rows(other, other.columns)
    assert len(set(hash_rows(pd.DataFrame({"n": [2**60, 2**60 + 1]}), ["n"]))) == 2


@pytest.mark.parametrize("columns", [["a", "n", "c", "y"], ["n", "c", "y"]])
def test_order_and_storage_do_not_matter_but_the_seed_does(columns):
    rows = table(300)[columns]
    shuffled = rows.sample(frac=1, random_state=1)[columns[::-1]].astype({"n": float})
    assert held_out(shuffled, True) == held_out(rows, True) != held_out(rows, True, split={"seed": 1})


@given(st.integers(0, 1000), st.sampled_from([["a", "n", "y"], ["c", "y"]]))
def test_a_row_keeps_its_side_as_the_table_grows(seed, columns):
    rows = table(1000, seed)[columns]
    assert held_out(rows[:600], True) == held_out(rows, True) & set(range(600))


def test_the_outcome_of_a_test_row_does_not_move_it():
    rows = table(500)
    test = held_out(rows, True)
    rows.loc[list(test), "y"] = rows.loc[list(test), "y"].to_numpy()[::-1]
    assert held_out(rows, True) == test


def test_the_share_reached_is_near_and_reported():
    split = split_rows(table(5000), study_of())
    assert len(split.test) == pytest.approx(1000, abs=85)
    assert said(split.findings).keys() == {"split-share"}
    assert f"({len(split.test) / 5000:.1%})" in said(split.findings)["split-share"]


@given(st.integers(2, 40), st.integers(0, 1000), st.sampled_from([0.05, 0.2, 0.5, 0.9]), st.booleans())
def test_small_tables_get_both_sides(count, seed, share, stratified):
    test = held_out(table(count, seed), stratified, split={"test": share})
    assert max(1, 0.4 * share * count - 1) <= len(test) <= min(count - 1, 1.75 * share * count + 2)


@given(st.integers(0, 1000))
def test_a_rare_class_stands_on_both_sides(seed):
    rows = table(300, seed)
    rows.loc[:3, "y"] = "hail"
    assert 1 <= len(held_out(rows, True) & {0, 1, 2, 3}) <= 2


def test_stratifying_on_request_meets_the_share_in_each_class():
    rows = case("rare-class")
    split = split_rows(rows, study_of("tempo", split={"stratify": True}), classes=rows["tempo"])
    assert rows["tempo"][split.test].value_counts().to_dict() == {"seco": 5, "chuva": 3}
    assert "granizo (1 row)" in said(split.findings)["class-not-evaluated"]
    assert "chuva (3 rows)" in said(split.findings)["rare-class"]


@pytest.mark.parametrize("seed", range(10))
def test_a_row_repeated_thousands_of_times_stays_in_training(seed):
    rows = table(500).take([*range(500), *[0] * 3000]).reset_index(drop=True)
    test = held_out(rows, True, split={"seed": seed})
    assert max(test) < 500
    assert 70 < len(test) < 130


def test_copies_stay_together_even_under_different_identifiers():
    rows = case("duplicates-across-split").assign(id=range(150))
    split = split_rows(rows, study_of(), classes=rows["y"])
    assert set(rows["a"][split.train]).isdisjoint(rows["a"][split.test])
    assert said(split.findings)["repeats"] == "100 rows are repeats of others."
    assert "test-in-training" not in said(split.findings)


@given(st.integers(0, 1000), st.sampled_from([2, 3, 10]), st.sampled_from([3, 60]))
def test_every_category_of_a_lone_feature_can_be_learnt(seed, each, categories):
    rows = pd.DataFrame({"unit": [f"u{number}" for number in range(categories)] * each, "y": 1.0})
    split = split_rows(rows, study_of(split={"seed": seed}))
    assert rows["unit"][split.train].nunique() == categories
    assert len(split.test) >= 0.05 * len(rows)


@pytest.mark.parametrize(
    ("folder", "target", "column"),
    [
        ("unseen-category", "custo", "bioma"),
        ("leading-zero-codes", "visitas", "unidade"),
        ("label-decoding", "risco", "risco"),
    ],
)
def test_the_small_cases_train_and_test_on_every_category(folder, target, column):
    rows = case(folder, dtype={"unidade": str})
    split = split_rows(rows, study_of(target, exclude=["cep"]), classes=rows.get("risco"))
    assert rows[column][split.train].nunique() == rows[column][split.test].nunique() == 3


@pytest.mark.parametrize("method", ["stable", "random"])
def test_groups_stay_together_and_blank_groups_do_not(method):
    rows = table(400).assign(n=lambda rows: (rows["n"] % 20).where(rows.index >= 100))
    held = rows.index.isin(held_out(rows, True, group="n", split=method))
    assert set(rows["n"][held].dropna()).isdisjoint(rows["n"][~held].dropna())
    assert 0 < held[:100].sum() < 50


def test_a_key_keeps_a_revised_row_on_its_side():
    rows = table(300).assign(k=range(300))
    assert held_out(rows, key="k") == held_out(rows.assign(a=0.5 * rows["a"]), key="k")


def test_a_single_group_cannot_be_split():
    with pytest.raises(DataError, match="the same 'g'"):
        held_out(table(30).assign(g="one"), group="g")
