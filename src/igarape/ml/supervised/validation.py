"""Scoring candidates on folds of the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.core.contract import Fold
from igarape.core.text import text
from igarape.data.splitting.folds import folds
from igarape.ml.parallel import ParallelMap, run_all
from igarape.ml.selection import Candidate, CannotFit, Trial
from igarape.ml.supervised.fitting import Labelled, Setup, fit
from igarape.ml.supervised.pipeline import Member
from igarape.ml.supervised.settings import SupervisedStudy, Validation
from igarape.ml.supervised.target import Target

ENOUGH_ROWS = 2000
"""Once this many rows have been validated, further folds change a blend or an interval little."""
MOST_GROWTH = 1.5
MOST_OF_THE_ROWS = 0.7


@dataclass(frozen=True)
class Validated:
    """A candidate's estimates of the validation rows, fold after fold, and what early stopping settled for it."""

    estimate: np.ndarray
    learnt: dict[str, int]
    fold_fit: Member | None
    """The fit of a lone fold, where it is worth keeping beside the final one."""


@dataclass(frozen=True)
class Folds:
    """A bounded sample of the training rows, and its divisions."""

    labelled: Labelled
    divisions: list[Fold]
    total: int
    """The number of training rows, sampled or not."""

    @classmethod
    def of(cls, study: SupervisedStudy, rows: pd.DataFrame, target: Target, *, frugal: bool) -> Self:
        """When `frugal`, and the study sets no validation, only the last folds are kept: as many as are enough."""
        asked = study.validation or Validation()
        total, rows = len(rows), sample(rows, asked.rows, study.seed)
        classes = rows[target.column] if target.labels else None
        divisions = folds(rows, study, count=asked.folds, repeats=asked.repeats, method=asked.method, classes=classes)
        if frugal and study.validation is None:
            validated = np.cumsum([len(held) for _, held in reversed(divisions)])
            divisions = divisions[-1 - int(np.searchsorted(validated, ENOUGH_ROWS)) :]
        return cls(Labelled(rows, target.actual(rows)), divisions, total)

    @property
    def validated(self) -> np.ndarray:
        """The positions in the sample of the validation rows, fold after fold."""
        return np.concatenate([np.empty(0, int), *(held for _, held in self.divisions)])

    @property
    def actual(self) -> np.ndarray:
        return self.labelled.actual[self.validated]

    def validate(
        self,
        candidates: Sequence[Candidate],
        setup: Setup,
        target: Target,
        parallel_map: ParallelMap | None,
        keep: bool = False,
    ) -> list[Trial | CannotFit]:
        """With `keep`, a fit that stopped early is kept if there is one fold, which saw most of the training rows."""
        keep = keep and len(self.divisions) == 1 and len(self.divisions[0][0]) >= MOST_OF_THE_ROWS * self.total
        labelled = Labelled(self.labelled.rows[setup.encoder.columns], self.labelled.actual)
        jobs = [(candidate, setup, labelled, division, keep) for candidate in candidates for division in self.divisions]
        results, count = run_all(_fit_fold, jobs, parallel_map), len(self.divisions)
        return [
            self._trial(candidate, results[number * count : (number + 1) * count], target)
            for number, candidate in enumerate(candidates)
        ]

    def _trial(self, candidate: Candidate, results: list, target: Target) -> Trial | CannotFit:
        if failures := [result for result in results if isinstance(result, CannotFit)]:
            return failures[0]
        estimate = np.concatenate([estimate for estimate, _, _ in results])
        if not np.isfinite(estimate).all():
            return CannotFit(
                text("{name} cannot be fitted: some of its predictions are not numbers.", name=candidate.name)
            )
        estimate = estimate.clip(*target.limits)
        # The final fit has more rows than a fold had, and can go on for longer before it overfits.
        growth = np.sqrt([self.total / len(fitted_on) for fitted_on, _ in self.divisions]).clip(max=MOST_GROWTH)
        learnt = {name: round(np.mean(growth * [settled[name] for _, settled, _ in results])) for name in results[0][1]}
        # All the folds' rows are scored together, which stays defined where a fold is too small or has one class.
        return Trial(candidate, target.scores(self.actual, estimate), Validated(estimate, learnt, results[0][2]))


def _fit_fold(
    job: tuple[Candidate, Setup, Labelled, Fold, bool],
) -> tuple[np.ndarray, dict[str, int], Member | None] | CannotFit:
    candidate, setup, labelled, (fitted_on, validated_on), keep = job
    held = labelled.take(validated_on)
    try:
        pipeline = fit(candidate, setup, labelled.take(fitted_on), held=held)
    except CannotFit as failure:
        return failure
    if not candidate.model.stops_early(candidate.params):
        return pipeline.estimate(held.rows), {}, None
    return pipeline.estimate(held.rows), candidate.model.learnt(pipeline.estimator), pipeline if keep else None
