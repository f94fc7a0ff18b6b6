"""A recommender on the test rows, beside popularity and the overall mean."""

from collections.abc import Iterator

import numpy as np

from igarape.core.contract import Evaluation, Fit
from igarape.core.errors import DataError
from igarape.core.findings import Finding, note, warning
from igarape.core.text import Text, text
from igarape.kinds.recommendation import charts
from igarape.kinds.recommendation.ranker import Ranker
from igarape.kinds.recommendation.scoring import MOST_LISTS, HeldOut, outcomes_of
from igarape.kinds.recommendation.settings import RecommendationStudy
from igarape.ml.baselines import Baseline, against_baselines
from igarape.ml.outcomes import Numbers, scores

_NOTABLE_SHARE = 0.1


def evaluate(study: RecommendationStudy, fit: Fit, held: HeldOut) -> Evaluation:
    ranker: Ranker = fit.predictor.ranker
    ours, theirs = (outcomes_of(each, held, study.k, study.seed) for each in (ranker, ranker.popular()))
    if not any(map(len, ours)):
        raise DataError(
            "split: every test row repeats a user and an item from training, so no list can be scored. Use the "
            "'stable' or 'time' method, or hold out more rows."
        )
    baselines = [Baseline(text("The most popular items"), theirs)]
    if held.ratings is not None:
        mean = Numbers(held.ratings, np.full(len(held.ratings), ranker.averages.mean))
        baselines = [
            Baseline(text("Item means and popular items"), theirs),
            Baseline(text("The overall mean rating"), [mean]),
        ]
    evaluation, _ = against_baselines(
        "recommendation",
        ours,
        baselines,
        [study.headline, "rmse"],
        seed=study.seed,
        held_out=study.split_method != "none",
    )
    popular, drawn = (
        scores("recommendation", *theirs),
        charts.rating_charts(ranker, held, study.rating) if study.rating else [],
    )
    if "coverage" in evaluation.metrics:
        drawn.append(charts.lists_chart(evaluation.metrics, popular, fit.name, study.k))
    tables = [
        charts.similar_table(fit.details["similar_items"], rated=study.rating is not None),
        charts.examples_table(fit.predictor, held, study.seed),
    ]
    return evaluation.extended(
        list(_account(study, fit, evaluation, popular)),
        *drawn,
        charts.popularity_chart(ranker),
        *(table for table in tables if len(table.frame)),
        *_list_findings(study, evaluation.metrics, popular, lists=len(ours[1])),
        *_cold_start(ranker, held),
    )


def _account(study: RecommendationStudy, fit: Fit, evaluation: Evaluation, popular: dict[str, float]) -> Iterator[Text]:
    if "rmse" in evaluation.metrics:
        yield text(
            "The {model} model estimates a user's {rating} for an item with a typical error (RMSE) of {rmse:.3f}, "
            "against {baseline:.3f} for a plain average.",
            model=fit.name,
            rating=study.rating,
            rmse=evaluation.metrics["rmse"],
            baseline=evaluation.baselines[0].metrics["rmse"],
        )
    if "ndcg_at_k" in evaluation.metrics:
        yield text(
            "In the {model} model's lists of {k:item|items}, {precision:.1%} were held-out items that the user "
            "liked, against {baseline:.1%} in a list of the most popular.",
            model=fit.name,
            k=study.k,
            precision=evaluation.metrics["precision_at_k"],
            baseline=popular["precision_at_k"],
        )
    if shortlist := fit.predictor.ranker.shortlist:
        yield text(
            "A list holds the best rated of the {n:item|items} that the user is likeliest to pick.", n=shortlist.size
        )


def _list_findings(
    study: RecommendationStudy, ours: dict[str, float], popular: dict[str, float], lists: int
) -> Iterator[Finding]:
    if not lists:
        yield note("lists-not-scored", "Lists were not scored: no test row holds a liked item new to its user.")
    if lists == MOST_LISTS:
        yield note("lists-sampled", "Lists were scored for a random sample of {n} users.", n=MOST_LISTS)
    if lists and study.by_ratings and ours["ndcg_at_k"] < 0.9 * popular["ndcg_at_k"]:
        yield warning(
            "lists-lose-to-popularity",
            "The model was chosen to estimate ratings, and its lists find fewer of the users' next likes than "
            "popularity does (NDCG {model:.3f} against {baseline:.3f}). If lists are the aim, remove 'rating' to "
            "learn what people pick.",
            model=ours["ndcg_at_k"],
            baseline=popular["ndcg_at_k"],
        )


def _cold_start(ranker: Ranker, held: HeldOut) -> Iterator[Finding]:
    users, items = ~ranker.knows_users(held.users), ~ranker.knows_items(held.items)
    if (share := (users | items).mean()) >= _NOTABLE_SHARE:
        yield warning(
            "cold-start",
            "{share:.0%} of the test rows got a fallback, which counts in the scores: {users} have a user absent from "
            "training, and {items} an item.",
            share=share,
            users=users.sum(),
            items=items.sum(),
        )
