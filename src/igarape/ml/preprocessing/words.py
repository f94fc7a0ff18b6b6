"""Word counts and TF-IDF for a column of free text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from igarape.core.text import Text, cell, joined, text
from igarape.data.columns.remarks import Remark
from igarape.storage.codec import stored


@stored("words")
@dataclass
class WordCoder:
    """What was learnt of a column of free text, with scikit-learn's default idea of a word."""

    column: str
    vocabulary: str
    """The words, parted by spaces: skops takes seconds over a vectoriser's own dictionary."""
    weights: np.ndarray | None
    """Each word's inverse document frequency; `None` for plain counts."""

    @classmethod
    def learn(cls, column: pd.Series, treatment: dict[str, Any]) -> Self:
        counter = CountVectorizer(max_features=treatment.get("max_values"))
        texts = _texts(column)
        if not any(map(counter.build_analyzer(), texts)):
            return cls(str(column.name), "", None)
        counts = counter.fit_transform(texts)
        weights = TfidfTransformer().fit(counts).idf_ if treatment["encode"] == "tfidf" else None
        return cls(str(column.name), " ".join(counter.get_feature_names_out()), weights)

    def names(self) -> list[str]:
        return [f"{self.column}: {word}" for word in self.vocabulary.split()]

    def labels(self) -> list[Text]:
        """Return `names` as people read them."""
        return [joined(self.column, cell(self.column, word), by=": ") for word in self.vocabulary.split()]

    def encode(self, column: pd.Series) -> sparse.csr_matrix:
        if not self.vocabulary or column.empty:
            return sparse.csr_matrix((len(column), len(self.names())))
        counts = CountVectorizer(vocabulary=self.vocabulary.split(), dtype=np.float64).transform(_texts(column))
        if self.weights is None:
            return counts
        counts.data *= self.weights[counts.indices]
        return normalize(counts, copy=False)

    def remarks(self, column: pd.Series) -> Iterator[Remark]:
        known, words_of = set(self.vocabulary.split()), CountVectorizer().build_analyzer()
        if len(rows := np.flatnonzero([known.isdisjoint(words_of(value)) for value in _texts(column)])):
            summary = text("{column} has no word seen in training in {n:row|rows}.", column=self.column, n=len(rows))
            yield Remark(
                "unseen-words", rows, str(text("{column} has no word seen in training", column=self.column)), summary
            )


def _texts(column: pd.Series) -> list[str]:
    return column.astype("str").fillna("").tolist()
