"""Choosing the model and its penalty on pairs set aside from the training rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from igarape.kinds.contract import Candidate
from igarape.kinds.recommendation.averages import Averages
from igarape.kinds.recommendation.interactions import Interactions
from igarape.kinds.recommendation.models import recipe
from igarape.kinds.recommendation.ranker import Ranker, fit_ranker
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


Folds = list[tuple[Interactions, HeldOut]]


@dataclass(frozen=True)
class Choice:
    name: str
    parameters: Any
    shortlist: int | None
    candidates: list[Candidate]


class _Search:
    """Scores models on the folds, and keeps the best with its fitted rankers."""

    def __init__(self, study: RecommendationStudy, folds: Folds, progress: Callable[[str], None]) -> None:
        self.study, self.folds, self.progress = study, folds, progress
        self.candidates: list[Candidate] = []
        self.best: tuple[float, str, Any, list[Ranker]] | None = None

    def attempt(self, name: str, parameters: Any) -> float:
        """Return the loss: lower for a better model, and infinite where there was nothing to score it on."""
        self.progress(f"Trying {name}")
        metric = self.study.headline
        rankers = [fit_ranker(name, parameters, rest, self.study.seed) for rest, _ in self.folds]
        if metric in RATING_METRICS:
            errors = [rating_errors(ranker, held) for ranker, (_, held) in zip(rankers, self.folds, strict=True)]
            scores = rating_metrics(np.concatenate(errors)) if errors else {}
            loss = scores.get(metric, math.inf)
        else:
            scores = {key: float(each.mean()) for key, each in self.per_user(rankers).items()}
            loss = -scores.get(metric, -math.inf)
        self.candidates.append(Candidate(name, parameters.model_dump(mode="json"), scores))
        if self.best is None or loss < self.best[0]:
            self.best = loss, name, parameters, rankers
        return loss

    def per_user(self, rankers: list[Ranker]) -> dict[str, np.ndarray]:
        """Return the scores of each user's list, in all the folds."""
        pairs = zip(rankers, self.folds, strict=True)
        scored = [list_scores(ranker, held, self.study.k, self.study.seed) for ranker, (_, held) in pairs]
        lists = [each.per_user for each in scored if each]
        return {key: np.concatenate([each[key] for each in lists]) for key in lists[0]} if lists else {}

    def shortlist(self, rankers: list[Ranker], sizes: list[int]) -> int | None:
        """Return the size that gives the best lists, if it beats ranking all the items by two standard errors."""
        if not sizes or not (plain := self.per_user(rankers)):
            return None
        picks, clear = [fit_picks(rest, self.study.seed) for rest, _ in self.folds], {}
        for size in sizes:
            narrowed = [
                replace(ranker, shortlist=Shortlist(own, size)) for ranker, own in zip(rankers, picks, strict=True)
            ]
            gains = self.per_user(narrowed)["ndcg_at_k"] - plain["ndcg_at_k"]
            if gains.sum() > 2 * np.linalg.norm(gains):
                clear[size] = gains.sum()
        return max(clear, key=clear.__getitem__, default=None)


def choose(study: RecommendationStudy, data: Interactions, progress: Callable[[str], None]) -> Choice:
    models = study.models or [Model.model_validate(name) for name in Model.model_fields if recipe(name).suits(data)]
    ladders = [(model.name, recipe(model.name).ladder(model.parameters, data)) for model in models]
    given = study.shortlist if isinstance(study.shortlist, int) else None
    sizes = [study.k * times for times in _SHORTLISTS] if data.rated and study.shortlist == "auto" else []
    sizes = [size for size in sizes if 2 * size < np.count_nonzero(data.per_item)]
    if not sizes and sum(len(steps) for _, steps in ladders) == 1:
        return Choice(models[0].name, ladders[0][1][0], given, [])
    search = _Search(study, _folds(_sample(data, study.seed), study), progress)
    for name, steps in ladders:
        _climb(name, steps, search.attempt)
    assert search.best is not None
    _, name, parameters, rankers = search.best
    personal = not any(isinstance(ranker.scorer, Averages) for ranker in rankers)
    return Choice(name, parameters, given or search.shortlist(rankers, sizes if personal else []), search.candidates)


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


def _folds(data: Interactions, study: RecommendationStudy) -> Folds:
    """Hold out the latest fifth after a time split; otherwise one random fifth after another."""
    if data.order is not None and study.split_method == "time":
        masks = [data.order > np.quantile(data.order, 0.8)]
    else:
        fold = np.random.default_rng(study.seed).permutation(len(data)) % _FOLDS
        masks = [fold == number for number in range(min(_FOLDS, math.ceil(_ENOUGH_HELD_OUT * _FOLDS / len(data))))]
    return [(data.subset(~held), _held_out(data.subset(held))) for held in masks if held.any() and not held.all()]


def _held_out(data: Interactions) -> HeldOut:
    return HeldOut(data.users, data.items, data.values if data.rated else None, data.users, data.items)
