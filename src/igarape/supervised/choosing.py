"""Choosing among a study's candidates, by folds of the training rows alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from igarape.features.values import is_skewed
from igarape.findings import Finding, note, warning
from igarape.kinds.contract import Candidate, Training
from igarape.supervised.fitting import CannotFit, Recipe, Setup
from igarape.supervised.metrics import sign
from igarape.supervised.pipeline import Pipeline
from igarape.supervised.search import Space, explore
from igarape.supervised.settings import SupervisedStudy
from igarape.supervised.target import Target
from igarape.supervised.validation import Folds, Trial

BLEND = "blend"
BLEND_STEPS = 10
MOST_TO_BLEND = 8
FAR_OFF, CLEARLY_BETTER = 2.0, 0.1
TIE = 0.001
"""Candidates whose shortfalls from a perfect score differ by less than this share tie, and the first listed wins."""


@dataclass(frozen=True)
class Choice:
    """The winner, as recipes with their weights, and its estimates of validation rows whose outcomes are `actual`."""

    recipes: list[Recipe]
    weights: list[float]
    actual: np.ndarray = field(default_factory=lambda: np.empty(0))
    estimate: np.ndarray = field(default_factory=lambda: np.empty(0))
    tried: list[Recipe] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    """The best first."""
    findings: list[Finding] = field(default_factory=list)
    fold_fits: list[Pipeline | None] = field(default_factory=list)
    """For each recipe of a blend."""
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The validation rows."""
    estimates: np.ndarray = field(default_factory=lambda: np.empty((1, 0)))
    """Each recipe's own estimates of them."""

    @property
    def name(self) -> str:
        return self.recipes[0].model.name if len(self.recipes) == 1 else BLEND


def choose(study: SupervisedStudy, training: Training, target: Target, setup: Setup) -> Choice:
    spaces = _spaces(study, training, target, setup)
    first, lone = spaces[0].recipe(0), sum(space.size for space in spaces) == 1
    if lone and not (study.needs_residuals or study.validation or first.model.stops_early(first.params)):
        return Choice([first], [1.0], tried=[first])
    blends = any(model.blends for model in study.listed_models)
    folds = Folds.of(study, training.rows, target, frugal=lone or blends)
    if not folds.divisions:
        return Choice([first], [1.0], tried=[first], findings=[] if lone else [_too_few(first)])

    trials: list[Trial] = []
    failures: list[CannotFit] = []

    def judge(recipes: Sequence[Recipe]) -> list[float | None]:
        training.progress(f"trying {', '.join(dict.fromkeys(recipe.model.name for recipe in recipes))}")
        results = folds.attempt(recipes, setup, target, training.spread, keep=blends)
        trials.extend(result for result in results if isinstance(result, Trial))
        failures.extend(result for result in results if isinstance(result, CannotFit))
        return [_merit(result.scores, study.chosen_by) if isinstance(result, Trial) else None for result in results]

    ran_out = explore(spaces, study.search, judge, study.seed)
    if lone and not trials:
        # What a fold is too small for may still be fitted on all the rows. If not, that fit says why.
        return Choice([first], [1.0], tried=[first])
    if not trials:
        raise CannotFit(f"models: {failures[0]}")
    findings = [_left_out(failures)] if failures else []
    if ran_out:
        findings.append(note("search-time", "The search ran out of time after {n:trial|trials}.", n=len(trials)))
    winner = _winner(trials, folds, target, setup, study.chosen_by, blends)
    return replace(winner, findings=findings, rows=folds.sample.rows.take(folds.validated))


def blend_weights(errors: np.ndarray) -> np.ndarray:
    """Return weights that are not negative and add up to 1, for models whose errors are the rows of `errors`.

    Each step gives one more share to the model that most lowers the blend's squared error (Caruana's ensemble
    selection), and the best step is kept. So few steps leave a useless model at exactly zero.
    """
    products = errors @ errors.T
    shares, best, lowest = np.zeros(len(errors)), np.zeros(len(errors)), np.inf
    for step in range(1, BLEND_STEPS + 1):
        losses = (shares @ products @ shares + 2 * products @ shares + products.diagonal()) / step**2
        shares[losses.argmin()] += 1
        # A longer blend is slower to fit and larger to store, so it must gain more than rounding does.
        if losses.min() < lowest * (1 - 1e-4):
            best, lowest = shares / step, losses.min()
    return best


