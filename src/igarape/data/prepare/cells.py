"""Keeping a step's results to the types that tables hold: float64, int64, bool, str and datetime64."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from igarape.core.text import Text, text

_SIGNIFICANT_DIGITS = 13


def kind_of(values: pd.Series) -> str:
    if types.is_datetime64_any_dtype(values):
        return "dates"
    return "numbers" if types.is_numeric_dtype(values) else "text"


def kind_in_words(values: pd.Series) -> Text:
    return {"dates": text("dates"), "numbers": text("numbers"), "text": text("text")}[kind_of(values)]


def plain(values: pd.Series) -> pd.Series:
    """Convert any column. Whole numbers and yes/no values with gaps become floats."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = pick(plain(values.cat.categories.to_series()), values.cat.codes.to_numpy(), values.index)
    if values.dtype == object:
        held = types.infer_dtype(values, skipna=True)
        if held in ("date", "datetime"):
            values = pd.to_datetime(values)
        elif held in ("decimal", "empty", "mixed-integer-float"):
            values = pd.to_numeric(values).astype("float64")
        else:
            values = values.convert_dtypes()
    if kind_of(values) == "dates":
        return values.dt.tz_localize(None)
    if kind_of(values) == "text":
        return values.astype("str")
    if types.is_float_dtype(values) or values.hasnans:
        return values.astype("float64")
    return values.astype("bool" if types.is_bool_dtype(values) else "int64")


def countable(values: pd.Series) -> pd.Series:
    """Make yes and no 1 and 0, as they would be in the same column with a gap."""
    return values.astype("int64") if types.is_bool_dtype(values) else values


def pick(values: pd.Series, positions: np.ndarray, index: pd.Index) -> pd.Series:
    """Return the values at these positions, where -1 gives a missing one."""
    return pd.Series(countable(values).array.take(positions, allow_fill=True), index=index)


def text_bytes(values: pd.Series, positions: np.ndarray | None = None) -> int:
    """Return the bytes of text in a column, or in what `pick` would make of it. Numbers and dates have none."""
    if not isinstance(values.dtype, pd.StringDtype):
        return 0
    lengths = pc.binary_length(pa.array(values)).fill_null(0).to_numpy()
    return int((lengths if positions is None else lengths[positions[positions >= 0]]).sum())


def as_text(values: pd.Series) -> pd.Series:
    """Spell values as a person would: 12.0 is '12'."""
    if types.is_float_dtype(values):
        return values.astype("str").str.removesuffix(".0")
    return values.astype("str")


def without_float_noise(sums: pd.Series) -> pd.Series:
    """Round off the last bits, so that 0.7 + 0.1 + 0.2 reaches a threshold of 1."""
    if not types.is_float_dtype(sums):
        return sums
    size = np.ceil(np.log10(sums.abs().where(sums != 0, 1)))
    scale = 10.0 ** (_SIGNIFICANT_DIGITS - size)
    return ((sums * scale).round() / scale).where(size.between(-8, 9), sums)


def describe_row(rows: pd.DataFrame) -> str:
    """Spell the first row's cells for a message."""
    return ", ".join(f"{name} = {as_text(values.head(1)).iloc[0]}" for name, values in rows.items())
