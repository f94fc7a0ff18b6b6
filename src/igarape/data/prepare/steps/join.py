"""The step that brings columns from another source."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, Field

from igarape.core.findings import warning
from igarape.core.names import fold, require_column
from igarape.core.settings import Column, Settings, as_list
from igarape.core.spellings import taken_for
from igarape.core.text import text
from igarape.data.prepare.action import Action
from igarape.data.sources.settings import Source

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from igarape.data.prepare.context import StepContext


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

    source: Source
    """The other table, written like the study's own `source`."""
    on: Pairs
    """The key: its column or columns, or `{ours: theirs}` where the names differ."""
    columns: Pairs | None = None
    """The columns to bring, or `{theirs: new name}`. Left out: all of them."""
    unmatched: Literal["keep", "drop", "stop"] = "keep"
    """What becomes of a row whose key the other table lacks. Kept, it has the new columns missing."""

    def side_source(self) -> Source:
        return self.source

    def makes(self) -> dict[str, list[str]]:
        return {name: list(self.on) for name in (self.columns or {}).values()}

    def apply(self, work: "StepContext") -> None:
        from igarape.data.prepare.cells import pick, text_bytes

        other = work.place.side
        assert other is not None, "`lookup_tables` lacks a table of `joined_sources`"
        where = f"{work.place.where}, in the joined source"
        theirs = [require_column(name, other.columns, where) for name in self.on.values()]
        listed = self.columns or {name: name for name in other.columns if name not in theirs}
        brought = {new: require_column(name, other.columns, where) for name, new in listed.items()}
        with work.making(*brought):
            ours = work.table[[work.column(name) for name in self.on]]
            matches = _matches(_spelt_like(ours, other[theirs], work), other[theirs], work)
            words = sum(text_bytes(other[name], matches) for name in brought.values())
            work.require_room_to_add(len(brought), words, "Bring fewer columns with `columns`")
            for new, name in brought.items():
                advice = "Choose the columns to bring, and their new names, with `columns`."
                work.add(new, pick(other[name], matches, ours.index), advice)
            if (matches < 0).any():
                self._account(ours, matches < 0, work)

    def _account(self, keys: "pd.DataFrame", unmatched: "np.ndarray", work: "StepContext") -> None:
        from igarape.data.prepare.cells import describe_row

        example, count = describe_row(keys[unmatched]), int(unmatched.sum())
        if self.unmatched == "stop" or (unmatched.all() and not work.predicting):
            raise work.error(
                f"{count:,} of the {len(keys):,} rows have a key that the joined source lacks, such as {example}. "
                "Check that both tables spell their keys alike."
            )
        if self.unmatched == "keep":
            work.mark(unmatched, "no match in the joined source")
        work.findings.append(
            warning(
                "join-unmatched",
                "The joined source has no match for {keys:key|keys}, in {n:row|rows} of {total}. One is {example}.",
                keys=len(keys[unmatched].drop_duplicates()),
                n=count,
                total=len(keys),
                example=example,
            )
        )
        if self.unmatched == "drop":
            work.drop(unmatched, text("no match in the joined source"))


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
            every = [name for name in columns if fold(name) not in map(fold, action.on.values())]
            joined |= {name: list(action.on) for name in action.makes() or every}
    return joined


def _spelt_like(ours: "pd.DataFrame", theirs: "pd.DataFrame", work: "StepContext") -> "pd.DataFrame":
    """Give the keys whose spellings were merged the one that the other table has."""
    from igarape.data.prepare.cells import kind_of

    spelt = ours.copy(deep=False)
    for position, ((name, left), (_, right)) in enumerate(zip(ours.items(), theirs.items(), strict=True)):
        if any(work.merged_labels.values()) and kind_of(left) == kind_of(right) == "text":
            alike = taken_for(left.dropna().unique(), right.dropna().unique())
            if known := {label: other for label, other in alike.items() if work.is_merged(label, name)}:
                spelt.isetitem(position, left.map(known).fillna(left))
    return spelt


def _matches(ours: "pd.DataFrame", theirs: "pd.DataFrame", work: "StepContext") -> "np.ndarray":
    """Return the position in `theirs` of each of our keys, or -1. A missing key matches nothing."""
    import numpy as np

    from igarape.data.prepare.cells import describe_row, kind_of

    known = theirs.notna().all(axis=1).to_numpy()
    if (repeated := theirs.duplicated() & known).any():
        raise work.error(
            f"the joined source has more than one row with {describe_row(theirs[repeated])} ({repeated.sum():,} "
            "repeated in all), which would multiply the rows here. Add to `on` the column that tells them apart."
        )
    if ours.isna().all().any() or not known.any():
        return np.full(len(ours), -1)
    for (name, left), (other, right) in zip(ours.items(), theirs.items(), strict=True):
        if kind_of(left) != kind_of(right):
            raise work.error(
                f"'{name}' holds {kind_of(left)} here, but '{other}' holds {kind_of(right)} in the joined source. "
                "Give them one type under `types` in either source."
            )
    keys = list(range(ours.shape[1]))
    lookup = theirs[known].set_axis(keys, axis=1).assign(position=np.flatnonzero(known))
    found = ours.set_axis(keys, axis=1).merge(lookup, how="left", on=keys)["position"]
    return found.fillna(-1).to_numpy("int64")
