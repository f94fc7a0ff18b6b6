"""Choosing among a study's candidates, by folds of the training rows alone."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from igarape.core.contract import CandidateScores, Training
from igarape.core.findings import Finding, note, warning
from igarape.data.columns.values import is_skewed
from igarape.ml.metrics import metrics_of
from igarape.ml.ranking_charts import mean_roc
from igarape.ml.registry import listed_models
from igarape.ml.selection import Candidate, CannotFit, Selection, Trial
from igarape.ml.supervised.blending import blend_weights, hopeless, weighted_errors
from igarape.ml.supervised.calibration import sharpened
from igarape.ml.supervised.fitting import Setup
from igarape.ml.supervised.names import BLEND
from igarape.ml.supervised.pipeline import Blend, Member
from igarape.ml.supervised.search import SearchSpace, explore
from igarape.ml.supervised.settings import SupervisedStudy
from igarape.ml.supervised.target import Target
from igarape.ml.supervised.validation import FoldFit, Folds

MOST_TO_BLEND, MOST_ROC_CURVES = 8, 5
FAR_OFF, CLEARLY_BETTER = 2.0, 0.1
FEWEST_TO_DROP = 150
"""The rows of a fold that can condemn a model."""
ROWS_TO_BAG, USUAL_COLUMNS = 20_000, 60
"""The training rows that bagging may go through in all, and fewer in proportion with more columns."""
TIE = 0.001
"""Candidates whose shortfalls from a perfect score differ by less than this share tie, and the first listed wins."""


@dataclass(frozen=True)
class Choice:
    """The winner, as weighted candidates, and its estimates of validation rows whose outcomes are `actual`."""

    winners: list[Candidate]
    weights: list[float]
    actual: np.ndarray = field(default_factory=lambda: np.empty(0))
    estimate: np.ndarray = field(default_factory=lambda: np.empty(0))
    tried: list[Candidate] = field(default_factory=list)
    """Those that could not be fitted too."""
    candidates: list[CandidateScores] = field(default_factory=list)
    """The best first."""
    findings: list[Finding] = field(default_factory=list)
    fold_fits: list[Member | Blend | None] = field(default_factory=list)
    powers: list[float] = field(default_factory=list)
    """These two are as a `Blend` holds them."""
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The validation rows."""
    estimates: np.ndarray = field(default_factory=lambda: np.empty((1, 0)))
    """Each member's own estimates of them, shaped (members, rows) or (members, rows, classes)."""
    roc: dict[str, np.ndarray] = field(default_factory=dict)
    """For classes, the best few candidates' ROC curves on those rows, as `mean_roc` gives them."""

    @property
    def name(self) -> str:
        return self.winners[0].model.name if len(self.winners) == 1 else BLEND


def choose(study: SupervisedStudy, training: Training, target: Target, setup: Setup) -> Choice:
    spaces = _spaces(study, training, target, setup)
    first, lone = spaces[0].candidate(0), sum(space.size for space in spaces) == 1
    if lone and not (study.needs_residuals or study.validation or first.model.stops_early(first.params)):
        return Choice([first], [1.0], tried=[first])
    folds = Folds.of(study, training.rows, target, setup, lone=lone)
    if not folds.divisions:
        return Choice([first], [1.0], tried=[first], findings=[] if lone else [_too_few(first)])
    validate = partial(folds.validate, setup=setup, target=target, parallel_map=training.parallel_map)
    # Where the validation rows do not define the study's metric, squared error decides.
    ranked_by = [metrics_of(study.kind)[name] for name in (study.chosen_by, "brier" if target.labels else "mse")]
    selection = Selection(validate, ranked_by, training.progress)
    dropped = _hopeless(study, spaces, folds, target, setup, training)
    ran_out = explore([space for space in spaces if space not in dropped], study.search, selection, study.seed)
    if lone and not selection.trials:
        # What a fold is too small for may still be fitted on all the rows. If not, that fit says why.
        return Choice([first], [1.0], tried=[first])
    findings = [_left_out(selection.failures)] if selection.failures else []
    if ran_out:
        findings.append(
            note("search-time", "The search ran out of time after {n:trial|trials}.", n=len(selection.trials))
        )
    if dropped:
        names = list({str(name): name for name in (space.model.label() for space in dropped)}.values())
        findings.append(
            note("dropped-early", "Far behind on the first fold, and not tried further: {models}.", models=names)
        )
    winner, ranked = _winner(selection, folds, target, setup)
    bags = [folds.bag(each, _bags(study, folds, setup), setup, training.parallel_map) for each in ranked]
    return replace(
        winner,
        findings=findings,
        rows=folds.labelled.rows.take(folds.validated),
        fold_fits=[Blend.evenly(bag) if bag else None for bag in bags],
    )


def _bags(study: SupervisedStudy, folds: Folds, setup: Setup) -> int:
    """Return how many fits on folds a boosted winner is worth."""
    return int(ROWS_TO_BAG * study.budget / folds.total / max(1, len(setup.encoder.columns) / USUAL_COLUMNS))


