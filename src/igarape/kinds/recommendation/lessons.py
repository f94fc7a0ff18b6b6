"""How a model reached its answer: the neighbours behind one recommendation, and ALS's completed table of ratings."""

import numpy as np
import pandas as pd

from igarape.core.chart import Bars, Chart, Grid
from igarape.core.contract import Table
from igarape.core.text import Text, cell, text
from igarape.kinds.recommendation.interactions import Interactions
from igarape.kinds.recommendation.neighbours import Neighbours
from igarape.kinds.recommendation.predictor import Recommender

MOST_USERS, MOST_ITEMS = 12, 6
"""The largest table of ratings whose cells can be read on a phone."""
MOST_NEIGHBOURS_DRAWN = 6


def described_pair(recommender: Recommender, user: int, item: int) -> tuple[Text, Text, float]:
    """Return the names of a user and an item, given by position, and the pair's estimate."""
    users, items = np.array([user]), np.array([item])
    estimate = float(recommender.ranker.estimate(users, items)[0])
    return (
        cell(recommender.user, recommender.users[user]),
        cell(recommender.item, recommender.names(items)[0]),
        estimate,
    )


def neighbours_behind(recommender: Recommender, user: int, item: int) -> list[Chart | Table]:
    """Show the neighbours that a pair's estimate rests on. Other models than KNN have none."""
    model = recommender.ranker.scorer
    if not isinstance(model, Neighbours):
        return []
    near, similarities, evidence = model.behind(user, item)
    if not len(near):
        return []
    who, what, estimate = described_pair(recommender, user, item)
    ids = recommender.users[near] if model.of_users else recommender.names(near)
    words = {each: cell(recommender.user if model.of_users else recommender.item, each) for each in ids}
    names = [text("User {user}", user=words[each]) if model.of_users else words[each] for each in ids]
    frame = pd.DataFrame({"neighbour": ids, "similarity": similarities.astype(float)})
    if model.rated:
        users, items = (near, item) if model.of_users else (user, near)
        frame["rating"] = (evidence + model.user_offsets[users] + model.item_offsets[items]).round(9)
        names = [
            text("{neighbour}: rating {rating}", neighbour=name, rating=rating)
            for name, rating in zip(names, frame["rating"], strict=True)
        ]
    if model.damping:
        frame["departure"] = evidence
    if model.of_users:
        caption = text("Of the users who have had this item, those whose taste is most like this user's.")
    else:
        caption = text("Of the items that this user has had, those most like the one that is offered.")
    shown = slice(MOST_NEIGHBOURS_DRAWN)
    headers = {
        "neighbour": text("User") if model.of_users else text("Item"),
        "similarity": text("Similarity"),
        "rating": text("Rating"),
        "departure": text("Departure from the usual rating"),
    }
    return [
        Chart(
            "neighbours",
            text("Why user {user} is offered “{item}”", user=who, item=what),
            caption,
            [Bars(names[shown], similarities[shown])],
            text("Similarity"),
            leading=True,
        ),
        Table(
            "neighbours",
            frame,
            text("The neighbours behind “{item}” for user {user}", user=who, item=what),
            _formula(model, user, item, estimate),
            headers,
            words,
        ),
    ]


def _formula(model: Neighbours, user: int, item: int, estimate: float) -> Text:
    if not model.rated:
        return text("The score, {estimate}, is the sum of these similarities.", estimate=estimate)
    if not model.damping:
        return text(
            "The estimate, {estimate}, is the mean of these ratings, weighted by similarity.", estimate=estimate
        )
    return text(
        "The estimate, {estimate}, is the usual rating for this user and item, {usual}, plus the sum of similarity "
        "times departure, divided by {damping} more than the sum of the similarities. It is kept within the range of "
        "the ratings.",
        estimate=estimate,
        usual=model.user_offsets[user] + model.item_offsets[item],
        damping=model.damping,
    )


def known_ratings(data: Interactions) -> np.ndarray | None:
    """Return the ratings shaped (users, items), with NaN for the unknown; `None` for events or a large table."""
    if not data.rated or data.shape[0] > MOST_USERS or data.shape[1] > MOST_ITEMS:
        return None
    known = np.full(data.shape, np.nan)
    known[data.users, data.items] = data.values
    return known


def completed_matrix(recommender: Recommender, known: np.ndarray | None) -> list[Chart | Table]:
    """Show the estimate for every user and item, beside the rating where `known_ratings` has one."""
    if known is None:
        return []
    users, items = np.indices(known.shape).reshape(2, -1)
    frame = pd.DataFrame(
        {
            "user": recommender.users[users],
            "item": recommender.names(items),
            "rating": known.ravel(),
            "estimate": recommender.ranker.estimate(users, items),
        }
    )
    cells = [
        text("{estimate:.2f} (?)", estimate=estimate)
        if np.isnan(rating)
        else text("{estimate:.2f} ({rating})", estimate=estimate, rating=rating)
        for rating, estimate in zip(frame["rating"], frame["estimate"], strict=True)
    ]
    width = known.shape[1]
    grid = Grid(
        np.isnan(known).astype(float),
        [cell(recommender.user, name) for name in recommender.users],
        [cell(recommender.item, name) for name in frame["item"][:width]],
        [cells[start : start + width] for start in range(0, len(cells), width)],
    )
    caption = text(
        "Each cell has the model's estimate, kept within the range of the ratings, and in brackets the rating that it "
        "learnt from. Dark cells (?) had none: the model filled them in."
    )
    title = text("The completed table of ratings")
    return [
        Chart("completed_ratings", title, caption, [grid], recommender.item, recommender.user, leading=True),
        Table("completed_ratings", frame),
    ]
