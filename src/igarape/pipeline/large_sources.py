"""A main source that is too large to hold. It goes through `ingest`, `validate` and the first steps in blocks."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from igarape.data.blocks import Blocks
from igarape.data.reading.capacity import require_room
from igarape.pipeline.stage_io import StageIO

SOURCE, SIZE = "ingest/source.parquet", "ingest/size.json"


@dataclass(frozen=True)
class Size:
    """What `ingest` notes of a large source: the bytes that its table would take."""

    bytes: int


def source_blocks(io: StageIO) -> Blocks:
    """Return the main source: in its blocks if it is large, and else as one."""
    return Blocks(partial(io.blocks, SOURCE), io.shape(SOURCE)[0]) if io.has(SIZE) else Blocks.of(io.table(SOURCE))


def whole_source(io: StageIO, allowed: int | None) -> pd.DataFrame:
    """Return the main source, or refuse a large one that would not fit in the `allowed` bytes or the free memory."""
    if io.has(SIZE):
        require_room(io.shape(SOURCE), io.document(Size, SIZE).bytes, allowed)
    return io.table(SOURCE)
