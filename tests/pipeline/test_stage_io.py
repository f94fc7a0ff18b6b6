import pandas as pd
import pytest

from igarape.pipeline.stage_io import StageIO
from igarape.storage.outputs import StageStore


@pytest.fixture
def io(tmp_path):
    return StageIO(StageStore(str(tmp_path)), {}, tmp_path, reads=["split/train.parquet"], writes=["model.*"])


@pytest.mark.parametrize("read", [StageIO.table, StageIO.table_if_any, StageIO.read, StageIO.has])
def test_an_undeclared_input_is_an_error(io, read):
    with pytest.raises(LookupError, match="reads"):
        read(io, "split/test.parquet")


def test_a_declared_input_that_is_absent_is_empty_only_when_that_is_asked_for(io):
    assert io.table_if_any("split/train.parquet").empty
    with pytest.raises(LookupError, match="No earlier stage"):
        io.table("split/train.parquet")


def test_an_undeclared_output_is_an_error(io):
    with pytest.raises(LookupError, match="writes"):
        io.write_table("rows.parquet", pd.DataFrame())
