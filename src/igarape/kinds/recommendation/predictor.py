"""The stored recommender: it scores pairs, or lists items for users."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from igarape.core.contract import Predictions
from igarape.core.errors import DataError
from igarape.core.findings import Finding, note, warning
from igarape.core.names import find_column, require_column
from igarape.core.text import Label, Text, cell, text
from igarape.kinds.recommendation import neighbours  # noqa: F401  (a stored class)
from igarape.kinds.recommendation.ids import UNKNOWN, locate
from igarape.kinds.recommendation.ranker import Ranker
from igarape.storage.codec import stored

DEFAULT_TOP = 10


@stored("recommender")
@dataclass
class Recommender:
    """`user`, `item` and `title` are the names of columns; `users`, `items` and `titles` name the positions."""

    ranker: Ranker
    user: str
    item: str
    title: str | None
    users: np.ndarray
    items: np.ndarray
    titles: np.ndarray | None
    numbered_items: bool

    @property
    def inputs(self) -> dict[str, bool]:
        return {self.user: True, self.item: False}

    def predict(self, rows: pd.DataFrame, top: int | None = None) -> Predictions:
        users = rows[require_column(self.user, rows.columns, text("The rows to predict"))]
        item = find_column(self.item, rows.columns)
        if item is None or (len(rows) and rows[item].isna().all()):
            return self._lists(users, DEFAULT_TOP if top is None else top)
        scored = self._pairs(users, rows[item])
        if top is not None:
            scored.findings.append(
                warning(
                    "top-ignored",
                    "The file has the column '{column}', so its pairs were scored. For lists, give the users alone.",
                    column=item,
                )
            )
        return scored

    def names(self, items: np.ndarray) -> np.ndarray:
        """Return the items' titles, or their ids where they have none."""
        if self.titles is None:
            return self.items[items]
        return np.where(self.titles[items] == "", self.items[items], self.titles[items])

    def words(self, names: Iterable[str]) -> dict[str, Text]:
        """Return the `Table.words` that show these items as the study's `labels` may name them."""
        return {name: cell(self.item, name) for name in names}

    def _pairs(self, user_ids: pd.Series, item_ids: pd.Series) -> Predictions:
        users, items = locate(user_ids, self.users), locate(item_ids, self.items)
        new_user, new_item = ~self.ranker.knows_users(users), ~self.ranker.knows_items(items)
        notes = pd.array(list(map(str, self._fallbacks())), dtype="str").take(new_user + 2 * new_item)
        table = pd.DataFrame({"prediction": self.ranker.estimate(users, items), "note": notes}, index=user_ids.index)
        return Predictions(table, _unknown_users(user_ids[new_user]) + _unknown_items(item_ids[new_item]))

    def _fallbacks(self) -> list[Label]:
        """Return the notes for a known pair, an unknown user, an unknown item, and both."""
        if self.ranker.scale is None:
            return [
                "",
                text("unknown user: used the item's popularity (its share of the users)"),
                text("unknown item: scored 0"),
                text("unknown user and unknown item: scored 0"),
            ]
        return [
            "",
            text("unknown user: used the item's mean rating, shrunk towards the overall mean"),
            text("unknown item: used the user's mean rating, shrunk towards the overall mean"),
            text("unknown user and unknown item: used the overall mean ({mean:.6g})", mean=self.ranker.averages.mean),
        ]

    def _lists(self, user_ids: pd.Series, top: int) -> Predictions:
        if top < 1:
            raise DataError(text("top: a list holds at least one item, but {top} were asked for.", top=top))
        users = locate(user_ids, self.users)
        distinct, slots = np.unique(users, return_inverse=True)
        lists = self.ranker.lists(distinct, top)[slots]
        shown = lists != UNKNOWN
        short = shown.sum(1) < top
        shown[:, 0] = True  # A user who has seen everything keeps a row, which says so.
        row, place = np.nonzero(shown)
        items, new_user = lists[row, place], ~self.ranker.knows_users(users)
        ids = pd.array(self.items.astype(np.int64), "Int64") if self.numbered_items else pd.array(self.items, "str")
        columns = {self.item: ids.take(items, allow_fill=True)}
        if self.titles is not None and self.title is not None:
            columns[self.title] = pd.array(self.titles, "str").take(items, allow_fill=True)
        notes = [
            "",
            text("unknown user: listed the most popular items"),
            text("no items are left that this user has not seen"),
        ]
        own = {
            "rank": pd.arrays.IntegerArray(place + 1, items == UNKNOWN),
            "prediction": np.where(items == UNKNOWN, np.nan, self.ranker.estimate(users[row], items)),
            "note": pd.array(list(map(str, notes)), "str").take(np.where(items == UNKNOWN, 2, new_user[row])),
        }
        columns = {f"item_{name}" if name in own else name: values for name, values in columns.items()}
        findings = _unknown_users(user_ids[new_user])
        if short.any():
            findings.append(
                note(
                    "short-lists",
                    "{n:list has|lists have} fewer than {top:item|items}: the user has seen the others.",
                    n=short.sum(),
                    top=top,
                )
            )
        return Predictions(pd.DataFrame(columns | own, index=user_ids.index[row]), findings)


def _unknown_users(ids: pd.Series) -> list[Finding]:
    if ids.empty:
        return []
    return [
        warning(
            "unknown-users",
            "{n:row has|rows have} an unknown user, such as {ids}. The 'note' column names the fallback.",
            n=len(ids),
            ids=_examples(ids),
        )
    ]


def _unknown_items(ids: pd.Series) -> list[Finding]:
    if ids.empty:
        return []
    return [
        warning(
            "unknown-items",
            "{n:row has|rows have} an unknown item, such as {ids}. The 'note' column names the fallback.",
            n=len(ids),
            ids=_examples(ids),
        )
    ]


def _examples(ids: pd.Series) -> list[str]:
    return [f"'{name}'" for name in ids.drop_duplicates().head(3).astype("str").fillna("")]
