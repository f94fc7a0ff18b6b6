"""A -9999 that stands once in a table: a gap to the model, but still a value to the study's range checks.

A mark that recurs is the publisher's convention. A single one may as well be the fault that a check is there to catch.
It is noted in the table's `attrs`, which Parquet keeps.
"""

import pandas as pd

_KEY = "lone_marks"


def note_lone_sentinel(table: pd.DataFrame, column: str, row: int, mark: float) -> None:
    table.attrs.setdefault(_KEY, []).append([column, row, mark])


def with_lone_sentinels(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with those cells as the file had them."""
    restored = table.copy(deep=False)
    for column, row, mark in table.attrs.get(_KEY, ()):
        if column in table:
            restored[column] = restored[column].mask(restored.index == row, mark)
    return restored
