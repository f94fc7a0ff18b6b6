"""A stored regression model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.findings import Finding, warning
from igarape.core.row_hashes import hash_rows
from igarape.core.text import Text, text
from igarape.kinds.regression.intervals import Interval
from igarape.ml.limits import kept_to
from igarape.ml.supervised.predictor import SupervisedPredictor
from igarape.storage.codec import stored


@stored("shortfalls")
@dataclass
class Shortfalls:
    """Where the interval, meant to hold `wanted` of the outcomes, held far less of the test rows'."""

    wanted: float = 0.0
    overall: float | None = None
    sizes: list[list[float]] = field(default_factory=list)
    """Each the least and the greatest prediction, and the share that was held between them."""
    group: str | None = None
    groups: dict[str, float] = field(default_factory=dict)
    """The share that was held, by the decimal digits of the group's hash."""

    def notes(self, estimate: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        """Return each row's note, or "". The group's failure says more than the size's, and that than the whole's."""
        notes = np.full(
            len(rows), "" if self.overall is None else self._note(self.overall, text("the test rows")), object
        )
        for least, greatest, share in self.sizes:
            notes[(least <= estimate) & (estimate <= greatest)] = self._note(share, text("the test rows of this size"))
        if self.groups and self.group in rows:
            alike = text("the test rows of this {group}", group=self.group)
            said = {int(key): self._note(share, alike) for key, share in self.groups.items()}
            own = pd.Series(hash_rows(rows, [str(self.group)])).map(said)
            notes[own.notna().to_numpy()] = own.dropna().to_numpy()
        return notes

    def _note(self, share: float, rows: Text) -> str:
        facts = {"wanted": self.wanted, "rows": rows, "share": share}
        return str(text("the {wanted:.0%} interval failed on {rows}: it held only {share:.0%} of them", **facts))


@stored("regressor")
@dataclass
class Regressor(SupervisedPredictor):
    interval: Interval | None = None
    """`None` when training had too few rows to tell."""
    shortfalls: Shortfalls | None = None

    @property
    def inputs(self) -> dict[str, bool]:
        groups = [each.group for each in (self.interval, self.shortfalls) if each and each.group]
        return dict.fromkeys(groups, False) | super().inputs

    def bounds(self, estimate: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        """Return the lower and upper bounds, shaped (2, rows); blank if there is no interval."""
        if self.interval is None:
            return np.full((2, len(rows)), np.nan)
        return self.interval.bounds(estimate, rows, self.encoder, self.blend.limits)

    def columns(self, estimate: np.ndarray, rows: pd.DataFrame) -> dict[str, Any]:
        lower, upper = self.bounds(estimate, rows)
        return {"prediction": estimate, "lower": lower, "upper": upper}

    def doubts(self, estimate: np.ndarray, rows: pd.DataFrame) -> list[tuple[np.ndarray, Finding]]:
        doubts = super().doubts(estimate, rows)
        if self.shortfalls and (count := np.count_nonzero(notes := self.shortfalls.notes(estimate, rows))):
            failed = warning(
                "interval-failed",
                "Do not rely on lower and upper in {n:row|rows}: the interval failed on test rows like them.",
                n=count,
            )
            doubts.append((notes, failed))
        if (capped := estimate >= (greatest := self.blend.limits[1])).any():
            remark, said = kept_to(greatest, self.target.column, capped.sum())
            doubts.append((np.where(capped, str(remark), ""), said))
        return doubts
