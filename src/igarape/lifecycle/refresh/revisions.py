"""What the publisher revised: which cells of the source, and whether its latest periods keep being filled in."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from igarape.core.findings import Finding, warning
from igarape.core.text import text
from igarape.data.splitting.timeline import can_order
from igarape.data.study import DataStudy
from igarape.lifecycle.refresh.matching import EXAMPLES, Match, key_names, spelt
from igarape.lifecycle.refresh.values import Incomplete

MOST_CELLS = 10_000
COMPLETE, SLIPPED = 0.98, 0.01
"""A period that first held a share of its present total between these was incomplete. Less is a change of unit."""


@dataclass(frozen=True)
class Revisions:
    rows: int = 0
    cells: int = 0
    listed: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The first `MOST_CELLS` cells of each source, as text under `key`, `column`, `old` and `new`."""

    def __add__(self, other: "Revisions") -> "Revisions":
        listed = pd.concat([self.listed, other.listed], ignore_index=True)
        return Revisions(self.rows + other.rows, self.cells + other.cells, listed)

    def findings(self) -> list[Finding]:
        examples = [
            text("{column} at {key}, from {old} to {new}", **cell)
            for cell in self.listed.head(EXAMPLES).to_dict("records")
        ]
        revised = warning(
            "rows-revised",
            "Revised since the last run: {cells:cell|cells} in {rows:row|rows} of the source: {examples}.",
            cells=self.cells,
            rows=self.rows,
            examples=[*examples, *["…"] * (self.cells > EXAMPLES)],
        )
        return [revised] if self.cells else []


def revisions(old: pd.DataFrame, new: pd.DataFrame, match: Match) -> Revisions:
    """List the revised cells, row by row. A row with no key is named by its number in the new table."""
    rows, count = match.revised(), sum(map(len, match.differs.values()))
    last = rows[:MOST_CELLS].max(initial=0)
    cells = sorted((row, name) for name, found in match.differs.items() for row in found[found <= last].tolist())
    positions = [row for row, _ in cells[:MOST_CELLS]]
    keys = key_names(new[match.key].take(positions)) if match.key else [f"#{row + 1}" for row in positions]
    before, now = ({name: table[name].array for name in match.differs} for table in (old, new))
    listed = [
        (key, name, spelt(before[name][match.partner[row]]), spelt(now[name][row]))
        for key, (row, name) in zip(keys, cells, strict=False)
    ]
    return Revisions(len(rows), count, pd.DataFrame(listed, columns=["key", "column", "old", "new"], dtype="str"))


def incomplete_periods(old: pd.DataFrame, new: pd.DataFrame, match: Match, study: DataStudy) -> Incomplete | None:
    """Return how many of the old table's latest periods have since been revised upwards, where the earlier were not."""
    column = study.forecast.now if study.forecast else study.outcome
    if not (study.time and column in match.differs and can_order(new[study.time])):
        return None
    if is_bool_dtype(new[column]) or not is_numeric_dtype(new[column]):
        return None
    rows = np.flatnonzero(match.partner >= 0)
    both = pd.DataFrame({"old": old[column].take(match.partner[rows]).array, "new": new[column].take(rows).array})
    both = both.set_axis(new[study.time].take(rows)).dropna()
    totals = both.groupby(level=0).sum()
    shares = (totals["old"] / totals["new"].where(totals["new"] > 0)).to_numpy()[::-1]
    periods = int(np.argmin(np.append((shares > SLIPPED) & (shares < COMPLETE), False)))
    if not 0 < periods <= len(totals) / 4:
        return None
    after = _as_numbers(new[study.time][new[column].notna()]).drop_duplicates().nlargest(periods + 1).iloc[-1]
    return Incomplete(str(column), shares[:periods][::-1].tolist(), float(after))


def in_incomplete_periods(table: pd.DataFrame, time: str, incomplete: Incomplete) -> np.ndarray:
    """Return which rows lie in the last periods that have a value, unless those are known to be complete by now."""
    numbers = _as_numbers(table[time])
    reported = numbers[table[incomplete.column].notna()] if incomplete.column in table else numbers
    latest = reported.drop_duplicates().nlargest(len(incomplete.shares))
    return (numbers.isin(latest) & (numbers > incomplete.after)).to_numpy()


def still_reported(table: pd.DataFrame, study: DataStudy, found: Incomplete | None) -> np.ndarray:
    """Return which rows lie in periods that refreshes have `found` incomplete, or that a forecast study says are."""
    declared = Incomplete(str(study.outcome), [0.0] * getattr(study, "incomplete", 0), -np.inf)
    late = [in_incomplete_periods(table, str(study.time), each) for each in (found, declared) if each and each.shares]
    return np.any([np.zeros(len(table), bool), *late], axis=0)


def _as_numbers(times: pd.Series) -> pd.Series:
    if is_numeric_dtype(times):
        return times
    return (times - pd.Timestamp(0, tz=times.dt.tz)).dt.total_seconds()
