"""One-hot and ordinal codes for a column of categories."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from igarape.core.errors import DataError, listed
from igarape.core.row_hashes import among, hash_texts
from igarape.core.spellings import TRUTH_TWINS, label, taken_for
from igarape.core.text import Text, cell, joined, text
from igarape.data.columns.remarks import Remark, counted, filled, respelt
from igarape.data.columns.values import as_labels
from igarape.ml.preprocessing.numbers import units_of
from igarape.storage.codec import stored

MISSING, OTHER = "(missing)", "(other)"
MOST_CATEGORIES = 1000
MOST_FOR_TREES = 254
"""Histogram boosting takes 255 codes, and one is kept for the categories that have none."""
FEW_CATEGORIES = 50
"""Above this, a category that stands in a single row gets no column: it could only be memorised."""
UNSEEN = -1


@stored("categories")
@dataclass
class CategoryCoder:
    """What was learnt of a column of categories.

    The rarest share the last level, `OTHER`. They are kept in `pooled` as hashes, which tell them from unseen ones.
    """

    column: str
    encoding: str
    """`onehot`, `ordinal`, or `code`: an ordinal whose order means nothing."""
    levels: list[str]
    pooled: np.ndarray
    fill: str
    commonest: int
    stops: bool
    offset: float = 0.0
    scale: float = 1.0
    exact: bool = False
    """Whether a category that differs from a known one only by case, accents or spacing is unseen."""

    @classmethod
    def learn(cls, column: pd.Series, treatment: dict[str, Any]) -> Self:
        counts = column.value_counts(sort=False).sort_index()
        counts = counts.groupby([label(value) for value in counts.index.tolist()], sort=False).sum()
        blanks = len(column) - int(counts.sum())
        fill = _fill(counts, blanks, treatment)
        if blanks or "fill" in treatment:
            counts[fill] = counts.get(fill, 0) + blanks
        levels = treatment.get("order") or _kept(counts, treatment)
        # A value that an order leaves out has no place in it, least of all above its top.
        ordered = treatment["encode"] == "ordinal" and treatment.get("order")
        pooled = hash_texts([] if ordered else counts.index.difference(levels, sort=False).tolist())
        commonest = int(counts.reindex(levels, fill_value=0).argmax()) if levels else 0
        levels = [*levels, OTHER] if len(pooled) else list(levels)
        stops = treatment.get("unseen") == "stop"
        learnt = cls(str(column.name), treatment["encode"], levels, pooled, fill, commonest, stops)
        learnt.exact = treatment.get("exact", False)
        if learnt.encoding == "ordinal" and "scale" in treatment:
            learnt.offset, learnt.scale = units_of(learnt.encode(column), treatment["scale"])
        return learnt

    def names(self) -> list[str]:
        return [f"{self.column}={level}" for level in self.levels] if self.encoding == "onehot" else [self.column]

    def labels(self) -> list[Text]:
        """Return `names` as people read them."""
        if self.encoding != "onehot":
            return [joined(self.column)]
        ours = {MISSING: text("(missing)"), OTHER: text("(other)")}
        return [joined(self.column, ours.get(level) or cell(self.column, level), by=": ") for level in self.levels]

    def codes(self, column: pd.Series) -> np.ndarray:
        """Return each row's position in `levels`, or `UNSEEN`."""
        codes, labels = as_labels(column)
        return self._positions([*labels, self.fill])[codes]

    def encode(self, column: pd.Series) -> np.ndarray:
        """Return one number per row. An unseen category passes for the commonest, unless the codes are unordered."""
        codes = self.codes(column)
        codes[codes == UNSEEN] = self.commonest if self.encoding == "ordinal" else len(self.levels) - self._has_other
        return (codes - self.offset) / self.scale

    def remarks(self, column: pd.Series) -> Iterator[Remark]:
        codes, labels = as_labels(column)
        if self.fill != MISSING and len(rows := np.flatnonzero(codes < 0)):
            yield filled(self.column, rows, self.fill)
        if known := self._taken_for(labels):
            yield respelt(self.column, codes, labels, known)
        unseen = np.append(self._positions(labels) == UNSEEN, False)
        # Where no value ever came back, as with names, a new one is no news.
        if unseen.any() and (self.stops or self.levels != [OTHER]):
            rows = np.flatnonzero(unseen[codes])
            yield self._unseen(rows, pd.Series(labels).take(codes[rows]))

    @property
    def _has_other(self) -> bool:
        return len(self.pooled) > 0

    def _taken_for(self, labels: list[str]) -> dict[str, str]:
        return {} if self.exact else taken_for(labels, self.levels)

    def _positions(self, labels: list[str]) -> np.ndarray:
        known = {level: position for position, level in enumerate(self.levels)}
        if known.keys() <= {*TRUTH_TWINS, MISSING}:
            known = {twin: known[level] for level, twin in TRUTH_TWINS.items() if level in known} | known
        known |= {other: known[level] for other, level in self._taken_for(labels).items()}
        positions = np.array([known.get(value, UNSEEN) for value in labels], np.int32)
        if self._has_other:
            positions[(positions == UNSEEN) & among(hash_texts(labels), self.pooled)] = len(self.levels) - 1
        return positions

    def _unseen(self, rows: np.ndarray, values: pd.Series) -> Remark:
        counts = values.value_counts()
        if self.stops:
            raise DataError(
                text(
                    "'{column}' holds categories not seen in training, in {n:,} of the rows: {values}. Correct them, "
                    "or take 'unseen: stop' out of the study and train again.",
                    column=self.column,
                    n=len(rows),
                    values=listed(counts.index),
                )
            )
        summary = text(
            "{column} holds a category not seen in training in {n:row|rows}: {values}.",
            column=self.column,
            n=len(rows),
            values=counted(counts),
        )
        said = text("{column} '{value}' not seen in training", column=self.column, value="\0")
        before, _, after = str(said).rpartition("\0")  # There may be a million values.
        notes = before + values + after
        return Remark("unseen-category", rows, notes.to_numpy(object), summary)


def _fill(counts: pd.Series, blanks: int, treatment: dict[str, Any]) -> str:
    """A blank is a category of its own where training has blanks to learn it from, and no order to place it in."""
    own = blanks and not treatment.get("order")
    how = treatment.get("fill", MISSING if own else "most_frequent")
    if how != "most_frequent":
        return label(how)
    return str(counts.idxmax()) if len(counts) else treatment.get("order", [MISSING])[0]


def _kept(counts: pd.Series, treatment: dict[str, Any]) -> list[str]:
    most = treatment.get("max_values")
    if treatment["encode"] == "code":
        most = min(most or np.inf, treatment.get("most_codes", MOST_FOR_TREES))
    elif treatment["encode"] == "onehot" and most is None:
        most = MOST_CATEGORIES
    if treatment["encode"] != "ordinal" and "max_values" not in treatment and len(counts) > FEW_CATEGORIES:
        counts = counts[counts > 1]
    return counts.index[counts.rank(method="first", ascending=False) <= (most or len(counts))].tolist()
