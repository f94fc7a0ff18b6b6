"""Scoring candidates on folds of the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.core.contract import Fold
from igarape.core.text import text
from igarape.core.threads import ParallelMap
from igarape.data.columns.choice import WORDS
from igarape.data.splitting.folds import folds
from igarape.ml.parallel import run_all
from igarape.ml.selection import Candidate, CannotFit, Trial
from igarape.ml.supervised.calibration import best_power, sharpened
from igarape.ml.supervised.fitting import Labelled, Setup, fit
from igarape.ml.supervised.model import WIDE
from igarape.ml.supervised.pipeline import Member
from igarape.ml.supervised.settings import SupervisedStudy, Validation
from igarape.ml.supervised.target import Target

ENOUGH_ROWS = 2000
"""Once this many rows have been validated, further folds change a blend or an interval little."""
ENOUGH_RARE = 30
MOST_GROWTH = 1.5
MOST_OF_THE_ROWS, MOST_BAGGED = 0.7, 5
"""A fold's fit is kept for bagging if it saw this share of the training rows, and is among the first so many."""
MOST_HELD = 5
"""The folds whose encoded rows are held at once."""
TEXT_SHARE = WIDE_SHARE = 0.3
"""Words are slow to count and wide tables to screen, so `auto` compares its models on this share of the usual rows."""


@dataclass(frozen=True)
class Validated:
    """A candidate's estimates of the validation rows, fold after fold, and what early stopping settled for it."""

    estimate: np.ndarray
    learnt: dict[str, int]
    power: float
    """That by which its probabilities were calibrated; 1 if they were not."""


@dataclass(frozen=True)
class FoldFit:
    """A candidate on one fold. The `member` is kept where it is worth averaging with the final fit."""

    estimate: np.ndarray
    learnt: dict[str, int]
    member: Member | None


