"""The table on its way through the steps, with the account of what was done to it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np
import pandas as pd

from igarape.core.durations import WeekSystem
from igarape.core.errors import DataError, nearest
from igarape.core.findings import Finding, RowCount, note, warning
from igarape.core.names import find_column
from igarape.core.spellings import fold, label_key
from igarape.core.text import Label, Text, joined, text
from igarape.data.prepare.cells import countable, kind_in_words, kind_of
from igarape.data.prepare.facts import SeriesFacts
from igarape.data.reading.capacity import COPIES, MOST_CELLS, excess

CELL_BYTES = 8
"""A number, a date, or the place of a text."""


class Lacking(Exception):
    """A file given to `predict` lacks this column. That matters only if the model needs what is made from it."""

    def __init__(self, column: str) -> None:
        self.column = column


@dataclass(frozen=True)
class Place:
    """Where a step stands among the others."""

    where: Label = "prepare"
    """Opens the step's error messages."""
    number: int = 0
    """Counted from 1."""
    side: pd.DataFrame | None = None
    rows_matter: bool = False
    """Whether a later step's result depends on which rows this one drops."""
    wanted: frozenset[str] | None = None
    """The folded names of the columns that the model's inputs are made from, at this point; None when any may be."""
    fences: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """When predicting: the bounds that the step's rules learnt, by column."""


@dataclass(frozen=True)
class Tally:
    """What a step counted in some rows, and how it accounts for that."""

    place: Place
    subject: object
    """Tells it from the step's other tallies."""
    cases: pd.Series
    """The number of rows of each case, such as each key that has no match."""
    rows: int
    """All the rows that were examined."""
    account: "Callable[[StepContext, pd.Series, int], None]"


def _no_rows() -> pd.Index:
    return pd.Index([], dtype="int64")


def _no_notes() -> pd.Series:
    return pd.Series(dtype="str")


