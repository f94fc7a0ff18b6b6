"""What a refresh finds, as plain values that a run's record can hold."""

from dataclasses import dataclass, field
from typing import Literal

from igarape.findings import Finding
from igarape.text import Text

Verdict = Literal["better", "worse", "undecided"]


@dataclass(frozen=True)
class Rows:
    """Rows that changed in one way. An example is a row's identity, else its first values if it is still there."""

    count: int
    examples: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Drift:
    """How far a column moved: from 0, not at all, to 1, no overlap with its earlier values.

    For numbers this is the largest gap between the cumulative shares; for categories, the share of rows that would have
    to change category. It is `None` where either side has no values to compare.
    """

    column: str
    distance: float | None
    missing_before: float
    missing_now: float
    added_distance: float | None = None
    """The same for the added rows alone, in which a recent fault is not diluted."""
    added_missing: float | None = None


@dataclass(frozen=True)
class Changes:
    """A kind of row change is `None` when it cannot be told, because a column went or changed its type."""

    added: Rows | None
    removed: Rows | None
    revised: Rows | None
    completed: Rows | None
    """Rows that were waiting for their outcome, and now have it."""
    new_columns: list[str]
    lost_columns: list[str]
    new_categories: dict[str, list[str]]
    lost_categories: dict[str, list[str]]
    drift: list[Drift]
    """The column that moved most comes first."""
    findings: list[Finding]
    """All of the above that is worth saying, in sentences."""


@dataclass(frozen=True)
class Comparison:
    """The challenger against the champion, on rows that neither trained on. A lower loss is better."""

    verdict: Verdict
    rows: int
    summary: Text
    difference: float | None = None
    """The challenger's mean loss minus the champion's."""
    interval: tuple[float, float] | None = None
    """The 95% interval of `difference`."""
    champion_gain: float | None = None
    """The mean loss of the champion's baseline, minus the champion's own."""

    @property
    def possible(self) -> bool:
        """With too few rows there are no figures, and the verdict is `undecided`."""
        return self.interval is not None


@dataclass(frozen=True)
class Decision:
    takes_over: bool
    reason: Text
