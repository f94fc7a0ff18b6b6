"""Pairing the rows of two versions of a table, and naming rows in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_float_dtype, is_numeric_dtype

from igarape.core.row_hashes import hash_cells, hash_rows, number_repeats
from igarape.core.spellings import label
from igarape.core.text import Text, show, text
from igarape.data.columns.values import is_whole
from igarape.data.study import DataStudy
from igarape.lifecycle.refresh.profile import column_type, retyped

EXAMPLES = 3
LONGEST_KEY = 4
ROUNDING = 1e-9
"""A moving sum's last digits depend on every row before it. Numbers that differ by less than this share are equal."""


@dataclass(frozen=True)
class Match:
    """How a table's rows stand to those of its earlier version. Arrays have an entry per row of the new table."""

    partner: np.ndarray
    """The row's position in the old table, or -1 if it was added."""
    differs: dict[str, np.ndarray]
    """For each column with a revised cell, the positions of the rows that have one."""
    removed: np.ndarray
    """Positions in the old table."""
    key: list[str]
    """The columns by which rows were paired; none if only by their content."""

    @classmethod
    def of_appended(cls, old_rows: int, new_rows: int) -> Self:
        return cls(np.append(np.arange(old_rows), np.full(new_rows - old_rows, -1)), {}, np.empty(0, int), [])

    @property
    def added(self) -> np.ndarray:
        return np.flatnonzero(self.partner < 0)

    def revised(self, columns: Sequence[str] | None = None) -> np.ndarray:
        """Return the positions of the rows with a revised cell, in these columns or in any."""
        return union(*(found for name, found in self.differs.items() if columns is None or name in columns))


def union(*positions: np.ndarray) -> np.ndarray:
    """Return the row positions that stand in any of the arrays, in order. Counting is quicker than `numpy.union1d`."""
    return np.flatnonzero(np.bincount(np.concatenate([np.empty(0, int), *positions])))


def match_rows(old: pd.DataFrame, new: pd.DataFrame, key: Sequence[str] | None, outcome: str | None = None) -> Match:
    """Pair equal rows first, and then the rest by `key`, which need not be unique. `None` has one looked for.

    With no key, rows that differ in one cell are paired. Only the columns that both tables have, in one type, count.
    """
    columns = shared_columns(old, new)
    if columns and len(new) >= len(old) and not any(_unequal(old[n], new[n][: len(old)]).any() for n in columns):
        return Match.of_appended(len(old), len(new))  # The usual refresh, which needs no hashing.
    key = natural_key(old, new) if key is None else list(key) if set(key) <= set(columns) else []
    halves = [(hash_rows(old, half), hash_rows(new, half)) for half in (columns[::2], columns[1::2])]
    before, now = (first + second for first, second in zip(*halves, strict=True))
    partner = _pair(before, now) if columns else np.full(len(new), -1)
    equal = partner >= 0
    # Among a few columns, two unrelated rows may well differ in one cell alone.
    loose = sorted(columns, key=lambda name: name != outcome) if len(columns) > 2 else [outcome] * (outcome in columns)
    left, arrived = np.delete(np.arange(len(old)), partner[equal]), np.flatnonzero(~equal)
    for _ in range(0 if key else 2):  # Rows that differ in one cell agree in one half of their columns.
        left = left[union(*(_maybe_among(was[left], now_is[arrived]) for was, now_is in halves))]
        arrived = arrived[union(*(_maybe_among(now_is[arrived], was[left]) for was, now_is in halves))]
    for revised in [None] if key else loose:
        if not (len(left) and len(arrived)):
            break
        if revised is None:
            found = _pair(hash_rows(old[key].take(left), key), hash_rows(new[key].take(arrived), key))
        else:
            others = before[left] - hash_cells(old[revised].take(left), revised)
            found = _pair(others, now[arrived] - hash_cells(new[revised].take(arrived), revised))
        partner[arrived[found >= 0]] = left[found[found >= 0]]
        left, arrived = np.delete(left, found[found >= 0]), arrived[found < 0]
    paired = np.flatnonzero((partner >= 0) & ~equal)
    differs = {name: paired[_unequal(old[name].take(partner[paired]), new[name].take(paired))] for name in columns}
    removed = np.delete(np.arange(len(old)), partner[partner >= 0])
    return Match(partner, {name: rows for name, rows in differs.items() if len(rows)}, removed, key)


