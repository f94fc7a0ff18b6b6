"""Nested built-in values as one text. skops writes a record for each number, and a wide table's model has a million."""

import json
from typing import Any

import numpy as np

_SCALARS = (str, int, float, bool, type(None), np.float64)


def count_plain(value: Any) -> int | None:
    """Return how many values it holds, or `None` if it holds anything but built-in scalars, lists, tuples and dicts."""
    if type(value) in _SCALARS:
        return 1
    if type(value) not in (list, tuple, dict):
        return None
    total = 1
    for item in [*value, *value.values()] if type(value) is dict else value:
        if (count := count_plain(item)) is None:
            return None
        total += count
    return total


def packed(value: Any) -> str:
    return json.dumps(_tagged(value))


def unpacked(written: str) -> Any:
    return json.loads(
        written, object_hook=lambda tagged: tuple(tagged["tuple"]) if "tuple" in tagged else dict(tagged["dict"])
    )


def _tagged(value: Any) -> Any:
    """JSON has no tuples, and only texts for keys."""
    if type(value) is dict:
        return {"dict": [[_tagged(key), _tagged(item)] for key, item in value.items()]}
    if type(value) is tuple:
        return {"tuple": list(map(_tagged, value))}
    return list(map(_tagged, value)) if type(value) is list else value
