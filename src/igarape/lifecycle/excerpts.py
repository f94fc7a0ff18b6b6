"""The part of a table that a report shows."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import pandas as pd

from igarape.core.contract import Table
from igarape.core.text import Text, text
from igarape.lifecycle.record import Excerpt

MOST_COLUMNS = 12
LONGEST_CELL = 300


def excerpt(table: Table, title: Text) -> Excerpt:
    corner = table.frame.iloc[: table.shown, :MOST_COLUMNS]
    words = [table.words if name in table.headers else {} for name in corner.columns]
    rows = [[_cell(*pair) for pair in zip(row, words, strict=True)] for row in corner.itertuples(index=False)]
    headers = [table.headers.get(name, str(name)) for name in corner.columns]
    return Excerpt(table.name, title, table.caption, headers, rows, table.frame.shape)


def _cell(value: Any, words: Mapping[str, Text]) -> Text | str | bool | int | float | None:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, date):
        return text("{date}", date=value)
    plain = value.item() if pd.api.types.is_scalar(value) and hasattr(value, "item") else value
    return plain if isinstance(plain, int | float | Text) else words.get(str(plain), str(plain)[:LONGEST_CELL])
