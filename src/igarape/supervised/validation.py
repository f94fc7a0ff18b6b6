"""Scoring candidates on folds of the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from igarape.splitting.folds import Fold, folds
from igarape.supervised.fitting import CannotFit, Recipe, Sample, Setup, fit
from igarape.supervised.metrics import measure
from igarape.supervised.pipeline import Pipeline
from igarape.supervised.settings import SupervisedStudy, Validation
from igarape.supervised.target import Target
from igarape.supervised.workers import Spread, run_all

ENOUGH_ROWS = 2000
"""Once this many rows have been validated, further folds change a blend or an interval little."""
MOST_GROWTH = 1.5
MOST_OF_THE_ROWS = 0.7


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate's estimates of the validation rows, fold after fold, and what stopping early settled for it."""

    recipe: Recipe
    estimate: np.ndarray
    scores: dict[str, float]
    learnt: dict[str, int]
    fold_fit: Pipeline | None
    """The fit of a lone fold, where it is worth keeping beside the final one."""


@dataclass(frozen=True)
class Folds:
    """A bounded sample of the training rows, and its divisions."""

    sample: Sample
    divisions: list[Fold]
    total: int
    """The number of training rows, sampled or not."""

    @classmethod
    def of(cls, study: SupervisedStudy, rows: pd.DataFrame, target: Target, *, frugal: bool) -> Self:
        """When `frugal`, and the study sets no validation, only the last folds are kept: as many as are enough."""
        asked = study.validation or Validation()
        total, rows = len(rows), some_rows(rows, asked.rows, study.seed)
        classes = rows[target.column] if target.labels else None
        divisions = folds(rows, study, count=asked.folds, repeats=asked.repeats, method=asked.method, classes=classes)
        if frugal and study.validation is None:
            validated = np.cumsum([len(held) for _, held in reversed(divisions)])
            divisions = divisions[-1 - int(np.searchsorted(validated, ENOUGH_ROWS)) :]
        return cls(Sample(rows, target.actual(rows)), divisions, total)

    @property
    def validated(self) -> np.ndarray:
        """The positions in the sample of the validation rows, fold after fold."""
        return np.concatenate([np.empty(0, int), *(held for _, held in self.divisions)])

    @property
    def actual(self) -> np.ndarray:
        return self.sample.actual[self.validated]

    def scores(self, target: Target, estimate: np.ndarray) -> dict[str, float]:
        """Score all the folds' rows together, which stays defined where a fold is too small or has one class."""
        return measure(target, self.actual, estimate)

    def attempt(
        self, recipes: Sequence[Recipe], setup: Setup, target: Target, spread: Spread | None, keep: bool = False
    ) -> list[Trial | CannotFit]:
        """With `keep`, a fit that stopped early is kept if there is one fold, which saw most of the training rows."""
        keep = keep and len(self.divisions) == 1 and len(self.divisions[0][0]) >= MOST_OF_THE_ROWS * self.total
        sample = Sample(self.sample.rows[setup.encoder.columns], self.sample.actual)
        jobs = [(recipe, setup, sample, division, keep) for recipe in recipes for division in self.divisions]
        results, count = run_all(_fit_fold, jobs, spread), len(self.divisions)
        return [
            self._trial(recipe, results[number * count : (number + 1) * count], target)
            for number, recipe in enumerate(recipes)
        ]

    def _trial(self, recipe: Recipe, results: list, target: Target) -> Trial | CannotFit:
        if failures := [result for result in results if isinstance(result, CannotFit)]:
            return failures[0]
        estimate = np.concatenate([estimate for estimate, _, _ in results])
        if not np.isfinite(estimate).all():
            return CannotFit(f"{recipe.name} cannot be fitted: some of its predictions are not numbers.")
        estimate = estimate.clip(*target.limits)
        # The final fit has more rows than a fold had, and can go on for longer before it overfits.
        growth = np.sqrt([self.total / len(fitted_on) for fitted_on, _ in self.divisions]).clip(max=MOST_GROWTH)
        learnt = {name: round(np.mean(growth * [settled[name] for _, settled, _ in results])) for name in results[0][1]}
        return Trial(recipe, estimate, self.scores(target, estimate), learnt, results[0][2])


def some_rows(rows: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    """Return the rows, or a sample of them in their own order."""
    return rows if len(rows) <= most else rows.take(some_positions(len(rows), most, seed))


def some_positions(count: int, most: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).choice(count, min(count, most), replace=False))


def _fit_fold(
    job: tuple[Recipe, Setup, Sample, Fold, bool],
) -> tuple[np.ndarray, dict[str, int], Pipeline | None] | CannotFit:
    recipe, setup, sample, (fitted_on, validated_on), keep = job
    held = sample.take(validated_on)
    try:
        pipeline = fit(recipe, setup, sample.take(fitted_on), held=held)
    except CannotFit as failure:
        return failure
    if not recipe.model.stops_early(recipe.params):
        return pipeline.estimate(held.rows), {}, None
    return pipeline.estimate(held.rows), recipe.model.learnt(pipeline.estimator), pipeline if keep else None
