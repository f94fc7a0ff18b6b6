"""What a preparation step is. Each one subclasses `Action` in a module of `steps`, where it is discovered."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, RootModel

from igarape.core.durations import Span, Unit
from igarape.core.settings import Column, Columns, Settings, as_list
from igarape.core.spellings import fold
from igarape.core.text import Text

if TYPE_CHECKING:
    from igarape.data.prepare.context import StepContext
    from igarape.data.sources.settings import Source

T = TypeVar("T")
MOST_NEW_COLUMNS = 5000
"""What one `pivot`, `lag` or `rolling` step may make."""
_TOKEN = re.compile(
    r"""'(?:[^']|'')*'|"((?:[^"]|"")*)"|(?:::|\bas\s)\s*\w+|[^\W\d][\w.]*\s*\(|([^\W\d][\w.]*)""", re.IGNORECASE
)
_KEYWORD = re.compile(
    r"case|when|then|else|end|and|or|not|in|is|null|i?like|between|true|false|interval", re.IGNORECASE
)


def names_in(expression: str) -> list[str]:
    """Return whatever could be a column's name, which leaves out texts, functions, types and SQL's common words.

    A study is examined before DuckDB, which would know, is loaded.
    """
    found = _TOKEN.findall(expression)
    return [
        quoted.replace('""', '"') or bare for quoted, bare in found if quoted or (bare and not _KEYWORD.fullmatch(bare))
    ]


SomeColumns = Annotated[Columns, Field(min_length=1)]
Spans = Annotated[list[Span], Field(min_length=1), BeforeValidator(as_list, json_schema_input_type=list[str] | str)]


@dataclass(frozen=True)
class Forecast:
    """The target is a value `ahead` units after its row's time. Columns are named as in the prepared table."""

    now: str | None
    """Holds the same quantity at the row's own time. None when no column does."""
    ahead: int
    unit: Unit
    moment: str | None = None
    """Holds the moment that is being forecast."""
    hidden: tuple[str, ...] = ()
    """Never automatic features: the moment, and every column that is read or made from later rows."""
    horizon: str | None = None
    """After a melt of several such columns, the one that holds their names. `ahead` is then the furthest."""
    melted: tuple[tuple[str, int, Unit], ...] = ()
    """Those names, each with its own count and unit."""


@dataclass(frozen=True)
class Roles:
    """The columns that the study names, which steps fall back on."""

    time: str | None
    groups: list[str]
    target: str | None


class Action(BaseModel):
    """A step's settings and its work. Its module is loaded with every study, so it imports pandas only in `apply`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    key: ClassVar[str]
    """The step's name in a study."""
    shorthand: ClassVar[tuple[str, Any] | None] = None
    """The setting that a plain value stands for, and that value's type."""
    reads_other_rows: ClassVar[bool] = False
    """Whether its result depends on the rows that earlier steps dropped."""
    row_wise: ClassVar[bool] = False
    """Whether it can take a large table a block at a time. Its findings must then count in `n`, or use `tally`."""
    reshapes: ClassVar[bool] = False
    """Whether it may build a new table, so that `makes` does not tell all that it reads."""

    def apply(self, work: "StepContext") -> None:
        raise NotImplementedError

    def makes(self) -> dict[str, list[str]]:
        """Return the columns that it adds or replaces, each with those that it is made from."""
        return {}

    def generated_names(self) -> dict[str, Text]:
        """Return what to show for the new columns that the user did not name.

        The column that one is made from is called `amount` where it has that column's unit, and else `column`.
        """
        return {}

    def name_after(self, column: str) -> str | None:
        """Return what a column is called after this step; None when it is gone."""
        return column

    def forecasts(self) -> dict[str, Forecast]:
        """Return the columns that it reads from later rows."""
        return {}

    def stacks(self, columns: Iterable[str]) -> tuple[list[str], str, str] | None:
        """If it stacks columns into one: which of these, and the new columns of their names and of their values."""
        return None

    def side_source(self) -> "Source | None":
        """Return the source that must be ingested for it."""
        return None

    def side_steps(self) -> Sequence[Any]:
        """Return the steps that its source goes through first."""
        return ()

    def code_files(self) -> list[str]:
        """Return the user's Python files that it runs, relative to the study."""
        return []

    def with_roles(self, roles: Roles) -> Self:
        """Return it with the settings that were left out taken from the study."""
        return self


class Plain(Action, RootModel[T], Generic[T]):
    """A step whose settings are one value, such as a list of columns."""


class AlongTime(Action, Settings):
    """A step that works along each series of the table."""

    time: Column | None = None
    """The column of dates or years. Left out: the study's `time`."""
    group: Columns | None = None
    """The columns that tell one series from another; `[]` for a single series. Left out: the study's `group`."""
    business_days: bool = True
    """Whether rows that skip the same weekdays every week are business days. With `false`, those days are gaps."""

    def with_roles(self, roles: Roles) -> Self:
        group = (roles.groups or None) if self.group is None else self.group
        return self.model_copy(update={"time": self.time or roles.time, "group": group})


def generated_names(actions: Iterable[Action]) -> dict[str, Text]:
    """Return what to show for the columns that these steps named, and that the user did not rename or replace.

    A dropped column stays listed, since those that were made from it are described through it.
    """
    names: dict[str, Text] = {}
    for action in actions:
        anew = {fold(name) for name, sources in action.makes().items() if fold(name) not in map(fold, sources)}
        names = {
            name: _following(action, said)
            for name, said in names.items()
            if fold(name) not in anew and action.name_after(name) in (name, None)
        } | action.generated_names()
    return names


def _following(action: Action, said: Text) -> Text:
    """Call the column that a description mentions by its name after this step."""
    mentioned = {key: said.values[key] for key in ("amount", "column") if key in said.values}
    return Text(
        said.template, {**said.values, **{key: action.name_after(name) or name for key, name in mentioned.items()}}
    )
