"""A step that would grow the table too far is refused before it does."""

import numpy as np
import pandas as pd
import pytest

from igarape.core.errors import DataError

ROWS = 1000
NUMBERS = [f"x{number}" for number in range(10)]
TABLE = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=ROWS), "id": np.arange(ROWS), "k": 0, "word": "w" * 8})
TABLE[NUMBERS] = 1.0
SIDES = {"join-1": pd.DataFrame({"k": range(500), "essay": ["w" * 2000] + [""] * 499})}
DAYS = [f"{count} days" for count in range(1, 21)]
ALONG = f"time: day, columns: {NUMBERS}"
GROWING = {
    "pivot: {keep: day, names: id, values: x0}": "1,000 rows by 1,001 columns",
    f"melt: {{columns: {NUMBERS}}}": "10,000 rows by 6 columns",
    "join: {source: {path: a.csv}, on: k}": "1,000 rows by 15 columns",
    "resample: {time: day, every: hour, columns: {n: count}, min_coverage: 0}": "23,977 rows by 2 columns",
    f"lag: {{{ALONG}, back: {DAYS[:4]}}}": "1,000 rows by 54 columns",
    f"rolling: {{{ALONG}, over: {DAYS[:4]}}}": "1,000 rows by 54 columns",
    f"derive: { {f'y{number}': 'x0' for number in range(20)} }": "1,000 rows by 34 columns",
    "derive: {long: 'repeat(word, 100)'}": "1,000 rows by 14 columns",
    f"map: {{column: k, into: long, values: {{0: {'w' * 500}}}}}": "1,000 rows by 15 columns",
}


@pytest.mark.parametrize("predicting", [False, True])
@pytest.mark.parametrize("step", GROWING, ids=lambda step: step[:14])
def test_a_step_needs_room_for_its_result(prepare, monkeypatch, step, predicting):
    monkeypatch.setattr("igarape.data.reading.capacity.free_memory", lambda: 800_000)
    with pytest.raises(DataError, match=f"step 1 .*{GROWING[step]} take about .* is free. .*, or "):
        prepare(TABLE, f"- {step}", lookup_tables=SIDES, predicting=predicting)
    size = (
        prepare(TABLE, f"- {step}", lookup_tables=SIDES, predicting=predicting, memory=2**30).table.memory_usage().sum()
    )
    prepare(TABLE, f"- {step}", lookup_tables=SIDES, predicting=predicting, memory=int(4.4 * size))
    with pytest.raises(DataError, match="is allowed"):
        prepare(TABLE, f"- {step}", lookup_tables=SIDES, predicting=predicting, memory=int(3.6 * size))


def test_too_many_cells_are_refused_on_any_computer(prepare, monkeypatch):
    monkeypatch.setattr("igarape.data.reading.capacity.free_memory", lambda: 2**50)
    long = {"id": np.arange(200_000), "name": np.arange(200_000) % 4900, "value": 1.0}
    with pytest.raises(DataError, match=r"980,200,000 cells, and the limit is 500,000,000\. Group .*limits\.memory"):
        prepare(long, "- pivot: {keep: id, names: name, values: value}")


@pytest.mark.parametrize(("step", "key"), [("lag", "back"), ("rolling", "over")])
def test_too_many_new_columns_are_refused(prepare, step, key):
    spans = [f"{count} days" for count in range(1, 502)]
    with pytest.raises(DataError, match=f"5,010 columns, and the limit is 5,000.*`{key}`"):
        prepare(TABLE, f"- {step}: {{{ALONG}, {key}: {spans}}}")
