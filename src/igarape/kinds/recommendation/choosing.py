"""Choosing the model and its penalty on pairs set aside from the training rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from igarape.kinds.contract import Candidate
from igarape.kinds.recommendation.interactions import Interactions
from igarape.kinds.recommendation.models import recipe
from igarape.kinds.recommendation.ranker import fit_ranker
from igarape.kinds.recommendation.scoring import HeldOut, list_scores, rating_errors, rating_metrics
from igarape.kinds.recommendation.settings import RATING_METRICS, Model, RecommendationStudy
from igarape.kinds.recommendation.shortlist import Shortlist, fit_picks

MOST_PAIRS = 1_000_000
"""Above this, the choice is made on a sample of the users."""
_SHORTLISTS = (2, 5, 20)
"""In lengths of a list."""
_FOLDS = 5
_ENOUGH_HELD_OUT = 3000
"""Folds are added until this many pairs have been scored."""


@dataclass(frozen=True)
class Trial:
    """`loss` is lower for a better model, and infinite where there was nothing to score it on."""

    name: str
    parameters: Any
    scores: dict[str, float]
    loss: float

    @property
    def candidate(self) -> Candidate:
        return Candidate(self.name, self.parameters.model_dump(mode="json"), self.scores)


def choose(
    study: RecommendationStudy, data: Interactions, progress: Callable[[str], None]
) -> tuple[Trial, list[Trial]]:
    """Return the winner and everything that was tried, which is nothing when the study leaves no choice."""
    models = study.models or [Model.model_validate(name) for name in Model.model_fields if recipe(name).suits(data)]
    ladders = [(model.name, recipe(model.name).ladder(model.parameters, data)) for model in models]
    if len(ladders) == 1 and len(ladders[0][1]) == 1:
        return Trial(models[0].name, ladders[0][1][0], {}, math.inf), []
    folds = _folds(_sample(data, study.seed), study)
    trials: list[Trial] = []

    def attempt(name: str, parameters: Any) -> float:
        progress(f"Trying {name}")
        trials.append(_trial(name, parameters, folds, study))
        return trials[-1].loss

    for name, steps in ladders:
        _climb(name, steps, attempt)
    return min(trials, key=lambda trial: trial.loss), trials


def choose_shortlist(study: RecommendationStudy, data: Interactions, winner: Trial) -> int | None:
    """Return the size of shortlist that gives the best lists, or `None` unless one clearly beats ranking all items."""
    if study.shortlist != "auto":
        return None if study.shortlist == "all" else study.shortlist
    sizes = [study.k * times for times in _SHORTLISTS if 2 * study.k * times < np.count_nonzero(data.per_item)]
    if not data.rated or not sizes or winner.name == "popularity":
        return None
    gains: dict[int, list[float]] = {size: [] for size in sizes}
    for rest, held in _folds(_sample(data, study.seed), study):
        ranker, picks = fit_ranker(winner.name, winner.parameters, rest, study.seed), fit_picks(rest, study.seed)
        plain = list_scores(ranker, held, study.k, study.seed)
        for size in sizes:
            narrowed = list_scores(replace(ranker, shortlist=Shortlist(picks, size)), held, study.k, study.seed)
            if plain and narrowed:
                gains[size].extend(narrowed.per_user["ndcg_at_k"] - plain.per_user["ndcg_at_k"])
    clear = {size: np.mean(each) for size, each in gains.items() if sum(each) > 2 * np.linalg.norm(each)}
    return max(clear, key=lambda size: clear[size], default=None)


def _climb(name: str, steps: Sequence[Any], attempt: Callable[[str, Any], float]) -> None:
    """Walk from the middle step, one way and then the other, until the loss rises.

    Going down, a level stretch is walked through: every penalty that is too strong gives the same model.
    """
    middle = len(steps) // 2
    start = best = attempt(name, steps[middle])
    for way, slack in ((steps[:middle][::-1], 1e-3), (steps[middle + 1 :], -1e-4)):
        for parameters in way:
            loss = attempt(name, parameters)
            if not loss < best + slack * abs(best):
                break
            best = min(best, loss)
        if best < start - 1e-3 * abs(start):
            return


def _sample(data: Interactions, seed: int) -> Interactions:
    if len(data) <= MOST_PAIRS:
        return data
    users = np.random.default_rng(seed).permutation(data.shape[0])
    count = np.searchsorted(data.per_user[users].cumsum(), MOST_PAIRS) + 1
    return data.subset(np.isin(data.users, users[:count]))


def _folds(data: Interactions, study: RecommendationStudy) -> list[tuple[Interactions, HeldOut]]:
    """Hold out the latest fifth after a time split; otherwise a random fifth at a time, until enough have been scored."""
    if data.order is not None and study.split_method == "time":
        masks = [data.order > np.quantile(data.order, 0.8)]
    else:
        fold = np.random.default_rng(study.seed).permutation(len(data)) % _FOLDS
        masks = [fold == number for number in range(min(_FOLDS, math.ceil(_ENOUGH_HELD_OUT * _FOLDS / len(data))))]
    return [(data.subset(~held), _held_out(data.subset(held))) for held in masks if held.any() and not held.all()]


def _held_out(data: Interactions) -> HeldOut:
    return HeldOut(data.users, data.items, data.values if data.rated else None, data.users, data.items)


def _trial(name: str, parameters: Any, folds: list[tuple[Interactions, HeldOut]], study: RecommendationStudy) -> Trial:
    fitted = ((fit_ranker(name, parameters, rest, study.seed), held) for rest, held in folds)
    metric = study.headline
    if metric in RATING_METRICS:
        if errors := [rating_errors(ranker, held) for ranker, held in fitted]:
            scores = rating_metrics(np.concatenate(errors))
            return Trial(name, parameters, scores, scores[metric])
    elif lists := [scored for ranker, held in fitted if (scored := list_scores(ranker, held, study.k, study.seed))]:
        scores = {key: float(np.concatenate([s.per_user[key] for s in lists]).mean()) for key in lists[0].per_user}
        return Trial(name, parameters, scores, -scores[metric])
    return Trial(name, parameters, {}, math.inf)
