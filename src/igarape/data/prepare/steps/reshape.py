"""Steps that turn columns into rows, and rows into columns."""

import glob
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import reduce
from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from igarape.core.errors import listed
from igarape.core.names import find_column
from igarape.core.settings import Column, Columns, Settings
from igarape.core.spellings import fold
from igarape.core.text import Text, text
from igarape.data.prepare.action import MOST_NEW_COLUMNS, Action, Roles, SomeColumns

if TYPE_CHECKING:
    import pandas as pd

    from igarape.data.prepare.context import StepContext


class Melt(Action, Settings):
    """Turns columns, such as one for each year, into rows."""

    key = "melt"
    reads_other_rows = reshapes = True

    keep: Columns | None = None
    """The columns that are repeated on each new row. Left out: all but `columns`."""
    columns: SomeColumns | None = None
    """The columns that become rows, in which `*` stands for any text. Left out: all but `keep`."""
    names: Column = "variable"
    """The new column for the old columns' names. They become numbers if all are, or dates for the study's `time`."""
    values: Column = "value"
    """The new column for their values."""

    _is_time: bool = False

    def with_roles(self, roles: Roles) -> Self:
        told = self.model_copy()
        told._is_time = fold(self.names) == fold(roles.time or "")
        return told

    @model_validator(mode="after")
    def _says_which(self) -> Self:
        if self.keep is None and self.columns is None:
            raise ValueError(text("Say which columns stay with `keep`, or which become rows with `columns`."))
        if fold(self.names) == fold(self.values):
            raise ValueError(text("`names` and `values` are two new columns, and need different names."))
        return self

    def makes(self) -> dict[str, list[str]]:
        return {self.values: self.columns or []}

    def generated_names(self) -> dict[str, Text]:
        ours = {"variable": text("variable"), "value": text("value")}
        return {name: ours[name] for name in (self.names, self.values) if name in ours}

    def stacks(self, columns: Iterable[str]) -> tuple[list[str], str, str]:
        columns = list(columns)
        named = set(map(fold, self._listed(columns) or self.keep or ()))
        return [name for name in columns if (fold(name) in named) == bool(self.columns)], self.names, self.values

    def apply(self, work: "StepContext") -> None:
        import numpy as np
        import pandas as pd

        from igarape.data.prepare.cells import countable, plain, text_bytes
        from igarape.data.prepare.clock import spelt_dates

        keep, columns = self._sides(work)
        rows, width = len(work.table), len(columns)
        repeated = width * sum(text_bytes(work.table[name]) for name in keep) + rows * len("".join(columns).encode())
        words = repeated + sum(text_bytes(work.table[name]) for name in columns)
        work.require_room(rows * width, len(keep) + 2, words, text("List fewer columns under `keep` and `columns`"))
        origins, which = np.repeat(np.arange(rows), width), np.tile(np.arange(width), rows)
        whole = all(name.isdecimal() and len(name) < 19 and name == str(int(name)) for name in columns)
        long = work.table[keep].take(origins).reset_index(drop=True)
        days = spelt_dates(columns) if self._is_time and not whole else None
        long[self.names] = pd.Index(
            [int(name) for name in columns] if whole else columns if days is None else days
        ).take(which)
        parts = _of_one_kind(work, columns)
        mixed = len({part.dtype for part in parts}) > 1
        stacked = plain(pd.concat(map(countable, parts) if mixed else parts, ignore_index=True))
        long[self.values] = stacked.array.take(which * rows + origins)
        work.rebuild(long, text("Turned {n:column|columns} into rows", n=width), origins)

    def _listed(self, columns: Iterable[str]) -> list[str]:
        """Return `columns`, with the table's own in place of a name that has `*` and is no column's."""
        names = list(columns)
        return [
            each
            for name in self.columns or ()
            for each in ("*" in name and find_column(name, names) is None and [c for c in names if _fits(c, name)])
            or [name]
        ]

    def _sides(self, work: "StepContext") -> tuple[list[str], list[str]]:
        keep, columns = work.present(self.keep or ()), work.present(self._listed(work.table.columns))
        others = [name for name in work.table.columns if name not in (*keep, *columns)]
        keep, columns = (others if self.keep is None else keep), (others if self.columns is None else columns)
        if not columns:
            raise work.error(
                text(
                    "there is no column to turn into rows. The table has {columns}.", columns=listed(work.table.columns)
                )
            )
        for new in (self.names, self.values):
            if find_column(new, keep) is not None:
                raise work.error(
                    text("the table has a column '{new}' already. Choose other `names` and `values`.", new=new)
                )
        return keep, columns