def _hopeless(
    study: SupervisedStudy, spaces: list[SearchSpace], folds: Folds, target: Target, setup: Setup, training: Training
) -> list[SearchSpace]:
    """Try `auto`'s own models on the first fold, and return those that the other folds would be wasted on.

    One on a log scale always goes on, since a squared error does not see what it is for.
    """
    own = [space for space in spaces if space.size == 1 and space.model not in study.models]
    if len(folds.divisions) < 2 or len(held := folds.divisions[0].test) < FEWEST_TO_DROP or len(own) < 2:
        return []
    candidates, actual = [space.candidate(0) for space in own], folds.labelled.actual[held]
    results = folds.fitted(candidates, [0], setup, training.parallel_map)
    estimates = {
        space: folds.calibrated(candidate, result.estimate.clip(*target.limits), setup)[0]
        for space, candidate, (result,) in zip(own, candidates, results, strict=True)
        if isinstance(result, FoldFit) and not candidate.model.on_a_log_scale(candidate.params)
    }
    if len(estimates) < 2:
        return []
    return list(
        compress(estimates, hopeless(weighted_errors(np.stack(list(estimates.values())), actual, target, setup)))
    )


def _spaces(study: SupervisedStudy, training: Training, target: Target, setup: Setup) -> list[SearchSpace]:
    actual = target.actual(training.rows)
    task = setup.task(actual, len(setup.encoder.origins()), setup.encoder.is_sparse())
    task = replace(task, multiplies=_multiplies(actual, target), budget=study.budget)
    models = listed_models(study.kind, study.models, task)
    entries = Counter(model.name for model in models)
    return [
        SearchSpace(model, searching=study.search is not None, has_twin=entries[model.name] > 1) for model in models
    ]


def _multiplies(actual: np.ndarray, target: Target) -> bool:
    """Whether the outcomes are skewed amounts, or counts: whole numbers that reach down to near zero."""
    is_count = 0 <= actual.min() <= actual.max() / 10 and (actual % 1 == 0).all()
    return not target.labels and bool(is_count or is_skewed(actual))


def _fair_to_small_rows(selection: Selection, actual: np.ndarray) -> list[Trial]:
    """Return the trials, less those that are far off on a log scale and not clearly better by the metric.

    A squared error hardly notices 800 cases predicted for a town of 10, where other towns have 100,000.
    """
    offset, trials = np.quantile(actual[actual > 0], 0.25) if actual.any() else 1.0, selection.trials
    errors = [np.mean(np.log((trial.result.estimate.clip(0) + offset) / (actual + offset)) ** 2) for trial in trials]
    near = [trial for trial, error in zip(trials, errors, strict=True) if error <= FAR_OFF * min(errors)]
    enough = selection.shortfall(selection.best(near).scores) * (1 - CLEARLY_BETTER)
    return [trial for trial in trials if trial in near or selection.shortfall(trial.scores) < enough]


def _winner(selection: Selection, folds: Folds, target: Target, setup: Setup) -> tuple[Choice, list[Candidate]]:
    """Return the best candidate or, for `auto`, the blend of the best few if it scores better still.

    Also return its members as they were validated, before stopping early settled anything.
    """
    trials, actual, blends = selection.trials, folds.actual, folds.blends
    fair = _fair_to_small_rows(selection, actual) if blends and trials and _multiplies(actual, target) else trials
    first = selection.best(fair, TIE)
    ranked = sorted(trials, key=lambda each: (each is not first, each not in fair, selection.shortfall(each.scores)))
    final = [replace(each.candidate, params=each.candidate.params | each.result.learnt) for each in ranked]
    board = [replace(each.summary, params=fitted.params) for each, fitted in zip(ranked, final, strict=True)]
    estimates = np.stack([each.result.estimate for each in ranked[: min(len(fair), MOST_TO_BLEND) if blends else 1]])
    weights = blend_weights(weighted_errors(estimates, actual, target, setup))
    blended = np.tensordot(weights, estimates, 1)
    # A mean of calibrated models is less sure than it should be.
    power = folds.best_power(blended) if blends and target.labels and setup.class_weights is None else 1.0
    scores = target.scores(actual, blended := sharpened(blended, power))
    used = [position for position in np.argsort(-weights, kind="stable") if weights[position]]
    if len(used) > 1 and selection.shortfall(scores) < selection.shortfall(first.scores):
        board.insert(0, CandidateScores(BLEND, {board[at].name: round(float(weights[at]), 3) for at in used}, scores))
    else:
        used, weights, blended, power = [0], np.eye(len(weights))[0], estimates[0], 1.0
    own = {each.candidate.name: each.result.estimate for each in ranked} | {BLEND: blended}
    compared = [(each.name, own[each.name]) for each in board[:MOST_ROC_CURVES]] if len(board) > 1 else []
    choice = Choice(
        [final[position] for position in used],
        weights[used].tolist(),
        actual,
        blended,
        tried=selection.attempted,
        candidates=board,
        powers=[*(ranked[position].result.power for position in used), power],
        estimates=estimates[used],
        roc={name: mean_roc(actual, each, target.positive) for name, each in compared} if target.labels else {},
    )
    return choice, [ranked[position].candidate for position in used]


def _too_few(first: Candidate) -> Finding:
    return warning(
        "not-compared",
        "The training rows are too few, or too alike, to compare models, so {model} was used.",
        model=first.name,
    )


def _left_out(failures: list[CannotFit]) -> Finding:
    return warning(
        "candidate-failed",
        "{n:candidate was|candidates were} left out. {reason}",
        n=len(failures),
        reason=failures[0],
    )
