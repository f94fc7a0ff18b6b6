"""The item table as titles and content vectors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from igarape.core.errors import DataError, listed
from igarape.core.names import require_column
from igarape.core.text import text
from igarape.kinds.recommendation.ids import UNKNOWN, encode
from igarape.kinds.recommendation.settings import ItemTable

MOST_DIMENSIONS = 64
_WORD = r"[^\W_]+(?:[-'][^\W_]+)*"


@dataclass(frozen=True)
class ItemFacts:
    """One entry per row of the item table."""

    ids: np.ndarray
    titles: np.ndarray | None
    content: np.ndarray | None

    def of(self, positions: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
        """Return the titles and vectors at these positions; blank at `UNKNOWN`."""
        titles = None if self.titles is None else np.append(self.titles, "")[positions]
        return titles, None if self.content is None else np.pad(self.content, ((0, 1), (0, 0)))[positions]


def read_items(settings: ItemTable, item: str, table: pd.DataFrame, seed: int) -> ItemFacts:
    key = require_column(settings.item or item, table.columns, "items.item")
    title = require_column(settings.title, table.columns, "items.title") if settings.title else None
    if settings.features is None:
        features = [name for name in table.columns if name not in (key, title)]
    else:
        features = [require_column(name, table.columns, "items.features") for name in settings.features]

    table = table[list(dict.fromkeys([key, title or key, *features]))].drop_duplicates()
    codes, ids = encode(table[key])
    table, codes = table[codes != UNKNOWN], codes[codes != UNKNOWN]
    if len(repeated := ids[np.bincount(codes) > 1]):
        raise DataError(
            text(
                "items: the item table has several different rows for {repeated} in '{key}'. Keep one row per item; "
                "several tags can share a cell, as in 'Drama|Comedy'.",
                repeated=listed(repeated),
                key=key,
            )
        )
    titles = np.array(table[title].astype("str").fillna("").tolist(), dtype=str) if title else None
    return ItemFacts(ids[codes], titles, _vectors(table[features], seed))


def _vectors(features: pd.DataFrame, seed: int) -> np.ndarray | None:
    """Give every column about the same weight. `None` when no column tells the items apart."""
    parts = [part for _, column in features.items() if (part := _encoded(column)) is not None]
    if not parts:
        return None
    joined = sparse.hstack(parts, format="csr")
    if joined.shape[1] <= MOST_DIMENSIONS:
        return normalize(joined.toarray()).astype(np.float32)
    return normalize(TruncatedSVD(MOST_DIMENSIONS, random_state=seed).fit_transform(joined)).astype(np.float32)


def _encoded(column: pd.Series) -> sparse.csr_array | None:
    if column.nunique(dropna=False) < 2:
        return None
    if not pd.api.types.is_string_dtype(column):
        # A rank, as an angle, is safe from outliers, and makes near values point nearly the same way.
        angle = (np.pi * column.rank(pct=True)).to_numpy(float, na_value=np.nan)
        return sparse.csr_array(np.nan_to_num(np.column_stack([np.cos(angle), np.sin(angle)])))
    # A word of one item alone, such as its code or address, links it to no other.
    words = TfidfVectorizer(token_pattern=_WORD, strip_accents="unicode", min_df=2, max_features=50_000)
    try:
        return sparse.csr_array(words.fit_transform(column.fillna("")))
    except ValueError:
        return None
