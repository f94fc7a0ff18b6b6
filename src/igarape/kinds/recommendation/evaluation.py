"""A recommender on the test rows, beside popularity and the overall mean."""

from dataclasses import dataclass

import numpy as np

from igarape.errors import DataError
from igarape.findings import Finding, note, warning
from igarape.kinds.contract import Baseline, Evaluation, Fit
from igarape.kinds.recommendation import figures
from igarape.kinds.recommendation.predictor import Recommender
from igarape.kinds.recommendation.ranker import Ranker
from igarape.kinds.recommendation.scoring import MOST_LISTS, HeldOut, list_scores, rating_errors, rating_metrics
from igarape.kinds.recommendation.settings import RATING_METRICS, RecommendationStudy
from igarape.text import Text, text

_RESAMPLES = 400
_NOTABLE_SHARE = 0.1
Interval = tuple[float, float]


@dataclass(frozen=True)
class Scores:
    """Each metric is also kept as a total and a count per user, so that users can be resampled."""

    metrics: dict[str, float]
    per_user: dict[str, tuple[np.ndarray, np.ndarray]]

    def resampled(self, metric: str, seed: int) -> np.ndarray:
        """One seed draws the same users for every model, which pairs their results."""
        totals, counts = self.per_user[metric]
        random = np.random.default_rng(seed)
        draws = (random.integers(len(totals), size=len(totals)) for _ in range(_RESAMPLES))
        means = np.array([totals[users].sum() / counts[users].sum() for users in draws])
        return np.sqrt(means) if metric == "rmse" else means


def scores_of(study: RecommendationStudy, ranker: Ranker, held: HeldOut) -> Scores:
    scores = Scores({}, {})
    if held.ratings is not None and ranker.scale is not None and len(held.ratings):
        scores = _rating_scores(rating_errors(ranker, held), held)
    if (lists := list_scores(ranker, held, study.k, study.seed)) is None:
        return scores
    per_user = {name: (each, np.ones(len(each))) for name, each in lists.per_user.items()}
    return Scores(scores.metrics | lists.metrics, scores.per_user | per_user)


def evaluate(study: RecommendationStudy, fit: Fit, recommender: Recommender, held: HeldOut) -> Evaluation:
    ranker = recommender.ranker
    model, popular = scores_of(study, ranker, held), scores_of(study, ranker.popular(), held)
    if not model.metrics:
        raise DataError(
            "split: every test row repeats a user and an item from training, so no list can be scored. Use the "
            "'stable' or 'time' method, or hold out more rows."
        )
    headline = study.headline if study.headline in model.metrics else "rmse"
    rivals = [(text("The most popular items"), popular)]
    if held.ratings is not None:
        mean = _rating_scores(ranker.averages.mean - held.ratings, held)
        rivals = [(text("Item means and popular items"), popular), (text("The overall mean rating"), mean)]
    if headline in RATING_METRICS:
        rivals.sort(key=lambda rival: rival[1].metrics[headline])

    strongest, sign = rivals[0][1], -1 if headline in RATING_METRICS else 1
    intervals = _intervals(study, model, strongest, headline, sign)
    gain = sign * (model.metrics[headline] - strongest.metrics[headline])
    charts = figures.rating_charts(ranker, held, study.rating) if study.rating else []
    if "coverage" in model.metrics:
        charts.append(figures.lists_chart(model.metrics, popular.metrics, fit.name, study.k))
    tables = [
        figures.similar_table(fit.details["similar_items"], rated=study.rating is not None),
        figures.examples_table(recommender, held, study.seed),
    ]
    return Evaluation(
        answer=_answer(study, fit.name, model, strongest, popular, _certainty(gain, intervals.get("gain")))
        + _shortlisting(ranker),
        headline=headline,
        metrics=model.metrics,
        baselines=[Baseline(name, scores.metrics) for name, scores in rivals],
        beats_baseline=gain > 0,
        intervals=intervals,
        charts=[*charts, figures.popularity_chart(ranker)],
        tables=[table for table in tables if len(table.frame)],
        findings=_list_findings(study, model, popular) + _strangers(ranker, held),
    )


