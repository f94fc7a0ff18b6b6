"""Steps that choose rows."""

from typing import TYPE_CHECKING, Literal

from igarape.core.settings import Columns, Settings
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.prepare.action import Action, Plain, names_in

if TYPE_CHECKING:
    import pandas as pd

    from igarape.data.prepare.context import StepContext


class Filter(Plain[str]):
    """A SQL condition. Only the rows where it is known to hold are kept."""

    key = "filter"
    row_wise = True

    def apply(self, work: "StepContext") -> None:
        from igarape.data.prepare.expressions import holds

        verdict = self._waived(work) if work.predicting and _names(self.root, work.target) else holds(self.root, work)
        work.drop(verdict == 0, text("`{condition}` does not hold", condition=self.root))
        unknown = (verdict if len(verdict) == len(work.table) else verdict[verdict != 0]).isna()
        work.drop(unknown, text("`{condition}` cannot be told, as a value is missing", condition=self.root))

    def _waived(self, work: "StepContext") -> "pd.Series":
        """The rows that wait for their outcome are the very ones to predict, so only the other conditions bind them."""
        import pandas as pd

        from igarape.data.prepare.expressions import conjuncts, holds

        target, verdicts = work.present([str(work.target)]), []
        for part in conjuncts(self.root):
            if not _names(part, work.target):
                verdicts.append(holds(part, work))
            elif target:
                verdicts.append(holds(part, work).mask(work.table[target[0]].isna(), 1))
            else:
                work.cannot_drop(str(work.target))
        each = pd.concat([pd.Series(1.0, work.table.index), *verdicts], axis=1)
        return each.min(axis=1).mask(each.isna().any(axis=1) & ~(each == 0).any(axis=1))


def _names(expression: str, column: str | None) -> bool:
    return column is not None and fold(column) in map(fold, names_in(expression))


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