@dataclass
class StepContext:
    """Steps read `table` and change it through these methods, which never write into the caller's frame."""

    table: pd.DataFrame
    code: Mapping[str, str]
    predicting: bool
    target: str | None = None
    memory: int | None = None
    """The bytes that the study allows, if it says."""
    facts: SeriesFacts | None = None
    """Training fills it in, and `predict` reads it. None for a model that was stored without."""
    place: Place = Place()
    aligned: bool = True
    findings: list[Finding] = field(default_factory=list)
    counts: list[RowCount] = field(default_factory=list)
    notes: pd.Series = field(default_factory=_no_notes)
    """Only the rows that have a note, dropped ones included."""
    unusable: pd.Index = field(default_factory=_no_rows)
    spared: pd.Index = field(default_factory=_no_rows)
    """The rows that training would have dropped by now."""
    second_hour: pd.Index = field(default_factory=_no_rows)
    """The rows in the hour that the local clock shows for the second time, when summer time ends."""
    lacking: dict[str, str] = field(default_factory=dict)
    """For each column that could not be made, by folded name, the file's column that it wanted."""
    weeks: dict[str, WeekSystem] = field(default_factory=dict)
    """For each column of dates that was made from numbered weeks, by folded name, how those are numbered."""
    merged_labels: Mapping[str, list[str]] = field(default_factory=dict)
    """For each of the source's columns of text, the keys of the labels whose spellings training took as one."""
    tallies: list[Tally] | None = None
    """For one block of a large table: what waits to be added to the other blocks' before it is accounted for."""

    def tally(
        self, subject: object, cases: pd.Series, account: "Callable[[StepContext, pd.Series, int], None]"
    ) -> None:
        """Have `account` say or refuse what a step counted. It is given a context, the `cases` and all the rows.

        Call it also where nothing was found, so that the rows add up.
        """
        if self.tallies is None:
            account(self, cases, len(self.table))
            return
        if self.predicting:  # One block is enough for a refusal, which must come before its rows are answered.
            account(replace(self, findings=[]), cases, len(self.table))
        self.tallies = [*self.tallies, Tally(self.place, subject, cases, len(self.table), account)]

    def settle(self, tallies: Iterable[Tally]) -> None:
        """Account for what steps counted in blocks, as they would have for all the rows at once."""
        by_subject: dict[object, list[Tally]] = {}
        for tally in tallies:
            by_subject.setdefault((tally.place.number, tally.subject), []).append(tally)
        for alike in by_subject.values():
            found = [each for each in alike if len(each.cases)] or alike[:1]
            cases = pd.concat([each.cases for each in found])
            summed = cases.groupby(level=list(range(cases.index.nlevels)), sort=False, dropna=False).sum()
            self.place = found[0].place
            found[0].account(self, summed.set_axis(cases.index.drop_duplicates()), sum(each.rows for each in alike))

    def error(self, problem: Label) -> DataError:
        return DataError(text("{where}: {problem}", where=self.place.where, problem=problem))

    def say_once(self, finding: Finding) -> None:
        """Add a finding that several steps may come to."""
        if finding not in self.findings:
            self.findings.append(finding)

    def column(self, name: str, advice: Text | None = None) -> str:
        """Return the table's own spelling of a column."""
        if (found := find_column(name, self.table.columns)) is not None:
            return found
        if self.predicting:
            raise Lacking(self.lacking.get(fold(name), name))
        absent = text("there is no column '{column}'.", column=name)
        hint = nearest(name, self.table.columns) if len(self.table.columns) else None
        raise self.error(joined(absent, hint, advice))

    def columns(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self.column(name) for name in names))

    def present(self, names: Iterable[str]) -> list[str]:
        """Like `columns`, but when predicting it passes over those that the file lacks."""
        found = []
        for name in names:
            with self.making():
                found.append(self.column(name))
        return list(dict.fromkeys(found))

    def numbers(self, name: str) -> pd.Series:
        values = self.table[self.column(name)]
        if kind_of(values) == "numbers":
            return countable(values)
        if values.isna().all():
            return pd.Series(np.nan, index=values.index, name=values.name)
        raise self.error(
            text(
                "'{name}' must hold numbers, but holds {kind}, such as '{example}'. See how it is read with `igarape "
                "read`.",
                name=values.name,
                kind=kind_in_words(values),
                example=str(values.dropna().iloc[0]),
            )
        )

    def is_merged(self, label: str, column: str) -> bool:
        """Whether any spelling of `label` means it in this column. One that steps made may come from any other."""
        own = self.merged_labels.get(column)
        return any(label_key(label) in keys for keys in (self.merged_labels.values() if own is None else [own]))

    def wants(self, name: str) -> bool:
        return self.place.wanted is None or fold(name) in self.place.wanted

    @contextmanager
    def making(self, *names: str) -> Iterator[None]:
        """Skip the block if the file to predict on lacks a column, and remember why `names` were not made."""
        try:
            yield
        except Lacking as lack:
            self.forgo(names, lack.column)

    def forgo(self, names: Iterable[str], for_want_of: str) -> None:
        for name in names:
            self.lacking[fold(name)] = for_want_of
            # A column of that name would pass for the result.
            if (stale := find_column(name, self.table.columns)) is not None:
                self.table = self.table.drop(columns=stale)

    def require_room(self, rows: int, columns: int, text_bytes: float, way_out: Text) -> None:
        """Refuse, before making it, a table of this shape whose text takes `text_bytes` in all."""
        self._require_room(rows, columns, CELL_BYTES * rows * columns + text_bytes, way_out)

    def require_room_to_add(self, columns: int, text_bytes: float, way_out: Text) -> None:
        """Like `require_room`, for the present table with this many more columns."""
        rows, present = self.table.shape
        self._require_room(rows, present + columns, self._size + CELL_BYTES * rows * columns + text_bytes, way_out)

    def _require_room(self, rows: int, columns: int, size: float, way_out: Text) -> None:
        most_cells = inf if self.memory else max(MOST_CELLS, self.table.size)
        if problem := excess(rows, columns, COPIES * size, most_cells=most_cells, allowed=self.memory, held=self._size):
            otherwise = (
                text("predict from a shorter file.")
                if self.predicting
                else text("read fewer rows or columns in 'source'. To try anyway, set a higher 'source.limits.memory'.")
            )
            said = {"problem": problem, "way_out": way_out, "otherwise": otherwise}
            raise self.error(text("the table would grow too large: {problem}. {way_out}, or {otherwise}", **said))

    @property
    def _size(self) -> int:
        return int(self.table.memory_usage(index=False).sum())

    def put(self, name: str, values: pd.Series) -> None:
        """Add a column, or replace the one of that name."""
        self.table = self.table.copy(deep=False)
        self.table[find_column(name, self.table.columns) or name] = values

    def add(self, name: str, values: pd.Series, advice: Text | None = None) -> None:
        """Add a column whose name the user may not have chosen, and which must not replace one of theirs."""
        if not self.predicting and find_column(name, self.table.columns) is not None:
            raise self.error(
                text(
                    "it makes the column '{name}', but the table has one already. {advice}",
                    name=name,
                    advice=advice or text("Rename that one first."),
                )
            )
        self.put(name, values)

    def mark(self, rows: pd.Series | np.ndarray, remark: Text) -> None:
        """Add to the note that `predict` writes beside these rows."""
        if self.predicting and rows.any():
            marked = self.table.index[np.asarray(rows)]
            earlier = (self.notes.reindex(marked) + "; ").fillna("")
            self.notes = pd.concat([self.notes[~self.notes.index.isin(marked)], earlier + str(remark)])

    def drop(self, rows: pd.Series | np.ndarray, reason: Text) -> None:
        """Drop rows that the study does not want. `predict` still answers for them, where that changes no other row."""
        if self.predicting and self.aligned and not self.place.rows_matter:
            self.spare(rows, reason)
        else:
            self.remove(rows, reason)

    def cannot_drop(self, for_want_of: str) -> None:
        if self.place.rows_matter:
            self.findings.append(
                warning(
                    "step-skipped",
                    "The file has no column '{column}', so later steps may use rows that training left out.",
                    column=for_want_of,
                )
            )

    def spare(self, rows: pd.Series | np.ndarray, reason: Text) -> None:
        """When predicting: keep these rows, and note that training left out their like."""
        if count := int(rows.sum()):
            self.spared = self.spared.union(self.table.index[np.asarray(rows)])
            self.mark(rows, text("training left out such rows ({reason})", reason=reason))
            self.findings.append(
                note(
                    "rows-unlike-training",
                    "Found {n:row|rows} of a kind that training left out: {reason}.",
                    n=count,
                    reason=reason,
                )
            )

    def remove(self, rows: pd.Series | np.ndarray, reason: Text) -> None:
        count = int(rows.sum())
        self.tally(
            reason.say(), pd.Series([count]), lambda work, cases, total: work.dropped(cases.sum(), total, reason)
        )
        if count and self.aligned:
            self.mark(rows, text("left out ({reason})", reason=reason))
        if count:
            self.table = self.table[~np.asarray(rows)]

    def dropped(self, count: int, before: int, reason: Text) -> None:
        """Account for `count` rows that were dropped, of so many `before`."""
        if not count:
            return
        if count == before:
            raise self.error(text("it drops every one of the {before:,} rows: {reason}.", before=before, reason=reason))
        self.counts.append(RowCount(text("Dropped rows: {reason}", reason=reason), int(before - count)))
        self.findings.append(
            note("rows-dropped", "Dropped {n:row|rows} of {total}: {reason}.", n=count, total=before, reason=reason)
        )

    def rebuild(self, table: pd.DataFrame, how: Text, origins: np.ndarray | None = None) -> None:
        """Go on with a table of other rows. `origins` gives the position of the one row that each comes from."""
        old = self.table.index
        self.table, self.aligned = table.reset_index(drop=True), False
        self.counts.append(RowCount(how, len(table)))
        sources = old[:0] if origins is None else old[origins]
        self.notes = self.notes.reindex(sources if len(self.notes) else []).reset_index(drop=True).dropna()
        self.unusable = pd.Index(np.flatnonzero(sources.isin(self.unusable)))
        self.second_hour = pd.Index(np.flatnonzero(sources.isin(self.second_hour)))
