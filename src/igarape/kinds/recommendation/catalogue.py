"""From the study's tables to interactions, with the names of the users and items."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from igarape.core.errors import DataError, listed
from igarape.core.findings import Finding, note, warning
from igarape.core.text import text
from igarape.kinds.recommendation.ids import UNKNOWN, encode, locate
from igarape.kinds.recommendation.interactions import Interactions
from igarape.kinds.recommendation.item_table import ItemFacts
from igarape.kinds.recommendation.settings import RecommendationStudy

_FAR_OUT = 10
"""Standard deviations from the mean. No rating scale reaches so far."""


@dataclass(frozen=True)
class Catalogue:
    """`users`, `items` and `titles` name the positions in `interactions`."""

    interactions: Interactions
    users: np.ndarray
    items: np.ndarray
    titles: np.ndarray | None
    numbered_items: bool
    """Whether the file's item ids are whole numbers, and so should be written as such."""
    findings: list[Finding]


def ratings_of(study: RecommendationStudy, rows: pd.DataFrame) -> np.ndarray:
    """Return the ratings as numbers, with NaN for a blank."""
    column = rows[study.rating]
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    wrong = column[~np.isfinite(numbers) & column.notna()]
    if len(wrong):
        raise DataError(
            text(
                "rating: '{rating}' must hold numbers, but has {found}. Map these to numbers in 'prepare', list them "
                "in 'source.missing', or remove 'rating' to treat each row as an event.",
                rating=study.rating,
                found=listed(wrong.unique()),
            )
        )
    return numbers


def catalogue_of(study: RecommendationStudy, rows: pd.DataFrame, facts: ItemFacts | None = None) -> Catalogue:
    """Index rows that each have a user, an item and, if the study has them, a rating."""
    users, user_ids = encode(rows[study.user])
    items, item_ids = encode(rows[study.item])
    numbered = pd.api.types.is_numeric_dtype(rows[study.item])
    titles, content, findings = None, None, []
    if facts is not None:
        findings += _unlisted(item_ids, facts)
        item_ids = np.concatenate([item_ids, np.setdiff1d(facts.ids, item_ids)])
        titles, content = facts.of(locate(pd.Series(item_ids), facts.ids))

    values = ratings_of(study, rows) if study.rating else np.ones(len(rows))
    order = None
    if study.time:
        order = rows[study.time].rank(method="first", na_option="top").to_numpy(np.int64)
    pairs, values, order = _distinct(users.astype(np.int64) * len(item_ids) + items, values, order, bool(study.rating))
    interactions = Interactions(
        users=(pairs // len(item_ids)).astype(np.int32),
        items=(pairs % len(item_ids)).astype(np.int32),
        values=values,
        shape=(len(user_ids), len(item_ids)),
        rated=bool(study.rating),
        liked_from=_liked_from(study, values),
        order=order,
        content=content,
    )
    findings += _repeats(study, len(rows) - len(pairs))
    findings += _odd_ratings(study, values) if study.rating else []
    numbered = numbered and bool(pd.Series(item_ids).str.fullmatch(r"0|-?[1-9]\d{0,17}").all())
    return Catalogue(interactions, user_ids, item_ids, titles, numbered, findings)


def _distinct(
    pairs: np.ndarray, values: np.ndarray, order: np.ndarray | None, rated: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Sort the pairs and merge repeats. Events add up and date from the first; ratings give the latest or the mean."""
    by_pair = np.argsort(pairs) if order is None else np.lexsort((order, pairs))
    pairs, values = pairs[by_pair], values[by_pair]
    firsts = np.flatnonzero(np.append(True, pairs[1:] != pairs[:-1]))
    counts = np.diff(firsts, append=len(pairs))
    kept = firsts + counts - 1 if rated else firsts
    if not rated:
        values = counts.astype(float)
    else:
        values = np.add.reduceat(values, firsts) / counts if order is None else values[kept]
    return pairs[firsts], values, None if order is None else order[by_pair[kept]]


def _liked_from(study: RecommendationStudy, values: np.ndarray) -> float:
    if not study.rating:
        return 1.0
    # The mean of equal ratings can round to just above them.
    return float(min(values.mean(), values.max())) if study.liked is None else study.liked


def _unlisted(item_ids: np.ndarray, facts: ItemFacts) -> list[Finding]:
    absent = item_ids[locate(pd.Series(item_ids), facts.ids) == UNKNOWN]
    if len(absent) == len(item_ids):
        raise DataError(
            text(
                "items: no item is in the item table. The rows have ids such as {ours}; the table has {theirs}. Name "
                "the table's matching column in 'items.item'.",
                ours=listed(item_ids, 3),
                theirs=listed(facts.ids, 3),
            )
        )
    if not len(absent):
        return []
    return [
        warning(
            "unlisted-items",
            "The item table lacks {n:item|items}, such as {ids}. They have no title or features.",
            n=len(absent),
            ids=absent[:5],
        )
    ]


def _repeats(study: RecommendationStudy, n: int) -> list[Finding]:
    if not n:
        return []
    if not study.rating:
        return [
            note(
                "repeated-pairs",
                "{n:training row repeats|training rows repeat} a user and an item. Each pair counts once, though ALS "
                "trusts a repeated one more.",
                n=n,
            )
        ]
    if study.time:
        return [
            note(
                "repeated-pairs",
                "{n:training row repeats|training rows repeat} a user and an item. The latest rating was kept.",
                n=n,
            )
        ]
    return [
        warning(
            "repeated-pairs",
            "{n:training row repeats|training rows repeat} a user and an item. Their ratings were averaged; name a "
            "'time' column to keep the latest instead.",
            n=n,
        )
    ]


def _odd_ratings(study: RecommendationStudy, values: np.ndarray) -> list[Finding]:
    low, high, mean = values.min(), values.max(), values.mean()
    if low == high:
        raise DataError(
            text(
                "rating: every training value of '{rating}' is {low:g}, so there is no rating to learn. Remove "
                "'rating' to treat each row as an event.",
                rating=study.rating,
                low=low,
            )
        )
    if max(high - mean, mean - low) <= _FAR_OUT * values.std():
        return []
    return [
        warning(
            "odd-ratings",
            "'{column}' runs from {low} to {high} around a mean of {mean}, unlike a rating scale. If it counts plays "
            "or purchases, remove 'rating' to learn from the events; otherwise check its extremes.",
            column=study.rating,
            low=low,
            high=high,
            mean=mean,
        )
    ]
