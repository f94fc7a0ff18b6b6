"""What passes between the steps of reading: the request, one file's table, and what is known of a column."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from igarape.core.findings import Finding
from igarape.core.spellings import fold
from igarape.core.text import Label, Text, text
from igarape.data.reading.labels import letters, stem
from igarape.data.reading.publishers import UNKNOWN, Publisher
from igarape.data.reading.settings import ReadSettings
from igarape.storage.spill import Spill


class Row(NamedTuple):
    """One record of a text file or a sheet, and the line on which it starts. Only a sheet's cells can be non-text."""

    line: int
    cells: list[Any]


@dataclass
class Remarks:
    """What reading has to say."""

    findings: list[Finding] = field(default_factory=list)
    decisions: list[Text] = field(default_factory=list)


@dataclass
class RawTable:
    """One file's table, or one sheet's, before its columns have types."""

    name: str
    """Empty for a caller's own frame."""
    unit: str = "line"
    """What `lines` counts, in messages: `line`, `sheet row`, `table row`, or nothing where they only count the rows."""
    headers: list[str] = field(default_factory=list)
    """As the file spelt them."""
    names: list[str] = field(default_factory=list)
    columns: list[pa.ChunkedArray] = field(default_factory=list)
    lines: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    titles: list[Row] = field(default_factory=list)
    notes: list[Row] = field(default_factory=list)
    file: int = 0
    """Which of the stacked files it came from."""
    headerless: bool = False
    usual_decimal: str | None = None
    """The decimal mark that goes with the format, where the cells themselves prove none."""
    decimals: set[str] = field(default_factory=set)
    """The decimal marks that its columns prove."""
    day_orders: set[bool] = field(default_factory=set)
    """Whether the day comes first, as its columns prove it."""
    publisher: Publisher = UNKNOWN
    remarks: Remarks = field(default_factory=Remarks)
    sheet: str | None = None
    sheet_in_doubt: bool = False
    """Whether it was only guessed, among others much like it."""
    advice: dict[int, Text] = field(default_factory=dict)
    """For each line that was kept but hardly looks like data, what to say if the reading stops there."""

    @property
    def label(self) -> Label:
        return self.name or text("the data")

    @property
    def where(self) -> Label:
        if not self.sheet or self.name.endswith("]"):
            return self.label
        return text("{name}, sheet '{sheet}'", name=self.name, sheet=self.sheet)

    @property
    def rows(self) -> int:
        return len(self.lines)

    def line(self, number: int) -> Text:
        """Name one of `lines` as a user would find it."""
        return {
            "line": text("line {line:d}", line=number),
            "sheet row": text("sheet row {row:d}", row=number),
            "table row": text("table row {row:d}", row=number),
            "": text("row {row:d}", row=number),
        }[self.unit]

    def place(self, position: int) -> Text:
        """Name a row of data by its number among the rows, and by where it stands in the file."""
        row, line = position + 1, self.lines[position]
        if self.sheet is not None:
            return text("row {row:d} (sheet '{sheet}', row {line:d})", row=row, sheet=self.sheet, line=line)
        return text("row {row:d} ({line})", row=row, line=self.line(line)) if self.unit else self.line(row)

    def keep_rows(self, kept: np.ndarray) -> None:
        if not kept.all():
            self.columns = [column.filter(kept) for column in self.columns]
            self.lines = self.lines[kept]

    def stretch(self, start: int, stop: int) -> "RawTable":
        """Return some of its rows, with their own copy of what the columns have proved."""
        columns = [column[start:stop] for column in self.columns]
        return replace(
            self,
            columns=columns,
            lines=self.lines[start:stop],
            decimals=set(self.decimals),
            day_orders=set(self.day_orders),
        )

    def keep_names(self, positions: list[int]) -> None:
        self.headers = [self.headers[position] for position in positions]
        self.names = [self.names[position] for position in positions]

    def keep_columns(self, positions: list[int]) -> None:
        self.keep_names(positions)
        self.columns = [self.columns[position] for position in positions]