def shared_columns(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    return [name for name in new if name in old and not retyped(column_type(old[name]), column_type(new[name]))]


def which_rows(rows: pd.DataFrame, study: DataStudy) -> Text:
    """Say how many rows, and which: by their period and series, else by their keys, else by their numbers."""
    count = text("{n:row|rows}", n=len(rows))
    if study.time in rows and len(times := rows[study.time].dropna()):
        first, last = (as_said(end) for end in times.agg(["min", "max"]).tolist())
        said = text("{rows}, from {first} to {last}", rows=count, first=first, last=last)
        said = text("{rows}, of {moment}", rows=count, moment=first) if first == last else said
        if study.groups and len(groups := rows.filter(items=study.groups).drop_duplicates()) <= EXAMPLES:
            return text("{rows}, in {groups}", rows=said, groups=key_names(groups))
        return said
    if study.key and set(study.key) <= set(rows):
        return text("{rows}, such as {examples}", rows=count, examples=key_names(rows[study.key].head(EXAMPLES)))
    first, last = (str(number + 1) for number in (rows.index.min(), rows.index.max()))
    if first == last:
        return text("row {number}", number=first)
    return text("{rows}, from row {first} to row {last}", rows=count, first=first, last=last)


def key_names(keys: pd.DataFrame) -> list[str]:
    return [" / ".join(map(spelt, row)) for row in keys.itertuples(index=False)]


def spelt(value: object) -> str:
    return "—" if pd.isna(value) else show(value) if isinstance(value, pd.Timestamp) else label(value)


def as_said(moment: object) -> object:
    """Return a time for a sentence, where a year takes no thousands mark."""
    return moment if isinstance(moment, pd.Timestamp) else label(moment)


def _pair(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Return the position in `old` of each of `new`, or -1. No old hash is used twice."""
    return pd.Index(number_repeats(old)).get_indexer(number_repeats(new))


def _maybe_among(hashes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the positions of all the hashes that stand in `others`, and of up to an eighth of the rest."""
    seen = np.zeros(2 ** (len(others).bit_length() + 3), bool)
    seen[others.view(np.int64) & (len(seen) - 1)] = True
    return np.flatnonzero(seen[hashes.view(np.int64) & (len(seen) - 1)])


def _unequal(old: pd.Series, new: pd.Series) -> np.ndarray:
    """Compare two columns of one length, row by row. Two blanks are equal."""
    if is_numeric_dtype(old) and is_numeric_dtype(new) and (is_float_dtype(old) or is_float_dtype(new)):
        before, now = (cells.to_numpy(np.float64, na_value=np.nan) for cells in (old, new))
        unequal = before != now
        unequal[unequal] = ~np.isclose(before[unequal], now[unequal], ROUNDING, 1e-12, equal_nan=True)
        return unequal
    if old.dtype != new.dtype:
        return hash_cells(old, "") != hash_cells(new, "")
    old, new = old.reset_index(drop=True), new.reset_index(drop=True)
    return ((old != new).fillna(True) & ~(old.isna() & new.isna())).to_numpy(bool)


def natural_key(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    """Return the first dates, texts and whole numbers that tell the rows of both tables apart; none if none do."""
    columns = shared_columns(old, new)
    dates = [name for name in columns if is_datetime64_any_dtype(new[name])]
    texts = [name for name in columns if column_type(new[name]) == "text"]
    whole = [name for name in columns if is_whole(new[name])]
    key: list[str] = []
    hashes, distinct = np.zeros(len(new), np.uint64), 1
    for name in dict.fromkeys([*dates, *columns[:1], *texts, *whole]):
        if name not in (*dates, *texts, *whole) or len(key) == LONGEST_KEY:
            continue
        longer = hashes + hash_cells(new[name], name)
        if (count := len(pd.unique(longer))) > distinct:
            key, hashes, distinct = [*key, name], longer, count
        if distinct == len(new):
            return key if len(key) < len(columns) and pd.Index(hash_rows(old, key)).is_unique else []
    return []