def _rating_scores(errors: np.ndarray, held: HeldOut) -> Scores:
    counts = np.bincount(held.user_labels)
    per_row = {"rmse": np.square(errors), "mae": np.abs(errors)}
    per_user = {name: (np.bincount(held.user_labels, losses), counts) for name, losses in per_row.items()}
    return Scores(rating_metrics(errors), per_user)


def _intervals(
    study: RecommendationStudy, model: Scores, rival: Scores, headline: str, sign: int
) -> dict[str, Interval]:
    """Users are resampled whole, since one user's ratings are not independent."""
    if study.split_method == "none" or len(model.per_user[headline][0]) < 2:
        return {}
    draws = {metric: model.resampled(metric, study.seed) for metric in model.per_user}
    draws["gain"] = sign * (draws[headline] - rival.resampled(headline, study.seed))
    return {name: (float(np.quantile(each, 0.025)), float(np.quantile(each, 0.975))) for name, each in draws.items()}


def _answer(
    study: RecommendationStudy, name: str, model: Scores, strongest: Scores, popular: Scores, certainty: list[Text]
) -> list[Text]:
    answer = []
    if "rmse" in model.metrics:
        answer.append(
            text(
                "The {model} model estimates a user's {rating} for an item with a typical error (RMSE) of {rmse:.3f}, "
                "against {baseline:.3f} for a plain average.",
                model=name,
                rating=study.rating,
                rmse=model.metrics["rmse"],
                baseline=strongest.metrics["rmse"],
            )
        )
    if "ndcg_at_k" in model.metrics:
        answer.append(
            text(
                "In the {model} model's lists of {k:item|items}, {precision:.1%} were held-out items that the user "
                "liked, against {baseline:.1%} in a list of the most popular.",
                model=name,
                k=study.k,
                precision=model.metrics["precision_at_k"],
                baseline=popular.metrics["precision_at_k"],
            )
        )
    first, *rest = answer if study.headline in RATING_METRICS else answer[::-1]
    return [first, *certainty, *rest]


def _shortlisting(ranker: Ranker) -> list[Text]:
    if ranker.shortlist is None:
        return []
    return [
        text(
            "A list holds the best rated of the {n:item|items} that the user is likeliest to pick.",
            n=ranker.shortlist.size,
        )
    ]


def _certainty(gain: float, interval: Interval | None) -> list[Text]:
    if interval is None or gain <= 0:
        return []
    low, high = interval
    if low > 0:
        return [
            text("The gain over the baseline holds across users (95%: {low:.3f} to {high:.3f}).", low=low, high=high)
        ]
    return [text("The gain over the baseline could be chance (95%: {low:.3f} to {high:.3f}).", low=low, high=high)]


def _list_findings(study: RecommendationStudy, model: Scores, popular: Scores) -> list[Finding]:
    if "ndcg_at_k" not in model.metrics:
        return [note("lists-not-scored", "Lists were not scored: no test row holds a liked item new to its user.")]
    findings = []
    if len(model.per_user["ndcg_at_k"][0]) == MOST_LISTS:
        findings.append(note("lists-sampled", "Lists were scored for a random sample of {n} users.", n=MOST_LISTS))
    if study.headline in RATING_METRICS and model.metrics["ndcg_at_k"] < 0.9 * popular.metrics["ndcg_at_k"]:
        findings.append(
            warning(
                "lists-lose-to-popularity",
                "The model was chosen to estimate ratings, and its lists find fewer of the users' next likes than "
                "popularity does (NDCG {model:.3f} against {baseline:.3f}). If lists are the aim, remove 'rating' to "
                "learn what people pick.",
                model=model.metrics["ndcg_at_k"],
                baseline=popular.metrics["ndcg_at_k"],
            )
        )
    return findings


def _strangers(ranker: Ranker, held: HeldOut) -> list[Finding]:
    users, items = ~ranker.knows_users(held.users), ~ranker.knows_items(held.items)
    if (share := (users | items).mean()) < _NOTABLE_SHARE:
        return []
    return [
        warning(
            "cold-start",
            "{share:.0%} of the test rows got a fallback, which counts in the scores: {users} have a user absent from "
            "training, and {items} an item.",
            share=share,
            users=users.sum(),
            items=items.sum(),
        )
    ]
