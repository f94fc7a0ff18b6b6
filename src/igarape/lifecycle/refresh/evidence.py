"""Models with the tables that they came from, and what a model's errors usually are."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.core.contract import Losses, Predictor, beside_table, judged_rows
from igarape.core.errors import IgarapeError
from igarape.data.columns.values import as_numbers, is_skewed
from igarape.data.splitting.timeline import can_order
from igarape.data.study import DataStudy
from igarape.kinds import kinds
from igarape.lifecycle.refresh.rows import has_outcome

MOST_ROWS = 20_000
FEWEST_ROWS = 30
"""Fewer rows give no usual error to speak of, and no comparison."""
EXACT = 1e-6
"""A model's usual loss counts as at least this share of its baseline's, even where it made no error."""


@dataclass(frozen=True)
class Fitted:
    """A prepared table, its ledger and its models. `in_use` is `scored` unless it was refitted."""

    table: pd.DataFrame
    ledger: pd.DataFrame
    scored: Predictor
    in_use: Predictor
    model_name: str
    """Models of one name, blends aside, have comparable errors on their training rows."""
    reads: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows
    """Gives prepared rows as its models read them, under their own outlier rules."""

    @cached_property
    def train(self) -> np.ndarray:
        return (self.ledger["side"] == "train").to_numpy()

    @cached_property
    def test(self) -> np.ndarray:
        return (self.ledger["side"] == "test").to_numpy()

    @property
    def learnt(self) -> np.ndarray:
        """Which rows `in_use` was fitted on."""
        return self.train if self.in_use is self.scored else self.train | self.test


def losses_on(study: DataStudy, predictor: Predictor, rows: pd.DataFrame, table: pd.DataFrame) -> Losses | None:
    """Score rows of a table; `None` with no rows, for a kind with no losses, or if the model cannot read them."""
    try:
        return kinds()[study.kind].method.losses(study, beside_table(predictor, table), rows) if len(rows) else None
    except (IgarapeError, KeyError, ValueError):  # it was fitted on columns that have since gone or changed their type
        return None


def log_losses(study: DataStudy, losses: Losses, rows: pd.DataFrame, offset: float) -> np.ndarray:
    """Return the squared errors on a log scale. `offset`, in the outcome's units, is added to keep zeros finite."""
    assert study.outcome and losses.estimate is not None
    actual = as_numbers(rows[study.outcome])
    return np.log((actual.clip(0) + offset) / (losses.estimate.clip(0) + offset)) ** 2


@dataclass(frozen=True)
class UsualLoss:
    """A model's loss on each of its own table's rows, in time order, and which of them it had not seen then."""

    losses: np.ndarray
    unseen: np.ndarray
    floor: float
    sampled: float
    """The share of the table's rows that are here."""

    @cached_property
    def mean(self) -> float:
        return max(float(self.losses[self.unseen].mean()), self.floor)

    def worst(self, rows: int) -> float:
        """Return the mean loss that all but one in a hundred stretches of so many rows stayed under."""
        length = int(np.clip(round(rows * self.sampled), 1, max(self.unseen.sum() // 2, 1)))
        sums = np.cumsum(np.append(0, self.losses))
        return max(float(np.quantile(sums[length:] - sums[:-length], 0.99)) / length, self.mean)

    def chance(self, rows: int) -> float:
        """Return the standard error of the mean loss of so many rows, less the usual one."""
        return float(self.losses[self.unseen].std() * (1 / rows + 1 / self.unseen.sum()) ** 0.5)


@dataclass(frozen=True)
class ErrorHistory:
    """How a model has done so far. For counts and skewed amounts, also on a log scale, with its `offset`."""

    plain: UsualLoss
    logarithmic: UsualLoss | None = None
    offset: float = 0.0


def record_of(study: DataStudy, fitted: Fitted) -> ErrorHistory | None:
    """The test rows are scored by the model that did not see them. With no split, every row counts as unseen."""
    known = np.flatnonzero((fitted.train | fitted.test) & has_outcome(fitted.table, study))
    if len(known) < FEWEST_ROWS:
        return None
    if study.time and can_order(fitted.table[study.time]):
        known = known[fitted.table[study.time].take(known).argsort(kind="stable").to_numpy()]
    positions = sample(known, judged_rows(fitted.scored, MOST_ROWS))
    rows, unseen = fitted.table.take(positions), fitted.test[positions]
    if (losses := losses_on(study, fitted.scored, fitted.reads(rows), fitted.table)) is None:
        return None
    unseen, sampled = unseen if unseen.any() else ~unseen, len(positions) / len(known)
    plain = UsualLoss(losses.model, unseen, EXACT * float(np.abs(losses.baseline).mean()), sampled)
    outcomes = as_numbers(rows[study.outcome]) if losses.squared and losses.estimate is not None else np.empty(0)
    if not is_skewed(outcomes):
        return ErrorHistory(plain)
    offset = float(np.median(outcomes[outcomes > 0]))
    return ErrorHistory(plain, UsualLoss(log_losses(study, losses, rows, offset), unseen, EXACT, sampled), offset)
