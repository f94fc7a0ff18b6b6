from datetime import date
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from igarape.data.sources.inline import Dataset
from igarape.data.sources.settings import Source
from igarape.data.sources.tables import shipped_table, simulated_table, typed_table


def simulate(**keys):
    return simulated_table(Source(generate=keys).generate)


def typed(rows):
    return typed_table(Source(rows=rows).rows)


def test_whole_numbers_are_drawn_a_column_at_a_time():
    table = simulate(seed=42, rows=500, columns={"area": {"randint": [10, 100]}, "road": {"randint": [1, 20]}})
    random = np.random.RandomState(42)
    assert table["area"].tolist() == random.randint(10, 100, 500).tolist()
    assert table["road"].tolist() == random.randint(1, 20, 500).tolist()


def test_blocks_by_row_are_randn_around_each_centre():
    centres = [(2, 2), (8, 3), (4, 7), (8, 8)]
    blocks = [
        {"rows": 50, "by": "row", "columns": {"x": {"normal": [x, 1]}, "y": {"normal": [y, 1]}}} for x, y in centres
    ]
    random = np.random.RandomState(42)
    expected = np.vstack([random.randn(50, 2) + centre for centre in centres])
    assert (simulate(blocks=blocks).to_numpy() == expected).all()


def test_blocks_follow_one_another_and_a_constant_draws_nothing():
    table = simulate(
        blocks=[
            {"rows": 1000, "columns": {"use": {"normal": [2.5, 0.4]}, "odd": 0, "peak": {"normal": [3, 0.5]}}},
            {"rows": 15, "columns": {"use": {"normal": [5.5, 0.3]}, "odd": 1, "peak": {"normal": [6, 0.4]}}},
        ]
    )
    normal = np.random.RandomState(42).normal
    use, peak, odd_use, odd_peak = (
        normal(2.5, 0.4, 1000),
        normal(3, 0.5, 1000),
        normal(5.5, 0.3, 15),
        normal(6, 0.4, 15),
    )
    assert table["use"].tolist() == [*use, *odd_use]
    assert table["peak"].tolist() == [*peak, *odd_peak]
    assert table["odd"].tolist() == [0] * 1000 + [1] * 15


def test_the_other_distributions_are_numpys():
    columns = {"u": {"uniform": [1, 2]}, "n": {"poisson": 3}, "uf": {"choice": ["AM", "PA"]}, "wet": False}
    table = simulate(seed=1, rows=9, columns=columns)
    random = np.random.RandomState(1)
    assert table.to_dict("list") == {
        "u": random.uniform(1, 2, 9).tolist(),
        "n": random.poisson(3, 9).tolist(),
        "uf": random.choice(["AM", "PA"], 9).tolist(),
        "wet": [False] * 9,
    }
    assert table.dtypes.astype(str).tolist() == ["float64", "int64", "str", "bool"]


@pytest.mark.parametrize(
    "rows",
    [[["b", "a"], [1, "x"], [2, None]], [{"b": 1, "a": "x"}, {"b": 2}], {"b": [1, 2], "a": ["x", None]}],
    ids=["lists", "records", "columns"],
)
def test_typed_rows_may_take_any_usual_shape(rows):
    pd.testing.assert_frame_equal(typed(rows), pd.DataFrame({"b": [1, 2], "a": ["x", None]}))


def test_typed_values_keep_their_kind():
    table = typed({2015: [1, None], "cep": ["01310", 69005], "day": [date(2024, 1, 2), None], "wet": [True, False]})
    assert table["2015"].dtype == "float64"
    assert table["cep"].tolist() == ["01310", "69005"]
    assert table["day"][0] == pd.Timestamp("2024-01-02")
    assert table["wet"].tolist() == [True, False]


@pytest.mark.parametrize("name", get_args(Dataset))
def test_every_shipped_table_is_plain(name):
    table = shipped_table(name)
    assert len(table) > 5
    assert table.index.equals(pd.RangeIndex(len(table)))
    assert all(dtype.kind in "ifM" or dtype == "str" for dtype in table.dtypes)


def test_shipped_tables_have_their_own_units_and_labels():
    assert shipped_table("wine").shape == (178, 14)
    assert shipped_table("iris")["target"][0] == "setosa"
    assert shipped_table("diabetes")["age"][0] == 59
    assert shipped_table("elnino")["YEAR"].dtype == "int64"
    assert shipped_table("co2")["date"][0] == pd.Timestamp("1958-03-29")