@dataclass(frozen=True)
class Folds:
    """A bounded sample of the training rows, and its divisions."""

    labelled: Labelled
    divisions: list[Fold]
    total: int
    """The number of training rows, sampled or not."""

    blends: bool = False
    """Whether `auto` is choosing, which calibrates probabilities and keeps fits for bagging."""
    spare: list[Fold] = field(default_factory=list)
    """The divisions that the choice does not need."""
    _fits: dict[tuple[str, int], FoldFit | CannotFit] = field(default_factory=dict, init=False)
    _sides: dict[int, tuple[Labelled, Labelled]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, study: SupervisedStudy, rows: pd.DataFrame, target: Target, setup: Setup, *, lone: bool) -> Self:
        """Where the study sets no validation, a lone model and `auto` take as few of the last folds as do."""
        blends = study.blends
        asked, frugal = study.validation or Validation(), (lone or blends) and study.validation is None
        most = asked.rows * (study.budget if frugal else 1)
        if frugal and blends and any(how["encode"] in WORDS for how in setup.encoder.treatments.values()):
            most *= TEXT_SHARE
        total, rows = len(rows), sample(rows, round(most), study.seed)
        classes = rows[target.column] if target.labels else None
        divisions = folds(rows, study, count=asked.folds, repeats=asked.repeats, method=asked.method, classes=classes)
        validated = np.cumsum([len(held) for _, held in reversed(divisions)])
        enough = ENOUGH_ROWS * study.budget * (WIDE_SHARE if blends and len(setup.encoder.columns) > WIDE else 1)
        labelled, in_time = Labelled(rows, target.actual(rows)), study.split_method == "time"
        count = max(int(np.searchsorted(validated, enough)), _for_the_rare(labelled.actual, divisions, target, in_time))
        used = divisions[-1 - count :] if frugal else divisions
        return cls(labelled, used, total, blends, divisions[: len(divisions) - len(used)])

    @property
    def validated(self) -> np.ndarray:
        """The positions in the sample of the validation rows, fold after fold."""
        return np.concatenate([np.empty(0, int), *(held for _, held in self.divisions)])

    @property
    def actual(self) -> np.ndarray:
        return self.labelled.actual[self.validated]

    def fitted(
        self, candidates: Sequence[Candidate], numbers: Sequence[int], setup: Setup, parallel_map: ParallelMap | None
    ) -> list[list[FoldFit | CannotFit]]:
        """Return each candidate's results on these folds, counted through `divisions` and then `spare`."""
        due = [(each, number) for number in numbers for each in candidates if (_key(each), number) not in self._fits]
        due.sort(key=lambda job: not job[0].model.stops_early(job[0].params))  # the slow ones first
        jobs = [(each, setup, *self._sides_of(number, setup), self._keeps(number)) for each, number in due]
        for (each, number), result in zip(due, run_all(_fit_fold, jobs, parallel_map), strict=True):
            self._fits[_key(each), number] = result
        return [[self._fits[_key(each), number] for number in numbers] for each in candidates]

    def validate(
        self, candidates: Sequence[Candidate], setup: Setup, target: Target, parallel_map: ParallelMap | None
    ) -> list[Trial | CannotFit]:
        results: list[list[FoldFit | CannotFit]] = [[] for _ in candidates]
        for start in range(0, len(self.divisions), MOST_HELD):
            numbers = range(start, min(start + MOST_HELD, len(self.divisions)))
            results = [
                [*old, *new]
                for old, new in zip(results, self.fitted(candidates, numbers, setup, parallel_map), strict=True)
            ]
            self._sides.clear()
        return [self._trial(*pair, setup, target) for pair in zip(candidates, results, strict=True)]

    def bag(self, candidate: Candidate, count: int, setup: Setup, parallel_map: ParallelMap | None) -> list[Member]:
        """Return the candidate's fits that are worth averaging: those made so far, and more up to `count`."""
        if not candidate.model.stops_early(candidate.params):
            return []
        numbers = range(min(max(count, len(self.divisions)), len(self.divisions) + len(self.spare), MOST_BAGGED))
        (results,) = self.fitted([candidate], list(filter(self._keeps, numbers)), setup, parallel_map)
        return [each.member for each in results if isinstance(each, FoldFit) and each.member]

    def calibrated(self, candidate: Candidate, estimate: np.ndarray, setup: Setup) -> tuple[np.ndarray, float]:
        """A logistic regression is calibrated as it is, and class weights shift the probabilities on purpose."""
        if not (self.blends and setup.classes) or candidate.model.is_linear or setup.class_weights is not None:
            return estimate, 1.0
        return sharpened(estimate, power := self.best_power(estimate)), power

    def best_power(self, probabilities: np.ndarray) -> float:
        """Calibrate on the first validation rows, less those of a class that their fold had not been fitted on."""
        rows = np.flatnonzero(self._of_known_classes[: len(probabilities)])
        return best_power(probabilities[rows], self.actual[rows])

    @cached_property
    def _of_known_classes(self) -> np.ndarray:
        classes = self.labelled.actual
        return np.concatenate([np.isin(classes[held], classes[fitted_on]) for fitted_on, held in self.divisions])

    def _keeps(self, number: int) -> bool:
        fitted_on = (self.divisions + self.spare)[number].train
        return self.blends and number < MOST_BAGGED and len(fitted_on) >= MOST_OF_THE_ROWS * self.total

    def _sides_of(self, number: int, setup: Setup) -> tuple[Labelled, Labelled]:
        if number not in self._sides:
            labelled = Labelled(self.labelled.rows[setup.encoder.columns], self.labelled.actual)
            fold = (self.divisions + self.spare)[number]
            self._sides[number] = labelled.take(fold.train), labelled.take(fold.test)
        return self._sides[number]

    def _trial(
        self, candidate: Candidate, results: list[FoldFit | CannotFit], setup: Setup, target: Target
    ) -> Trial | CannotFit:
        if failures := [result for result in results if isinstance(result, CannotFit)]:
            return failures[0]
        fits = [result for result in results if isinstance(result, FoldFit)]
        estimate = np.concatenate([each.estimate for each in fits]).clip(*target.limits)
        estimate, power = self.calibrated(candidate, estimate, setup)
        # The final fit has more rows than a fold had, and can go on for longer before it overfits.
        growth = np.sqrt([self.total / len(fitted_on) for fitted_on, _ in self.divisions]).clip(max=MOST_GROWTH)
        learnt = {name: round(np.mean(growth * [each.learnt[name] for each in fits])) for name in fits[0].learnt}
        # All the folds' rows are scored together, which stays defined where a fold is too small or has one class.
        return Trial(candidate, target.scores(self.actual, estimate), Validated(estimate, learnt, power))


def _for_the_rare(actual: np.ndarray, divisions: list[Fold], target: Target, in_time: bool) -> int:
    """Return how many folds before the last it takes to validate enough of the rare outcomes.

    Those are the rarer of two classes and, in time, each class or the largest numbers: a quiet season has none.
    """
    if not divisions or not (in_time or len(target.labels) == 2):
        return 0
    if target.labels:
        counts = [np.bincount(actual[held], minlength=len(target.labels)) for _, held in reversed(divisions)]
    else:
        high = actual > np.quantile(actual, 0.95)
        counts = [high[held, None].sum(axis=0) for _, held in reversed(divisions)]
    so_far = np.cumsum(counts, axis=0)
    return int((so_far >= np.minimum(ENOUGH_RARE, 0.75 * so_far[-1])).all(axis=1).argmax())


def _key(candidate: Candidate) -> str:
    return f"{candidate.model.name} {candidate.params}"


def _fit_fold(job: tuple[Candidate, Setup, Labelled, Labelled, bool]) -> FoldFit | CannotFit:
    candidate, setup, fitted_on, held, keep = job
    try:
        member = fit(candidate, setup, fitted_on, held=held)
    except CannotFit as failure:
        return failure
    if not np.isfinite(estimate := member.estimate_encoded(held.encoded(member.encoder))).all():
        return CannotFit(text("{name} cannot be fitted: some of its predictions are not numbers.", name=candidate.name))
    if not candidate.model.stops_early(candidate.params):
        return FoldFit(estimate, {}, None)
    return FoldFit(estimate, candidate.model.learnt(member.estimator), member if keep else None)
