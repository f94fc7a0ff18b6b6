"""Steps that choose rows."""

from typing import TYPE_CHECKING, Literal

from igarape.core.settings import Columns, Settings
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.prepare.action import Action, Plain, names_in

if TYPE_CHECKING:
    from igarape.data.prepare.context import StepContext


class Filter(Plain[str]):
    """A SQL condition. Only the rows where it is known to hold are kept."""

    key = "filter"
    row_wise = True

    def apply(self, work: "StepContext") -> None:
        from igarape.data.prepare.expressions import holds

        verdict = holds(self.root, work)
        if work.predicting and work.target and fold(work.target) in map(fold, names_in(self.root)):
            # The rows that wait for their outcome are the very ones to predict.
            for target in work.present([work.target]):
                verdict = verdict.mask(work.table[target].isna(), 1)
        work.drop(verdict == 0, text("`{condition}` does not hold", condition=self.root))
        unknown = verdict.isna().loc[work.table.index]
        work.drop(unknown, text("`{condition}` cannot be told, as a value is missing", condition=self.root))


class DropDuplicates(Action, Settings):
    """Keeps one of each set of equal rows."""

    key = "drop_duplicates"
    shorthand = ("columns", list[str] | str | Literal[True] | None)

    columns: Columns = []
    """The columns that make two rows equal. Left out: all of them. Rows with none of these values all stay."""
    keep: Literal["first", "last"] = "first"
    """Which of the equal rows stays."""

    def apply(self, work: "StepContext") -> None:
        columns = work.columns(self.columns)
        reason = (
            text("the same {columns} as another row", columns=columns) if columns else text("a copy of another row")
        )
        repeated = work.table.duplicated(columns or None, keep=self.keep)
        work.drop(repeated & work.table[columns].notna().any(axis=1) if columns else repeated, reason)
