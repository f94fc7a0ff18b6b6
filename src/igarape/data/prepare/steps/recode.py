"""The step that replaces values."""

import unicodedata
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, Field

from igarape.core.errors import listed
from igarape.core.findings import note, warning
from igarape.core.settings import Column, Settings
from igarape.core.spellings import TRUTH_TWINS, label_key
from igarape.core.text import text
from igarape.data.prepare.action import Action

if TYPE_CHECKING:
    import pandas as pd

    from igarape.data.prepare.context import StepContext


def _spelt(value: object) -> str:
    """Give a cell and a key of `values` one spelling: JSON has only text for keys, and 2.0 is 2."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value)).strip()


def _old_value(value: object) -> str:
    if value is None:
        raise ValueError(text("a missing value stays missing here. To fill it, derive `coalesce(column, value)`."))
    return _spelt(value)


def _new_value(value: object) -> object:
    if isinstance(value, list | dict):
        raise ValueError(text("expected one value. Write each old value on its own line, as `old: new`."))
    if isinstance(value, bool):
        return int(value)
    return value if value is None or isinstance(value, int | float) else str(value)


class Map(Action, Settings):
    """Replaces a column's values with others."""

    key = "map"
    row_wise = True

    column: Column
    """The column whose values are replaced."""
    values: Annotated[
        dict[
            Annotated[str, BeforeValidator(_old_value)],
            Annotated[
                int | float | str | None, BeforeValidator(_new_value, json_schema_input_type=float | str | bool | None)
            ],
        ],
        Field(min_length=1),
    ]
    """Old values and their new ones. `null` makes a value missing."""
    others: Literal["keep", "missing", "stop"] = "keep"
    """What becomes of the values that are not listed."""
    into: Column | None = None
    """A column for the result. Left out: `column` itself."""

    def makes(self) -> dict[str, list[str]]:
        return {self.into or self.column: [self.column]}

    def apply(self, work: "StepContext") -> None:
        import pandas as pd

        from igarape.data.prepare.cells import kind_of, pick, plain, text_bytes

        old = work.table[work.column(self.column)]
        if kind_of(old) == "dates":
            raise work.error(text("'{name}' holds dates. Use `derive` with CASE WHEN to change them.", name=old.name))
        codes, found = pd.factorize(old)
        distinct = found.tolist()
        cells = [_spelt(cell) for cell in distinct]
        if kind_of(old) == "numbers":
            twins = {cell: twin for cell, twin in TRUTH_TWINS.items() if twin in self.values}
            cells = [cell if cell in self.values else twins.get(cell, cell) for cell in cells]
        merged = {label_key(value): value for value in self.values if work.is_merged(value, str(old.name))}
        if merged:
            cells = [cell if cell in self.values else merged.get(label_key(cell), cell) for cell in cells]
        seen = {*cells, *(value for value in self.values if label_key(value) in merged)}
        new = [self.values.get(cell) for cell in cells]
        others = [number for number, cell in enumerate(cells) if cell not in self.values]
        as_text = self._gives_text(kind_of(old) == "text")
        if self.others == "keep":
            for number in others:
                new[number] = distinct[number] if as_text or kind_of(old) == "numbers" else _number(cells[number])
        lost = old.isin([distinct[number] for number in others if new[number] is None])
        work.tally("unlisted", old[lost].value_counts(sort=False), partial(self._say_unlisted, str(old.name)))
        work.tally("seen", pd.Series(1, list(seen & self.values.keys())), partial(self._say_unused, str(old.name)))
        work.mark(
            lost & work.wants(self.into or self.column),
            text("'{column}' has a value that `map` does not list", column=old.name),
        )
        if as_text:
            column = pd.Series([None if value is None else _spelt(value) for value in new], dtype="str")
        else:
            column = plain(pd.Series(new, dtype=object))
        work.require_room_to_add(bool(self.into), text_bytes(column, codes), text("Map to shorter texts"))
        work.put(self.into or self.column, pick(column, codes, old.index))

    def _gives_text(self, was_text: bool) -> bool:
        """The listed values decide, so that the result has one type whatever a file holds."""
        given = [value for value in self.values.values() if value is not None]
        return any(isinstance(value, str) for value in given) if given else was_text

    def _say_unlisted(self, column: str, work: "StepContext", rows: "pd.Series", _: int) -> None:
        """`rows` counts each value that is not listed and becomes missing."""
        if lost := rows.index.tolist():
            if self.others == "stop" or (self.others == "keep" and not work.predicting):
                raise work.error(
                    text(
                        "'{name}' also holds {values} ({n:,} rows). Add them to `values`, or make them missing with "
                        "`others: missing`.",
                        name=column,
                        values=listed(map(_spelt, lost)),
                        n=rows.sum(),
                    )
                )
            work.findings.append(
                note(
                    "values-unlisted",
                    "Took {n:value|values} of '{column}' as missing, for not being listed: {values}.",
                    n=int(rows.sum()),
                    column=column,
                    values=[_spelt(value) for value in lost],
                )
            )

    def _say_unused(self, column: str, work: "StepContext", seen: "pd.Series", _: int) -> None:
        if not work.predicting and (unused := [value for value in self.values if value not in seen.index]):
            work.findings.append(
                warning(
                    "values-not-found",
                    "'{column}' never holds {values}, which a `map` step lists. Check the spelling.",
                    column=column,
                    values=unused,
                )
            )


def _number(cell: str) -> float | None:
    """Text that is kept among numbers must be one. A point may be a thousands mark, so only whole numbers are sure."""
    return float(cell) if cell.removeprefix("-").isdecimal() else None