@dataclass
class ColumnFormat:
    """How one column is read. The settings start it, reading completes it, and `predict` gets it back."""

    type: str | None = None
    format: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    missing: list[str] = field(default_factory=list)
    zero: list[str] | None = None
    guess_missing: bool = True
    """Whether a number such as -9999 may be taken for a gap."""
    lowest: float | None = None
    """The least value in training, against which such a number is judged in a small file."""
    size: float = 0
    """A typical value, against which a column of another name is judged."""
    percent: bool = False
    code_widths: list[int] = field(default_factory=list)
    """For codes with leading zeros: the least and the greatest number of characters."""
    aliases: list[str] = field(default_factory=list)
    like_numbers: bool = False
    """Whether it holds codes such as `01.10`, which a number would spell otherwise."""
    offsets: list[int] | None = None
    """The offsets from UTC that its times had in training, in minutes, the latest last. `None`: all go to UTC."""
    clock: int | None = None
    """The offset that all its times are moved to. `None`: those with one of `offsets` stay as written."""
    first_year: int | None = None
    """The first of the hundred years that two digits can name. `None`: 1969, whatever the other rows say."""


@dataclass(frozen=True)
class Request:
    """What the caller asked for."""

    settings: ReadSettings
    inferred_schema: Mapping[str, Any] | None = None
    as_spelt: bool = False
    spill: Spill | None = None
    """Where to keep the cells of a source that is too large to hold."""

    @cached_property
    def rules(self) -> dict[str, ColumnFormat]:
        """What training settled for each column; empty in training."""
        return {name: ColumnFormat(**rule) for name, rule in (self.inferred_schema or {}).get("columns", {}).items()}

    @cached_property
    def known(self) -> frozenset[str]:
        """Every folded spelling of training's columns."""
        return frozenset(fold(spelling) for name, rule in self.rules.items() for spelling in (name, *rule.aliases))

    @cached_property
    def changed(self) -> frozenset[str]:
        """The settings that differ from training's. They were given for the new files, and so outrank every guess."""
        now, then = self.settings.stated(), (self.inferred_schema or {}).get("settings", {})
        return frozenset(key for key, value in now.items() if then.get(key) != value)

    def tolerates(self, name: str) -> bool:
        """Whether a new file's column is a label or is only carried along, so that any value will do."""
        lenient = (self.inferred_schema or {}).get("lenient", ())
        return self.predicting and (name not in self.rules or fold(name) in map(fold, lenient))

    def insists(self, *keys: str) -> bool:
        return not self.changed.isdisjoint(keys)

    def without(self, *keys: str) -> "Request":
        """Return this request without those of `keys` that only described training's files."""
        defaults = {key: ReadSettings.model_fields[key].default for key in keys if key not in self.changed}
        return replace(self, settings=self.settings.model_copy(update=defaults))

    @property
    def predicting(self) -> bool:
        return self.inferred_schema is not None

    def may_mean(self, name: str, listed: Iterable[str]) -> bool:
        """Whether a file's column may turn out, once the files are stacked, to be one of those listed."""
        keys = _keys(listed)
        for alias, spellings in self.settings.aliases.items():
            if keys & (group := _keys([alias, *spellings])):
                keys |= group
        return bool(keys & _keys([name]))

    def wanted(self, names: list[str]) -> list[int]:
        """Return the positions of the columns worth holding in memory."""
        chosen = self.settings.columns or []
        kept = [position for position, name in enumerate(names) if self.may_mean(name, chosen)]
        # A name that fits nothing is reported later, with the nearest of all the names.
        made = (*self.settings.above, self.settings.file_column)
        found = all(other in made or any(self.may_mean(names[at], [other]) for at in kept) for other in chosen)
        return kept if kept and found and not self.settings.names else list(range(len(names)))


def _keys(names: Iterable[str]) -> set[str]:
    return {key(name) for name in names for key in (letters, stem)}
