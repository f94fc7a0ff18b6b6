"""What is said of a column before any model, as a value."""

from dataclasses import dataclass, field

from igarape.core.text import Text


@dataclass(frozen=True)
class ColumnSummary:
    """`missing`, and the shares in `commonest`, are from 0 to 1."""

    name: str
    kind: Text
    missing: float
    distinct: int
    figures: list[tuple[Text, Text]] = field(default_factory=list)
    bars: list[float] = field(default_factory=list)
    """The histogram's heights, up to 1."""
    box: list[float] = field(default_factory=list)
    """The whiskers' ends, the quartiles and the median, in order, from 0 at the least value to 1 at the greatest."""
    commonest: list[tuple[Text, float]] = field(default_factory=list)
