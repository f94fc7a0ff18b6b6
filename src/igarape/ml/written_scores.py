"""A score as people read it."""

from igarape.core.text import Text, quantity
from igarape.ml.metrics import Metric

ROUNDING = 1e-12
"""A difference that is only the arithmetic's."""


def written_score(
    score: float, metric: Metric | None, target: str | None, interval: tuple[float, float] | None
) -> Text:
    """Return a score with the target's unit, if the metric has it, and with the digits that its interval supports."""
    within = interval if interval and interval[1] - interval[0] > ROUNDING else None
    return quantity(score if abs(score) > ROUNDING else 0, target if metric and metric.in_units else None, within)