def _fits(column: str, pattern: str) -> bool:
    return fnmatchcase(fold(column), "*".join(glob.escape(fold(part)) for part in pattern.split("*")))


def _of_one_kind(work: "StepContext", columns: list[str]) -> list["pd.Series"]:
    from igarape.data.prepare.cells import kind_in_words, kind_of

    filled = {kind_of(work.table[name]): name for name in reversed(columns) if work.table[name].notna().any()}
    if len(filled) > 1:
        held = [
            text("'{column}' holds {kind}", column=name, kind=kind_in_words(work.table[name]))
            for name in filled.values()
        ]
        mix = reduce(lambda one, other: text("{one} and {other}", one=one, other=other), held)
        raise work.error(
            text("{mix}, so they cannot share a column. List the odd one under `keep`, or drop it first.", mix=mix)
        )
    model = work.table[next(iter(filled.values()), columns[0])]
    blank = model.iloc[:0].reindex(work.table.index)
    return [work.table[name] if work.table[name].notna().any() else blank for name in columns]


class Pivot(Action, Settings):
    """Turns the values of one column into columns of their own."""

    key = "pivot"
    reads_other_rows = reshapes = True

    keep: SomeColumns
    """The columns that identify a new row. Columns that the step does not name are dropped."""
    names: Column
    """The column whose values name the new columns."""
    values: Column
    """The column that fills them."""

    def apply(self, work: "StepContext") -> None:
        import numpy as np
        import pandas as pd

        from igarape.data.prepare.cells import as_text, describe_row, pick, text_bytes

        keep, names, values = work.columns(self.keep), work.column(self.names), work.column(self.values)
        work.remove(work.table[names].isna(), text("no value in {columns}", columns=[names]))
        table, identity = work.table, list(dict.fromkeys([*keep, names]))
        if (repeated := table.duplicated(identity)).any():
            raise work.error(
                text(
                    "more than one row has {example}, and a cell holds one value. Add to `keep` the column that tells "
                    "them apart, or use `drop_duplicates` first.",
                    example=describe_row(table.loc[repeated, identity]),
                )
            )
        which, distinct = pd.factorize(table[names], sort=True)
        headers = as_text(distinct.to_series()).tolist()
        if len(headers) > MOST_NEW_COLUMNS:
            raise work.error(
                text(
                    "'{names}' has {n:,} values, and a pivot makes at most {most:,} columns. Group or "
                    "filter its values first.",
                    names=names,
                    n=len(headers),
                    most=MOST_NEW_COLUMNS,
                )
            )
        if taken := [header for header in headers if header in keep]:
            raise work.error(
                text(
                    "{taken} would name both a kept column and a new one. Rename the kept one first.",
                    taken=listed(taken),
                )
            )
        row = table.groupby(keep, sort=False, dropna=False).ngroup().to_numpy()
        kept = table[keep].take(np.unique(row, return_index=True)[1]).reset_index(drop=True)
        words = text_bytes(table[values]) + sum(text_bytes(kept[name]) for name in keep)
        work.require_room(
            len(kept),
            len(keep) + len(headers),
            words,
            text("Group or filter the values of '{column}' first", column=names),
        )
        cells = np.full((len(headers), len(kept)), -1)
        cells[which, row] = np.arange(len(table))
        new = pd.DataFrame({name: pick(table[values], at, kept.index) for name, at in zip(headers, cells, strict=True)})
        work.rebuild(pd.concat([kept, new], axis=1), text("Turned the values of '{column}' into columns", column=names))
