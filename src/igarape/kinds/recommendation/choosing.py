"""Choosing the model and its penalty on pairs set aside from the training rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import starmap

import numpy as np

from igarape.core.contract import CandidateScores
from igarape.kinds.recommendation.averages import Averages
from igarape.kinds.recommendation.interactions import Interactions
from igarape.kinds.recommendation.models import RecommenderModel
from igarape.kinds.recommendation.ranker import Ranker, fit_ranker
from igarape.kinds.recommendation.scoring import HeldOut, list_outcomes, rating_outcomes
from igarape.kinds.recommendation.settings import RecommendationStudy
from igarape.kinds.recommendation.shortlist import Shortlist, fit_picks
from igarape.ml.metrics import metrics_of
from igarape.ml.outcomes import Numbers, Outcomes, scores
from igarape.ml.registry import listed_models
from igarape.ml.selection import Candidate, Selection, Trial

MOST_PAIRS = 1_000_000
"""Above this, the choice is made on a sample of the users."""
_SHORTLISTS = (2, 5, 20)
"""In lengths of a list."""
_FOLDS = 5
_ENOUGH_HELD_OUT = 3000
"""Folds are added until this many pairs have been scored."""


Folds = list[tuple[Interactions, HeldOut]]


def choose(
    study: RecommendationStudy, data: Interactions, progress: Callable[[str], None]
) -> tuple[RecommenderModel, int | None, list[CandidateScores]]:
    """Return the best model, the size of its shortlist if one helps, and the scores of all that were tried."""
    ladders = [model.ladder(data) for model in listed_models("recommendation", study.models, data)]
    given = study.shortlist if isinstance(study.shortlist, int) else None
    sizes = [study.k * times for times in _SHORTLISTS] if data.rated and study.shortlist == "auto" else []
    sizes = [size for size in sizes if 2 * size < np.count_nonzero(data.per_item)]
    if not sizes and sum(map(len, ladders)) == 1:
        return ladders[0][0], given, []
    folds, metric = _folds(_sample(data, study.seed), study), metrics_of("recommendation")[study.headline]

    def validate(candidate: Candidate) -> Trial:
        rankers = [fit_ranker(candidate.model, rest, study.seed) for rest, _ in folds]
        return Trial(
            candidate, scores("recommendation", _pooled(study, rankers, folds, lists=not study.by_ratings)), rankers
        )

    selection = Selection(lambda candidates: map(validate, candidates), [metric], progress)
    for steps in ladders:
        _climb(steps, lambda model: selection.attempt([Candidate.of(model)])[0] - (metric.sign > 0))
    best = selection.best()
    personal = not any(isinstance(ranker.scorer, Averages) for ranker in best.result)
    return best.candidate.model, given or _shortlist(study, best.result, folds, sizes * personal), selection.summaries


def _pooled(study: RecommendationStudy, rankers: list[Ranker], folds: Folds, *, lists: bool) -> Outcomes:
    """Return the outcomes of all the folds together: of each user's list, or of each rating."""
    pairs = [(ranker, held) for ranker, (_, held) in zip(rankers, folds, strict=True)]
    if pairs and not lists:
        return Numbers(*np.hstack([(each.actual, each.estimate) for each in starmap(rating_outcomes, pairs)]))
    scored = [each.given for ranker, held in pairs if len(each := list_outcomes(ranker, held, study.k, study.seed))]
    return Outcomes(given={name: np.hstack([each[name] for each in scored]) for name in (scored[0] if scored else ())})


def _shortlist(study: RecommendationStudy, rankers: list[Ranker], folds: Folds, sizes: list[int]) -> int | None:
    """Return the size that gives the best lists, if it beats ranking all the items by two standard errors."""
    if not sizes or not len(plain := _pooled(study, rankers, folds, lists=True)):
        return None
    picks, clear = [fit_picks(rest, study.seed) for rest, _ in folds], {}
    for size in sizes:
        narrowed = [replace(ranker, shortlist=Shortlist(own, size)) for ranker, own in zip(rankers, picks, strict=True)]
        gains = _pooled(study, narrowed, folds, lists=True).given["ndcg_at_k"] - plain.given["ndcg_at_k"]
        if gains.sum() > 2 * np.linalg.norm(gains):
            clear[size] = gains.sum()
    return max(clear, key=clear.__getitem__, default=None)


def _climb(steps: Sequence[RecommenderModel], attempt: Callable[[RecommenderModel], float]) -> None:
    """Walk from the middle step, one way and then the other, until the loss rises.

    Going down, a level stretch is walked through: every penalty that is too strong gives the same model.
    """
    middle = len(steps) // 2
    start = best = attempt(steps[middle])
    for way, slack in ((steps[:middle][::-1], 1e-3), (steps[middle + 1 :], -1e-4)):
        for parameters in way:
            loss = attempt(parameters)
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
