"""A rule in Great Expectations' terms, as a plain value. A served model reads these without the library."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Expectation:
    """One of the library's expectations, by the name of its class or of its type, and its arguments."""

    kind: str
    arguments: Mapping[str, Any]
