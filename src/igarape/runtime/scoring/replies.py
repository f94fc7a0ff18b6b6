"""A table of predictions as JSON records, and what is known about it as headers."""

import json
from collections.abc import Iterator
from typing import Any, get_args

import numpy as np
import pandas as pd
from pydantic_core import to_json

from igarape.core.findings import Level
from igarape.data.reading.labels import distinct_names
from igarape.lifecycle.predicting import Predicted

HEADER_BYTES = 7000
"""Some clients and proxies refuse a header of 8 KB."""
_BATCH_ROWS = 20_000


def json_records(table: pd.DataFrame) -> Iterator[bytes]:
    """Yield the pieces of one JSON list. Numbers keep all their digits, which `DataFrame.to_json` would round."""
    names = [str(name) for name in table.columns]
    names = names if len(set(names)) == len(names) else distinct_names(names)[0]
    yield b"["
    for start in range(0, len(table), _BATCH_ROWS):
        columns = [_json_values(cells) for _, cells in table.iloc[start : start + _BATCH_ROWS].items()]
        records = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
        yield b"," * bool(start) + to_json(records, inf_nan_mode="null", fallback=str)[1:-1]
    yield b"]\n"


def headers(predicted: Predicted) -> dict[str, str]:
    """The findings are a JSON list of sentences, the gravest first, as many as fit."""
    ranked = sorted(predicted.findings, key=lambda finding: get_args(Level).index(finding.level))
    sentences = [str(finding)[: HEADER_BYTES // 14] for finding in ranked]  # JSON spells a character in up to 12 bytes
    while len(json.dumps(sentences)) > HEADER_BYTES:
        sentences.pop()
    return {
        "Igarape-Version": str(predicted.version),
        "Igarape-Findings": json.dumps(sentences),
        "Igarape-Findings-Count": str(len(ranked)),
    }


def _json_values(cells: pd.Series) -> list[Any]:
    """Blanks become None, and times ISO 8601."""
    blank = cells.isna().to_numpy()
    if cells.dtype.kind == "M":
        cells = cells.map(pd.Timestamp.isoformat, na_action="ignore")
    elif cells.dtype == object:
        cells = pd.Series([cell.item() if isinstance(cell, np.generic) else cell for cell in cells], dtype=object)
    return np.where(blank, np.array(None), cells.to_numpy(object)).tolist()
