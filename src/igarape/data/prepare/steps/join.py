"""The step that brings columns from another source."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ForwardRef, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from igarape.core.findings import note, warning
from igarape.core.names import require_column
from igarape.core.settings import Cell, Column, Settings, as_list
from igarape.core.spellings import fold
from igarape.core.text import Text, text
from igarape.data.prepare.action import Action, generated_names
from igarape.data.prepare.steps.outliers import learning_steps
from igarape.data.sources.settings import Source

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from igarape.data.prepare.context import StepContext

    Steps = list[Any]
else:
    Steps = list[ForwardRef("Step")]  # `settings` makes that class from the steps, and then completes this one.

JOINED = "joined"
"""The key of a prepared table's `attrs` that gives, for each column that a join brought, the join's keys."""


def _as_pairs(value: object) -> object:
    return value if isinstance(value, dict) else {str(name): str(name) for name in as_list(value)}


Pairs = Annotated[
    dict[Column, Column],
    Field(min_length=1),
    BeforeValidator(_as_pairs, json_schema_input_type=dict[str, str | int] | list[str | int] | str | int),
]


class Join(Action, Settings):
    """Adds to each row the columns of the one row of another source that has the same key."""

    key = "join"
    row_wise = True

    source: Source
    """The other table, written like the study's own `source`."""
    prepare: Steps = []
    """Steps for the other table, applied before it is joined."""
    on: Pairs | None = None
    """The key: its column or columns, or `{ours: theirs}` where the names differ."""
    match: Literal["exact", "loose"] = "exact"
    """With `loose`, keys of text match despite case, accents, spaces and punctuation."""
    latest: Annotated[Pairs, Field(max_length=1)] | None = None
    """A column of dates or years, or `{ours: theirs}`: a row takes the other table's latest up to its own time."""
    same_time: bool = True
    """With `latest`: whether a row of the very same time counts. With `false`, 2020 takes the value of 2019."""
    columns: Pairs | None = None
    """The columns to bring, or `{theirs: new name}`. Left out: all of them."""
    unmatched: Literal["keep", "drop", "stop"] = "keep"
    """What becomes of a row whose key the other table lacks. Kept, it has the new columns missing."""
    fill: Annotated[dict[Column, Cell] | Cell, Field(union_mode="left_to_right")] = None
    """What the rows that are kept with no match get: one value, such as 0, or one for each new column."""

    @model_validator(mode="after")
    def _has_a_key(self) -> Self:
        if not self.paired:
            raise ValueError(text("say how rows are paired, with `on`, `latest` or both."))
        if self.fill is not None and self.unmatched != "keep":
            raise ValueError(
                text(
                    "`fill` is for the rows that are kept, but `unmatched` is {unmatched}. Remove one.",
                    unmatched=self.unmatched,
                )
            )
        if learning_steps(self.prepare):
            raise ValueError(
                text(
                    "a joined source has no training rows for `iqr` or `zscore` to learn from. Move that step to the "
                    "end of the study's own `prepare`, or state the bounds as `[min, max]`."
                )
            )
        return self

    @property
    def paired(self) -> dict[str, str]:
        """Our columns with theirs. That of `latest` comes last."""
        return (self.on or {}) | (self.latest or {})

    def generated_names(self) -> dict[str, Text]:
        return generated_names(step.action for step in self.prepare)

    def side_steps(self) -> Sequence[Any]:
        return self.prepare

    def code_files(self) -> list[str]:
        return [file for step in self.prepare for file in step.action.code_files()]

    def side_source(self) -> Source:
        return self.source

    def makes(self) -> dict[str, list[str]]:
        return {name: list(self.paired) for name in (self.columns or {}).values()}

    def apply(self, work: "StepContext") -> None:
        from igarape.data.prepare.cells import pick, text_bytes
        from igarape.data.prepare.matching import find_matches

        other = work.place.side
        assert other is not None, "`lookup_tables` lacks a table of `joined_sources`"
        where = text("{where}, in the joined source", where=work.place.where)
        theirs = [require_column(name, other.columns, where) for name in self.paired.values()]
        listed = self.columns or {name: name for name in other.columns if name not in theirs}
        brought = {new: require_column(name, other.columns, where) for name, new in listed.items()}
        for name in self.fill if isinstance(self.fill, dict) else ():
            require_column(name, brought, text("{where}, in `fill`", where=work.place.where))
        with work.making(*brought):
            ours = work.table[[work.column(name) for name in self.paired]]
            matches = find_matches(
                ours,
                other[theirs],
                work,
                loose=self.match == "loose",
                same_time=self.same_time if self.latest else None,
            )
            words = sum(text_bytes(other[name], matches) for name in brought.values())
            work.require_room_to_add(len(brought), words, text("Bring fewer columns with `columns`"))
            for new, name in brought.items():
                advice = text("Choose the columns to bring, and their new names, with `columns`.")
                work.add(new, self._filled(new, pick(other[name], matches, ours.index), matches < 0, work), advice)
            unmatched, reason = matches < 0, text("no match in the joined source")
            work.tally(
                "unmatched",
                ours[unmatched].value_counts(sort=False, dropna=False),
                partial(self._account, ours.take(unmatched.nonzero()[0][:1])),
            )
            if self.unmatched == "keep":
                work.mark(unmatched, reason)
            elif self.fill is None:
                work.drop(unmatched, reason)

    def _filled(self, name: str, values: "pd.Series", unmatched: "np.ndarray", work: "StepContext") -> "pd.Series":
        from igarape.data.prepare.cells import kind_in_words, kind_of

        fills = self.fill if isinstance(self.fill, dict) else {name: self.fill}
        if (fill := next((value for column, value in fills.items() if fold(column) == fold(name)), None)) is None:
            return values
        if kind_of(values) != ("text" if isinstance(fill, str) else "numbers"):
            raise work.error(
                text(
                    "'{name}' holds {kind}, which {fill} cannot fill. Give `fill` for each column.",
                    name=name,
                    kind=kind_in_words(values),
                    fill=repr(fill),
                )
            )
        return values.mask(unmatched, fill if isinstance(fill, str) else float(fill))

    def _account(self, first: "pd.DataFrame", work: "StepContext", keys: "pd.Series", rows: int) -> None:
        """`keys` counts the rows of each key that has no match, and `first` is the first such row."""
        from igarape.data.prepare.cells import describe_row

        if keys.empty:
            return
        example, count = describe_row(first), int(keys.sum())
        if self.unmatched == "stop" or (count == rows and not work.predicting):
            raise work.error(
                text(
                    "{count:,} of the {n:,} rows have a key that the joined source lacks, such as {example}. Check "
                    "that both tables spell their keys alike; `match: loose` overlooks case, accents and punctuation.",
                    count=count,
                    n=rows,
                    example=example,
                )
            )
        if self.fill is not None:
            work.findings.append(
                note(
                    "join-filled",
                    "Filled {n:row|rows} of {total} that the joined source has no match for. One is {example}.",
                    n=count,
                    total=rows,
                    example=example,
                )
            )
            return
        work.findings.append(
            warning(
                "join-unmatched",
                "The joined source has no match for {keys:key|keys}, in {n:row|rows} of {total}. One is {example}.",
                keys=len(keys),
                n=count,
                total=rows,
                example=example,
            )
        )


def joined_columns(actions: Sequence[Action], lookup_tables: Sequence[Iterable[str]]) -> dict[str, list[str]]:
    """Return the columns that joins brought, under their last names, each with the keys that it was joined on.

    `lookup_tables` has, for each action, the columns of the table that it joins.
    """
    joined: dict[str, list[str]] = {}
    for action, columns in zip(actions, lookup_tables, strict=True):
        joined = {
            after: [action.name_after(key) or key for key in keys]
            for name, keys in joined.items()
            if (after := action.name_after(name))
        }
        if isinstance(action, Join):
            every = [name for name in columns if fold(name) not in map(fold, action.paired.values())]
            joined |= {name: list(action.paired) for name in action.makes() or every}
    return joined
