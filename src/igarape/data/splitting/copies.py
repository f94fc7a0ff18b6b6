"""Which rows are copies of one another, and which merely have the same few values."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from igarape.core.row_hashes import hash_rows
from igarape.data.columns.choice import CATEGORIES, candidates, listed_features
from igarape.data.columns.identifiers import identifier
from igarape.data.columns.values import glance, is_whole, natural_encoding
from igarape.data.study import DataStudy

MOST_WHOLE_LEVELS, MOST_LEVELS = 31, 10


@dataclass(frozen=True)
class RowContent:
    """The rows' feature values, hashed and numbered from 0.

    When `coarse`, the features have so few combinations that unrelated rows share them, as future rows will. Equal rows
    are then no copies, and keeping them together would leave whole categories unlearnt.
    """

    hashes: np.ndarray
    codes: np.ndarray
    distinct: int
    coarse: bool


def content_columns(table: pd.DataFrame, study: DataStudy) -> list[str]:
    """Return the columns that a model will see."""
    columns = candidates(table, study)
    if listed_features(study):
        return columns
    return [name for name in columns if not ((marks := identifier(name, table)) and marks.named)]


def content_of(table: pd.DataFrame, study: DataStudy, columns: Sequence[str] | None = None) -> RowContent:
    columns = content_columns(table, study) if columns is None else columns
    hashes = hash_rows(table, columns)
    codes, different = pd.factorize(hashes)
    return RowContent(hashes, codes, len(different), is_coarse(table, study, columns, hashes))


def group_hashes(table: pd.DataFrame, columns: Sequence[str], content: RowContent) -> np.ndarray:
    """Hash the columns that bind rows together. A row in which they are all blank is bound only to its copies."""
    hashes = hash_rows(table, columns)
    return np.where(hashes == 0, content.hashes, hashes)


def is_coarse(table: pd.DataFrame, study: DataStudy, columns: Sequence[str], hashes: np.ndarray) -> bool:
    """Whether the columns are all categories or small scales, and the rows outnumber their combinations."""
    declared = {name for name, own in listed_features(study).items() if own.encode in CATEGORIES or own.order}
    if not all(name in declared or _has_levels(table[name]) for name in columns):
        return False
    rows_each = len(table) / len(pd.unique(hashes))
    possible = prod(table[name].nunique(dropna=False) for name in columns)
    return rows_each >= 10 or (rows_each >= 2 and possible <= len(table))


def _has_levels(column: pd.Series) -> bool:
    if is_numeric_dtype(column):
        return glance(column).nunique() <= (MOST_WHOLE_LEVELS if is_whole(column) else MOST_LEVELS)
    return natural_encoding(column) == "onehot"
