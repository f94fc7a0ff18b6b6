import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from igarape.storage.packing import packed
from igarape.storage.tables import read_blocks, write_blocks

MOMENTS, TEXTS = pa.timestamp("us"), pa.large_string()
DAY = 86_400_000_000


@pytest.mark.parametrize(
    ("values", "own", "narrow"),
    [
        ([-127, None, 127], pa.int64(), pa.int8()),
        ([0, 128], pa.int64(), pa.int16()),
        ([-(2**63), 1], pa.int64(), pa.int64()),
        ([], pa.int64(), pa.int8()),
        ([-9000 * DAY, None, 20_000 * DAY], MOMENTS, pa.date32()),
        ([DAY, -1], MOMENTS, MOMENTS),
        (["a", None, "b"] * 9, TEXTS, pa.dictionary(pa.int8(), TEXTS)),
        ([str(number) for number in range(300)] * 3, TEXTS, pa.dictionary(pa.int16(), TEXTS)),
        ([None] * 9, TEXTS, pa.dictionary(pa.int8(), TEXTS)),
        (["a", "b"], TEXTS, TEXTS),
        ([], TEXTS, TEXTS),
    ],
)
def test_a_cast_brings_packed_values_back(values, own, narrow):
    table = pa.table({"x": pa.chunked_array([values[:2], values[2:]], own)})
    assert packed(table).schema.types == [narrow] and packed(table).cast(table.schema) == table


def test_blocks_of_few_columns_come_joined_and_keep_their_row_numbers(tmp_path):
    table = pd.DataFrame(np.arange(400).reshape(100, 4), columns=list("abcd"))
    write_blocks(table[:0], (table[start : start + 10] for start in range(0, 100, 10)), file := tmp_path / "t.parquet")
    for columns, sizes in [(None, [10] * 10), (["b"], [40, 40, 20])]:
        blocks = list(read_blocks(file, columns))
        assert list(map(len, blocks)) == sizes
        pd.testing.assert_frame_equal(pd.concat(blocks), table[columns or table.columns])
