"""Columns in the types that take least room, for their wait on disk. A cast to their own types brings them back."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SAMPLED = 2000


def packed(table: pa.Table) -> pa.Table:
    """Whole numbers get as few bytes as they need, days lose their midnight, and texts that repeat are stored once.

    >>> packed(pa.table({"age": [3, 94], "cost": [0.5, 2.0]})).schema.types
    [DataType(int8), DataType(double)]
    """
    return pa.table(list(map(_packed, table.columns)), table.column_names)


def _packed(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if values.type == pa.large_string():
        sample = values.take(np.arange(0, len(values), len(values) // SAMPLED + 1))
        if 2 * len(sample.unique()) < len(sample):
            encoded = pc.dictionary_encode(values)
            return encoded.cast(pa.dictionary(_holding(len(encoded.chunks[-1].dictionary)), values.type), safe=False)
    elif values.type == pa.int64():
        return values.cast(_holding(max(abs(end or 0) for end in pc.min_max(values).as_py().values())), safe=False)
    elif values.type == pa.timestamp("us") and (days := values.cast(pa.date32())).cast(values.type) == values:
        return days
    return values


def _holding(largest: int) -> pa.DataType:
    """Return the narrowest type of signed whole numbers that reaches so far."""
    return pa.from_numpy_dtype(np.min_scalar_type(-min(largest + 1, 2**63)))
