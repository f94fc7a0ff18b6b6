"""How each column's values moved since a profile was taken."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, note, warning
from igarape.core.text import Text, text
from igarape.lifecycle.refresh.profile import count_labels, cumulative_shares, sorted_sample
from igarape.lifecycle.refresh.values import Drift

Facts = dict[str, Any]

MOVED, MOVED_WHEN_ADDED = 0.2, 0.5
"""Added rows often cover a single season or place, and so differ from the whole in any case."""
MORE_MISSING = 0.25
FEWEST_ROWS = 5
CALENDAR_VALUES = 53
"""A column with so few values may be a month or a week, which is rightly the same in all the added rows."""


def drift_of(before: Facts, column: pd.Series, added: pd.Series) -> Drift:
    return Drift(
        str(column.name),
        _distance(before, column),
        before["missing"],
        1 - int(column.count()) / len(column),
        _distance(before, added) if len(added) else None,
        float(added.isna().mean()) if len(added) else None,
    )


def gone_blank(before: dict[str, Facts], table: pd.DataFrame, newest: pd.DataFrame) -> Iterator[Finding]:
    """Name the columns that are blank far more often than they were, as when a gauge dies."""
    lately = _blanker(before, newest) if len(newest) >= FEWEST_ROWS else {}
    if lately:
        shown = list(lately.values())
        yield warning("gone-blank", "Blank far more often in the newest rows than before: {columns}.", columns=shown)
    if shown := [rise for name, rise in _blanker(before, table).items() if name not in lately]:
        yield warning("gone-blank", "Blank far more often than before: {columns}.", columns=shown)


def stuck(before: dict[str, Facts], newest: pd.DataFrame) -> Iterator[Finding]:
    """Name the measures that used to vary, and now repeat one value for longer than chance would have it."""
    for name in newest:
        facts = before[name]
        if facts.get("distinct", 0) <= CALENDAR_VALUES or len(numbers := sorted_sample(newest[name])) < FEWEST_ROWS:
            continue
        value, next_year = numbers[0], facts["quantiles"][-1] + 1
        if value == numbers[-1] and value != next_year and facts["commonest_share"] ** len(numbers) < 1e-4:
            yield warning(
                "stuck",
                "{column} used to vary, but is {value} throughout the newest rows.",
                column=name,
                value=value,
            )


def moved(drifts: list[Drift], before: dict[str, Facts], table: pd.DataFrame, added: pd.DataFrame) -> Iterator[Finding]:
    def beyond(distance: float | None, limit: float, values: pd.Series) -> bool:
        facts = before[str(values.name)]
        if distance is None or distance <= limit:
            return False
        # Kolmogorov and Smirnov's critical value at 0.1%. Between many categories, chance alone moves more.
        spread = max(1.95, len(facts.get("categories", ())) ** 0.5)
        return distance > spread * (1 / facts["known"] + 1 / values.count()) ** 0.5

    overall = [drift.column for drift in drifts if beyond(drift.distance, MOVED, table[drift.column])]
    lately = [
        drift.column
        for drift in drifts
        if drift.column not in overall and beyond(drift.added_distance, MOVED_WHEN_ADDED, added[drift.column])
    ]
    if overall:
        yield warning("drift", "The values have shifted since the last run in: {columns}.", columns=overall)
    if lately:
        yield note("drift-in-added", "The added rows differ from the earlier ones in: {columns}.", columns=lately)


def _blanker(before: dict[str, Facts], rows: pd.DataFrame) -> dict[str, Text]:
    shares = {name: (1 - rows[name].count() / len(rows), before[name]["missing"]) for name in rows}
    return {
        name: text("{column} ({now:.0%}, from {before:.0%})", column=name, now=now, before=earlier)
        for name, (now, earlier) in shares.items()
        if now - earlier > max(MORE_MISSING, len(rows) ** -0.5)
    }


def _distance(before: Facts, column: pd.Series) -> float | None:
    if not column.count():
        return None
    if "quantiles" in before and len(numbers := sorted_sample(column)):
        shares = cumulative_shares(numbers, np.array(before["quantiles"]))
        return float(np.abs(shares - [before["below"], before["up_to"]]).max())
    if "categories" in before:
        old, new = pd.Series(before["categories"]), pd.Series(count_labels(column))
        return float((old / old.sum()).sub(new / new.sum(), fill_value=0).abs().sum() / 2)
    return None