def _spaces(study: SupervisedStudy, training: Training, target: Target, setup: Setup) -> list[Space]:
    actual = target.actual(training.rows)
    task = setup.task(actual, len(setup.encoder.origins()), setup.encoder.is_sparse())
    task = replace(task, multiplies=_multiplies(actual, target))
    models = [member for model in study.listed_models for member in model.members(task)]
    models = [model for position, model in enumerate(models) if model not in models[:position]]
    entries = Counter(model.name for model in models)
    return [Space(model, searching=study.search is not None, has_twin=entries[model.name] > 1) for model in models]


def _multiplies(actual: np.ndarray, target: Target) -> bool:
    """Whether the outcomes are skewed amounts, or counts: whole numbers that reach down to near zero."""
    is_count = 0 <= actual.min() <= actual.max() / 10 and (actual % 1 == 0).all()
    return not target.labels and bool(is_count or is_skewed(actual))


def _fair_to_small_rows(ranked: list[Trial], actual: np.ndarray, metric: str) -> list[Trial]:
    """Set aside the candidates that are far off on a log scale, unless they are clearly better by the metric.

    A squared error hardly notices 800 cases predicted for a town of 10, where other towns have 100,000.
    """
    offset = np.quantile(actual[actual > 0], 0.25) if actual.any() else 1.0
    errors = [np.mean(np.log((trial.estimate.clip(0) + offset) / (actual + offset)) ** 2) for trial in ranked]
    near = [error <= FAR_OFF * min(errors) for error in errors]
    enough = _merit(ranked[near.index(True)].scores, metric) * (1 - CLEARLY_BETTER)
    return [
        trial for trial, is_near in zip(ranked, near, strict=True) if is_near or _merit(trial.scores, metric) > enough
    ]


def _merit(scores: dict[str, float], metric: str) -> float:
    """Return 0 for a perfect score, else less. Where the validation rows do not define it, squared error decides."""
    metric = next(name for name in (metric, "brier", "mse") if name in scores)
    return scores[metric] - 1 if sign(metric) > 0 else -scores[metric]


def _winner(trials: list[Trial], folds: Folds, target: Target, setup: Setup, metric: str, blends: bool) -> Choice:
    ranked = sorted(trials, key=lambda trial: -_merit(trial.scores, metric))
    fair = _fair_to_small_rows(ranked, folds.actual, metric) if blends and _multiplies(folds.actual, target) else ranked
    enough = _merit(fair[0].scores, metric) * (1 + TIE)
    first = next(trial for trial in trials if trial in fair and _merit(trial.scores, metric) >= enough)
    ranked.sort(key=lambda trial: (trial is not first, trial not in fair))
    recipes = [replace(trial.recipe, params=trial.recipe.params | trial.learnt) for trial in ranked]
    candidates = [
        Candidate(trial.recipe.name, recipe.params, trial.scores) for trial, recipe in zip(ranked, recipes, strict=True)
    ]
    best = Choice(recipes[:1], [1.0], folds.actual, ranked[0].estimate, [trial.recipe for trial in trials], candidates)
    best = replace(best, estimates=first.estimate[None])
    if not blends:
        return best
    best = replace(best, fold_fits=[first.fold_fit])
    estimates = np.stack([trial.estimate for trial in ranked[: min(len(fair), MOST_TO_BLEND)]])
    importance = setup.row_weights(best.actual)
    scale = 1.0 if importance is None else np.sqrt(importance)[:, None]
    weights = blend_weights(np.stack([(target.errors(best.actual, each) * scale).ravel() for each in estimates]))
    estimate = np.tensordot(weights, estimates, 1)
    scores = folds.scores(target, estimate)
    if np.count_nonzero(weights) < 2 or _merit(scores, metric) <= _merit(first.scores, metric):
        return best
    used = [position for position in np.argsort(-weights, kind="stable") if weights[position]]
    blend = Candidate(
        BLEND, {candidates[position].name: round(float(weights[position]), 3) for position in used}, scores
    )
    return replace(
        best,
        recipes=[recipes[position] for position in used],
        weights=weights[used].tolist(),
        fold_fits=[ranked[position].fold_fit for position in used],
        estimate=estimate,
        estimates=estimates[used],
        candidates=[blend, *candidates],
    )


def _too_few(first: Recipe) -> Finding:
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
        reason=str(failures[0]),
    )
