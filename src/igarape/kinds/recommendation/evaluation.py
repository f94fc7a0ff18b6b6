"""A recommender on the test rows, beside popularity and the overall mean."""

from collections.abc import Iterator

import numpy as np

from igarape.core.brief import Brief
from igarape.core.contract import Evaluation, Fit
from igarape.core.errors import DataError
from igarape.core.findings import Finding, note, warning
from igarape.core.text import Text, quantity, text
from igarape.kinds.recommendation import charts, lessons
from igarape.kinds.recommendation.ranker import Ranker
from igarape.kinds.recommendation.scoring import MOST_LISTS, HeldOut, outcomes_of
from igarape.kinds.recommendation.settings import RecommendationStudy
from igarape.ml.baselines import Baseline, against_baselines, shown_score
from igarape.ml.metrics import metrics_of
from igarape.ml.outcomes import Numbers, scores
from igarape.ml.plain_words import how_it_works, model_name

_NOTABLE_SHARE = 0.1


def evaluate(study: RecommendationStudy, fit: Fit, held: HeldOut) -> Evaluation:
    ranker: Ranker = fit.predictor.ranker
    ours, theirs = (outcomes_of(each, held, study.k, study.seed) for each in (ranker, ranker.popular()))
    if not any(map(len, ours)):
        raise DataError(
            text(
                "split: every test row repeats a user and an item from training, so no list can be scored. Use the "
                "'stable' or 'time' method, or hold out more rows."
            )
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
        target=study.rating if study.by_ratings else None,
    )
    popular, drawn = (
        scores("recommendation", *theirs),
        charts.rating_charts(ranker, held, study.rating) if study.rating else [],
    )
    users, lists = charts.example_lists(ranker, held, study.seed)
    example = (int(users[0]), int(lists[0, 0])) if len(users) else None
    lesson = lessons.completed_matrix(fit.predictor, fit.details["known_ratings"])
    lesson += lessons.neighbours_behind(fit.predictor, *example) if example else []
    if "coverage" in evaluation.metrics:
        has_room = not (lesson and drawn)
        drawn.append(
            charts.lists_chart(evaluation.metrics, popular, model_name(study.kind, fit.name), study.k, leading=has_room)
        )

    tables = [
        charts.similar_table(fit.predictor, fit.details["similar_items"], rated=study.rating is not None),
        charts.examples_table(fit.predictor, users, lists),
    ]
    return evaluation.extended(
        list(_account(study, evaluation, popular)),
        _brief(study, fit, evaluation, example),
        *lesson,
        *drawn,
        charts.popularity_chart(ranker),
        *(table for table in tables if len(table.frame)),
        *_list_findings(study, evaluation.metrics, popular, lists=len(ours[1])),
        *_cold_start(ranker, held),
    )


def _account(study: RecommendationStudy, evaluation: Evaluation, popular: dict[str, float]) -> Iterator[Text]:
    if "mae" in evaluation.metrics:
        yield text(
            "Its estimates of {rating} are off by {mae} on average, against {baseline} for a plain average.",
            rating=study.rating,
            mae=_error(study, evaluation, evaluation.metrics),
            baseline=_error(study, evaluation, evaluation.baselines[0].metrics),
        )
    if "ndcg_at_k" in evaluation.metrics:
        yield text(
            "In its lists of {k:item|items}, {precision:.1%} were held-out items that the user liked, against "
            "{baseline:.1%} in a list of the most popular.",
            k=study.k,
            precision=evaluation.metrics["precision_at_k"],
            baseline=popular["precision_at_k"],
        )


def _error(study: RecommendationStudy, evaluation: Evaluation, scored: dict[str, float]) -> Text:
    return shown_score(evaluation, metrics_of(study.kind)["mae"], study.rating, scored["mae"])


def _brief(study: RecommendationStudy, fit: Fit, evaluation: Evaluation, example: tuple[int, int] | None) -> Brief:
    """`example` holds the positions of a user and of the first item in their list."""
    recommender, about = fit.predictor, [how_it_works(study.kind, fit.name)]
    if shortlist := recommender.ranker.shortlist:
        about.append(
            text(
                "A list holds the best rated of the {n:item|items} that the user is likeliest to pick.",
                n=shortlist.size,
            )
        )
    if example:
        user, item, estimate = lessons.described_pair(recommender, *example)
        if study.rating:
            about.append(
                text(
                    "For example, it would first offer “{item}” to user {user}, with an estimated rating of "
                    "{estimate}.",
                    item=item,
                    user=user,
                    estimate=quantity(estimate, study.rating),
                )
            )
        else:
            about.append(text("For example, it would first offer “{item}” to user {user}.", item=item, user=user))
    if not study.by_ratings and "precision_at_k" in evaluation.metrics:
        figure = text("{p:.1%}", p=evaluation.metrics["precision_at_k"])
        meaning = text("of the listed items were ones that the user went on to like")
    else:
        figure, meaning = _error(study, evaluation, evaluation.metrics), text("average error of an estimated rating")
        if study.split_method == "none":
            meaning = text("average error on the ratings that it learnt from; new ones may be further off")
    return Brief(figure, meaning, model_name(study.kind, fit.name), about)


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
