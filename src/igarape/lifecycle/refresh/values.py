"""What a refresh finds, as plain values that a run's record can hold."""

from dataclasses import dataclass, field
from typing import Literal

from igarape.core.findings import Finding, alert, warning
from igarape.core.text import Text

Verdict = Literal["better", "worse", "undecided"]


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
    """How the prepared table differs from the last run's."""

    added: int
    removed: int
    drift: list[Drift]
    """The column that moved most comes first."""
    findings: list[Finding]


@dataclass(frozen=True)
class Incomplete:
    """The latest periods of `column` get revised upwards. `shares` is what each held of its later total, in order."""

    column: str
    shares: list[float]
    after: float
    """The last period that counts as complete: a year, or the seconds since 1970."""

    @property
    def finding(self) -> Finding:
        return warning(
            "revised-upwards",
            "The latest {n:period|periods} of {column} tend to be revised upwards: those of the last file held only "
            "{shares:.0%} of what they hold now. A forecast that takes them as complete is likely to be too low.",
            n=len(self.shares),
            column=self.column,
            shares=self.shares,
        )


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
    share: float = 0.0
    """`difference` as a share of the champion's mean loss."""


@dataclass(frozen=True)
class Probation:
    """How the models that were kept out of use have fared on rows that came after both them and the champion."""

    refreshes: int = 0
    rows: int = 0
    challenger: float = 0.0
    champion: float = 0.0
    baseline: float = 0.0
    """Each of the three is a sum of losses over `rows`."""
    confirmations: int = 0
    """How many refreshes in a row have brought rows that bear out a change which was held."""
    alive: bool = False
    """Whether the readings varied in any of those. A gauge that stays dead confirms nothing."""


@dataclass(frozen=True)
class Failing:
    """How a model fails on the latest rows. `usual` is the study's mean loss from before that began."""

    how: Text
    usual: float

    @property
    def finding(self) -> Finding:
        return alert(
            "champion-failing",
            "The model in use is failing on the latest rows: {how}. If those rows are right and the change is for "
            "good, leave out the rows from before it with a `filter` step, and run with --promote.",
            how=self.how,
        )


@dataclass(frozen=True)
class Standing:
    """What a run found that bears on later predictions. `failing` is by model version."""

    failing: dict[int, Failing] = field(default_factory=dict)
    incomplete: Incomplete | None = None


@dataclass(frozen=True)
class Decision:
    takes_over: bool
    reason: Text
