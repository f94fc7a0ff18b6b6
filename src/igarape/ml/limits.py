"""The values that a target can take, which predictions and their bounds keep to."""

import numpy as np

from igarape.core.findings import Finding, note
from igarape.core.names import words_of
from igarape.core.text import Text, text

Limits = tuple[float, float]
"""The least and the greatest value that a target can take."""
PERCENT_WORDS = {"percent", "percentage", "pct", "perc", "percentual", "porcentagem", "percentagem"}


def possible_values(outcomes: np.ndarray, name: str, checked: Limits) -> Limits:
    """A checked bound holds if the outcomes keep to it. Else zero does, and 1 or 100 for what looks like a share."""
    least, greatest = outcomes.min(), outcomes.max()
    low, high = (0.0 if least >= 0 else -np.inf), np.inf
    is_percent = (
        "%" in name or words_of(name) & PERCENT_WORDS or np.count_nonzero(outcomes == 100) > len(outcomes) / 50 + 1
    )
    if least >= 0 and greatest <= (100 if is_percent else 1):
        high = 100.0 if is_percent else 1.0
    checked_low, checked_high = checked
    return (
        checked_low if -np.inf < checked_low <= least else low,
        checked_high if greatest <= checked_high < np.inf else high,
    )


def kept_to(greatest: float, target: str, count: int) -> tuple[Text, Finding]:
    """Return the note for each of so many predictions that reach the greatest value, and the finding for them all."""
    found = note(
        "capped",
        "The prediction was kept to {greatest}, taken to be the most that {target} can be, in {n:row|rows}. If "
        "it can be more, give it a check with a higher max.",
        greatest=greatest,
        target=target,
        n=count,
    )
    return text("kept to the greatest possible value, {greatest:g}", greatest=greatest), found
