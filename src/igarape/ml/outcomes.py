"""Predictions beside what happened, from which every metric is computed.

A metric is a formula over sums of rows. `grouped` changes what is summed: all the rows, each group of them, or each
bootstrap resample, a thousand of which then cost one matrix product.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from igarape.ml.metrics import Metric, metrics_of

EPSILON = float(np.finfo(np.float64).eps)


@dataclass(kw_only=True)
class Outcomes:
    """By itself, it holds the metrics that a kind has computed."""

    given: Mapping[str, Any] = field(default_factory=dict)
    """By metric: one number, or an array with a number for each row, of which the metric is the mean."""
    blocks: np.ndarray | None = None
    """Each row's block, where rows depend on each other and must be resampled together."""
    weights: np.ndarray | None = None
    """How many rows each stands for, in a sample."""
    units: np.ndarray | None = field(default=None, init=False)
    draws: np.ndarray | None = field(default=None, init=False)

    def __len__(self) -> int:
        return max((len(values) for values in self.given.values() if np.ndim(values)), default=0)

    def grouped(self, units: np.ndarray, draws: np.ndarray | None = None) -> Self:
        """Return a view whose sums are by unit, given each row's from 0; or with `draws`, by resample of the units.

        `draws`, shaped (resamples, units), says how many times each unit is drawn.
        """
        view = copy(self)
        view.units, view.draws = units, draws
        vars(view).pop("_counts", None)
        return view

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sum one value per row. The result is shaped (1,), (units,) or (resamples,)."""
        values = values if self.weights is None else values * self.weights
        sums = values.sum(keepdims=True) if self.units is None else np.bincount(self.units, values)
        return sums if self.draws is None else self.draws @ sums

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.total(values) / self.total(np.ones(len(values)))

    def measure(self, metric: Metric) -> np.ndarray:
        """Return the metric, shaped as `total` is; NaN where these outcomes do not define it."""
        with np.errstate(divide="ignore", invalid="ignore"):
            if metric.formula and metric.name not in self.given and type(self) is not Outcomes:
                return metric.formula(self)
            values = self.given.get(metric.name, np.nan)
            return self.mean(values) if np.ndim(values) else np.array([values])

    def rows_behind(self, metric: Metric) -> list[np.ndarray]:
        """Return masks of the sets of rows that a metric rests on."""
        return [np.ones(len(self), bool)]


def scores(kind: str, *outcomes: Outcomes) -> dict[str, float]:
    """Return those of the kind's metrics that the outcomes define.

    >>> scores("recommendation", Numbers(np.array([1.0, 2.0]), np.array([1.0, 4.0])))
    {'rmse': 1.4142135623730951, 'mae': 1.0}
    """
    measured = [(name, each.measure(metric).item()) for name, metric in metrics_of(kind).items() for each in outcomes]
    return {name: value for name, value in measured if np.isfinite(value)}


@dataclass
class Numbers(Outcomes):
    """`actual` and `estimate` are shaped (rows,), in the target's units."""

    actual: np.ndarray
    estimate: np.ndarray

    def __len__(self) -> int:
        return len(self.actual)

    @cached_property
    def errors(self) -> np.ndarray:
        return self.estimate - self.actual

    @property
    def losses(self) -> np.ndarray:
        """Each row's squared error."""
        return self.errors**2

    def variation(self) -> np.ndarray:
        """Return the outcomes' sum of squares around their mean; NaN where they do not vary."""
        offsets = self.actual - (np.median(self.actual[:1001]) if len(self) else 0)  # keeps large values' precision
        squares = self.total(offsets**2)
        variation = squares - self.total(offsets) * self.mean(offsets)
        return np.where(variation > 1e-12 * squares, variation, np.nan)


@dataclass
class Classes(Outcomes):
    """`actual` and `predicted` are each row's class, as a column of `estimate`, which is shaped (rows, classes).

    An actual class that the model does not know comes one after the last.
    """

    actual: np.ndarray
    estimate: np.ndarray
    predicted: np.ndarray
    positive: int | None = None
    """Of two classes, the one looked for."""

    def __len__(self) -> int:
        return len(self.actual)

    @property
    def errors(self) -> np.ndarray:
        """Each probability less 1 for the actual class and 0 for the others, shaped (rows, classes)."""
        return self.estimate - (self.actual[:, None] == np.arange(self.estimate.shape[1]))

    @property
    def losses(self) -> np.ndarray:
        """Each row's Brier score."""
        known = self.estimate.shape[1]
        return (np.square(self.errors).sum(axis=1) + (self.actual == known)) * brier_scale(known)

    @property
    def log_losses(self) -> np.ndarray:
        chances = np.pad(self.estimate, ((0, 0), (0, 1)))[np.arange(len(self)), self.actual]
        return -np.log(chances.clip(EPSILON, 1 - EPSILON))

    @cached_property
    def sides(self) -> dict[int, np.ndarray]:
        """Which rows have each class that is scored: the positive one, or every one."""
        codes = range(self.estimate.shape[1] + 1) if self.positive is None else [self.positive]
        return {code: self.actual == code for code in codes}

    @cached_property
    def placements(self) -> dict[int, np.ndarray]:
        """By class, the share of the other side's rows that each row is rightly ranked against (DeLong, 1988)."""
        weights, placements = np.ones(len(self)) if self.weights is None else self.weights, {}
        for code, real in self.sides.items():
            rank = np.unique(self.estimate[:, min(code, self.estimate.shape[1] - 1)], return_inverse=True)[1]
            positives, negatives = np.bincount(rank, real * weights), np.bincount(rank, ~real * weights)
            below = (negatives.cumsum() - negatives / 2) / max(1, negatives.sum())
            above = 1 - (positives.cumsum() - positives / 2) / max(1, positives.sum())
            placements[code] = np.where(real, below[rank], above[rank]) if code < self.estimate.shape[1] else real / 2
        return placements

    def counts(self) -> np.ndarray:
        """Return the rows that have each class, are given it, both, and do not have it: shaped (4, sums, classes)."""
        if "_counts" not in vars(self):
            masks = ((real, self.predicted == code) for code, real in self.sides.items())
            totals = [[self.total(mask) for mask in (real, said, real & said, ~real)] for real, said in masks]
            self._counts = np.transpose(totals, (1, 2, 0))
        return self._counts

    def roc_auc(self) -> np.ndarray:
        """Either side's mean placement is the ROC AUC. In a resample, the two means' departures from it add up."""
        real, _, _, others = self.counts()
        areas = []
        for at, (side, placed) in enumerate(zip(self.sides.values(), self.placements.values(), strict=True)):
            departures = ~side * (placed - placed[~side].sum() / max(1, (~side).sum())) * (self.draws is not None)
            areas.append(self.total(placed * side) / real[:, at] + self.total(departures) / others[:, at])
        return self.macro_average(np.transpose(areas).clip(0, 1), (real > 0) & (others > 0))

    def rows_behind(self, metric: Metric) -> list[np.ndarray]:
        present = [real for real in self.sides.values() if real.any() or self.positive is not None]
        absent = [~real for real in present]
        return {"positives": present, "negatives": absent, "both": present + absent}.get(
            str(metric.rests_on)
        ) or super().rows_behind(metric)

    @staticmethod
    def macro_average(per_class: np.ndarray, defined: np.ndarray) -> np.ndarray:
        return np.where(defined, per_class, 0).sum(axis=1) / defined.sum(axis=1)


def brier_scale(classes: int) -> float:
    """As in scikit-learn, the Brier score of two classes runs from 0 to 1, and that of more from 0 to 2."""
    return 0.5 if classes <= 2 else 1.0
