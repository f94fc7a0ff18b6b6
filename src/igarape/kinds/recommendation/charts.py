"""The figures and tables of a recommendation report."""

import numpy as np
import pandas as pd

from igarape.core.chart import Bars, Chart, Histogram, Line
from igarape.core.contract import Table
from igarape.core.text import Text, text
from igarape.kinds.recommendation.predictor import Recommender
from igarape.kinds.recommendation.ranker import Ranker
from igarape.kinds.recommendation.scoring import HeldOut
from igarape.ml.metrics import metrics_of

_MOST_LEVELS = 12
_EXAMPLE_USERS = 4
_EXAMPLE_LENGTH = 5


def rating_charts(ranker: Ranker, held: HeldOut, column: str) -> list[Chart]:
    assert held.ratings is not None
    estimates = ranker.estimate(held.users, held.items)
    return [_ratings_chart(held.ratings, estimates, column), _errors_chart(estimates - held.ratings)]


def _ratings_chart(ratings: np.ndarray, estimates: np.ndarray, column: str) -> Chart:
    levels = ratings if len(np.unique(ratings)) <= _MOST_LEVELS else pd.cut(ratings, _MOST_LEVELS, labels=False)
    grouped = pd.DataFrame({"rating": ratings, "estimate": estimates}).groupby(levels)
    given, estimate = grouped["rating"].mean().to_numpy(), grouped["estimate"]
    band = (estimate.quantile(0.1).to_numpy(), estimate.quantile(0.9).to_numpy())
    if len(given) > 1 and (band[1] - band[0]).max() > 0.01 * np.ptp(given):
        caption = text(
            "The line is the mean estimate for each actual rating, and the band holds 80% of the estimates. The nearer "
            "it runs to the diagonal, the better the model tells likes from dislikes."
        )
    else:  # the line hides the band
        caption = text("The points are the mean estimate for each actual rating. On the diagonal, the two are equal.")
    return Chart(
        name="ratings",
        title=text("Estimated against actual ratings"),
        caption=caption,
        layers=[
            Line(given, estimate.mean().to_numpy(), text("Mean estimate"), markers=True, band=band),
            Line(given, given, text("Exact estimate"), guide=True),
        ],
        x_label=column,
        y_label=text("Estimated rating"),
        leading=True,
    )


def _errors_chart(errors: np.ndarray) -> Chart:
    return Chart(
        name="errors",
        title=text("Errors of the estimated ratings"),
        caption=text(
            "A narrow heap around zero is good. To the right, the model expected a higher rating than it got."
        ),
        layers=[Histogram(errors)],
        x_label=text("Estimate minus actual rating"),
        y_label=text("Ratings"),
    )


def lists_chart(
    metrics: dict[str, float], popularity: dict[str, float], model: Text, k: int, *, leading: bool
) -> Chart:
    keys = ["precision_at_k", "recall_at_k", "ndcg_at_k", "coverage"]
    names = [metrics_of("recommendation")[key].label for key in keys]
    return Chart(
        name="lists",
        title=text("Lists of {k:item|items}, beside popularity", k=k),
        caption=text(
            "Precision is the share of a list that the user went on to like, and recall the share of their likes that "
            "it held. NDCG also rewards putting those first. Longer bars are better."
        ),
        layers=[
            Bars(names, [metrics[key] for key in keys], model),
            Bars(names, [popularity[key] for key in keys], text("The most popular items")),
        ],
        leading=leading,
    )


def popularity_chart(ranker: Ranker) -> Chart:
    counts = np.sort(np.bincount(ranker.seen.indices))[::-1]
    counts = counts[counts > 0]
    return Chart(
        name="popularity",
        title=text("How many users each item has"),
        caption=text("Items run from the most used to the least. Little can be learnt about those with few users."),
        layers=[Line(np.arange(1, len(counts) + 1), counts)],
        x_label=text("Item, by popularity"),
        y_label=text("Users in training"),
        log_y=bool(counts[0] > 100 * counts[-1]),
    )


def similar_table(recommender: Recommender, columns: dict[str, np.ndarray], *, rated: bool) -> Table:
    if rated:
        caption = text(
            "The items that users rate most like a popular one, above or below their usual rating. 1 means the same "
            "users with the same opinions, and 0 no relation."
        )
    else:
        caption = text("The items that share the most users with a popular one. 1 means the same users, and 0 none.")
    return Table(
        "similar_items",
        pd.DataFrame(columns),
        title=text("Similar items"),
        caption=caption,
        headers={"item": text("Item"), "similar_item": text("Similar item"), "similarity": text("Similarity")},
        words=recommender.words([*columns["item"], *columns["similar_item"]]),
    )


def example_lists(ranker: Ranker, held: HeldOut, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a few of the known test users who have items left to see, and a list for each, as `Ranker.lists` does."""
    users = np.unique(held.users)
    users = users[ranker.knows_users(users)]
    users = users[np.diff(ranker.seen.indptr)[users] < ranker.scored.sum()]
    users = np.random.default_rng(seed).permutation(users)[:_EXAMPLE_USERS]
    return users, ranker.lists(users, _EXAMPLE_LENGTH)


def examples_table(recommender: Recommender, users: np.ndarray, lists: np.ndarray) -> Table:
    ranker = recommender.ranker
    row, place = np.nonzero(lists >= 0)
    frame = pd.DataFrame(
        {
            "user": recommender.users[users[row]],
            "rank": place + 1,
            "item": recommender.names(lists[row, place]),
            "score": ranker.estimate(users[row], lists[row, place]),
        }
    )
    return Table(
        "example_lists",
        frame,
        title=text("Example lists"),
        caption=text("The first items that the model would offer to a few users, among those they have not seen."),
        headers={"user": text("User"), "rank": text("Place"), "item": text("Item"), "score": text("Estimate")},
        words=recommender.words(frame["item"]),
    )
