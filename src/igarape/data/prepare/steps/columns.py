"""Steps that name and choose columns."""

from typing import TYPE_CHECKING

from igarape.core.errors import listed
from igarape.core.names import find_column
from igarape.core.settings import Column
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.prepare.action import Plain, SomeColumns

if TYPE_CHECKING:
    import pandas as pd

    from igarape.data.prepare.context import StepContext


class Rename(Plain[dict[Column, Column]]):
    """Old names and their new ones. Columns given the same new name are merged, and only one of them need exist."""

    key = "rename"
    row_wise = True

    def makes(self) -> dict[str, list[str]]:
        return {new: [old for old in self.root if self.root[old] == new] for new in self.root.values()}

    def name_after(self, column: str) -> str | None:
        return next((new for old, new in self.root.items() if fold(old) == fold(column)), column)

    def apply(self, work: "StepContext") -> None:
        found = {new: _spellings(new, olds, work) for new, olds in self.makes().items()}
        moved = {old for olds in found.values() for old in olds}
        staying = [name for name in work.table.columns if name not in moved]
        for new, olds in found.items():
            if olds and (taken := find_column(new, staying)) is not None:
                raise work.error(
                    text(
                        "cannot rename '{old}' to '{new}': the table has a column '{taken}' already.",
                        old=olds[0],
                        new=new,
                        taken=taken,
                    )
                )
            if len(olds) > 1:
                work.put(olds[0], _merged(olds, work))
                work.table = work.table.drop(columns=olds[1:])
        work.weeks.update(
            {fold(new): work.weeks[fold(old)] for old, new in self.root.items() if fold(old) in work.weeks}
        )
        work.table = work.table.rename(columns={olds[0]: new for new, olds in found.items() if olds})


def _spellings(new: str, olds: list[str], work: "StepContext") -> list[str]:
    found = [name for old in olds if (name := find_column(old, work.table.columns)) is not None]
    if not found and work.predicting:
        work.lacking[fold(new)] = work.lacking.get(fold(olds[0]), olds[0])
        return []
    return list(dict.fromkeys(found)) or [work.column(olds[0])]


def _merged(names: list[str], work: "StepContext") -> "pd.Series":
    from igarape.data.prepare.cells import kind_in_words, kind_of, plain

    merged, *others = [work.table[name] for name in names if work.table[name].notna().any()] or [work.table[names[0]]]
    for other in others:
        if kind_of(other) != kind_of(merged):
            raise work.error(
                text(
                    "cannot merge {names}: one holds {kind} and another {other}. Give them one type under `types` "
                    "in the source.",
                    names=listed(names),
                    kind=kind_in_words(merged),
                    other=kind_in_words(other),
                )
            )
        if clashes := int((merged.notna() & other.notna() & (merged != other)).sum()):
            raise work.error(
                text(
                    "cannot merge {names}: they disagree in {n:,} rows. Give each its own name.",
                    names=listed(names),
                    n=clashes,
                )
            )
        merged = merged.where(merged.notna(), other)
    return plain(merged)


class Select(Plain[SomeColumns]):
    """The columns to keep, in this order."""

    key = "select"
    row_wise = True

    def name_after(self, column: str) -> str | None:
        return column if fold(column) in map(fold, self.root) else None

    def apply(self, work: "StepContext") -> None:
        work.table = work.table[work.present(self.root)]


class DropColumns(Plain[SomeColumns]):
    """The columns to remove."""

    key = "drop_columns"
    row_wise = True

    def name_after(self, column: str) -> str | None:
        return None if fold(column) in map(fold, self.root) else column

    def apply(self, work: "StepContext") -> None:
        work.table = work.table.drop(columns=work.present(self.root))
