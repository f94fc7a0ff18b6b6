"""How one check went, as the report shows it."""

from dataclasses import dataclass, field
from typing import Literal

from igarape.core.text import Text

OnFail = Literal["stop", "warn", "drop"]


@dataclass(frozen=True)
class CheckOutcome:
    description: Text
    passed: bool
    action: OnFail
    examined: int
    """How many rows or values were looked at."""
    failed: int
    """How many rows offend. A check of the whole table can fail with none."""
    examples: list[Text] = field(default_factory=list)
    """The first offending rows, each with its number and value."""
    problem: Text | None = None
    """What was found instead, in full, when the check did not pass."""
