"""The keys of `source` that say how a file is read."""

import codecs
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, PositiveInt, model_validator

from igarape.core.errors import nearest
from igarape.core.names import find_column
from igarape.core.settings import Column, Columns, Settings, as_list
from igarape.core.text import text

SPACES = "spaces"
"""The separator of text in which any run of spaces parts two fields."""
ALIGNED = "aligned"
"""The separator of text in which two or more spaces do, so that a field may hold single ones."""

_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "point": ".", "dot": ".", "space": " ", "none": ""}
_TYPES = ("text", "number", "integer", "date", "boolean")
_TYPE_SYNONYMS = {
    "str": "text",
    "string": "text",
    "code": "text",
    "category": "text",
    "float": "number",
    "int": "integer",
    "datetime": "date",
    "bool": "boolean",
}


def _named(written: object) -> object:
    return _NAMED.get(written.casefold(), written) if isinstance(written, str) else written


def _separator(written: str) -> str:
    mark = SPACES if written in (" ", "space", "whitespace") else str(_named(written))
    if mark in (SPACES, ALIGNED) or (len(mark) == 1 and mark not in '"\r\n'):
        return mark
    raise ValueError(
        text(
            "expected one character, such as ';', or tab, spaces or aligned, but found {written}.",
            written=repr(written),
        )
    )


def _encoding(written: str) -> str:
    try:
        "".encode(written)
    except LookupError:
        raise ValueError(
            text("'{written}' is not an encoding. Try utf-8, cp1252, latin-1, cp850 or utf-16.", written=written)
        ) from None
    return codecs.lookup(written).name


def _column_type(written: str) -> str:
    if "%" in written:
        directives = re.findall("%(.?)", written)
        if len(set(directives)) < len(directives) or not set(directives) <= set("YymdbBjHIMSfpzaA"):
            raise ValueError(
                text("'{written}' is not a date format. Write one such as '%d/%m/%Y %H:%M'.", written=written)
            )
        return written
    name = _TYPE_SYNONYMS.get(written.casefold(), written.casefold())
    if name not in _TYPES:
        raise ValueError(
            text(
                "'{written}' is not a type or a date format such as '%Y%m%d'. {hint}",
                written=written,
                hint=nearest(name, _TYPES),
            )
        )
    return name


def _as_marks(written: Any) -> Any:
    if isinstance(written, dict):
        return {str(column): _as_marks(as_list(marks)) for column, marks in written.items()}
    marks: Any = as_list(written)
    if any(isinstance(mark, dict | list) for mark in marks):
        raise ValueError(text("expected marks such as [-9999, 'n/a']. Put signs such as '-' and ':' between quotes."))
    # YAML reads a bare null as nothing, and the word is what the user meant.
    return ["null" if mark is None else str(mark).strip() for mark in marks]


def _as_lines(written: Any) -> Any:
    if written is False or (type(written) is int and written == 0) or str(written).casefold() in ("none", "no"):
        return []
    if span := re.fullmatch(r"(\d{1,6}) *- *(\d{1,6})", str(written)):
        first, last = sorted(map(int, span.groups()))
        return list(range(first, last + 1))
    return as_list(written)


def _as_ends(written: Any) -> tuple[int, int]:
    spelt = "-".join(map(str, as_list(written)))
    if (ends := re.fullmatch(r"(\d{1,7})(?: *- *(\d{1,7}))?", spelt)) and 0 < int(ends[1]) <= int(ends[2] or ends[1]):
        return int(ends[1]), int(ends[2] or ends[1])
    raise ValueError(
        text(
            "expected a first and a last position, counted from 1, such as 109-121, but found {written}.",
            written=repr(written),
        )
    )


def _keyed_by_itself(written: Any) -> Any:
    keys: Any = as_list(written)
    return written if isinstance(written, dict) else {str(key).rstrip(": "): str(key) for key in keys}


def _sample(size: float) -> float:
    if size >= 1 and size != int(size):
        raise ValueError(
            text(
                "expected a number of rows, such as 100000, or a share, such as 0.1, but found {size}.", size=str(size)
            )
        )
    return size


_Ends = int | str | list[int]
_Scalars = str | float | list[str | float | None]
Lines = Annotated[list[PositiveInt], BeforeValidator(_as_lines, json_schema_input_type=int | str | bool | list[int])]
Marks = Annotated[list[str], BeforeValidator(_as_marks, json_schema_input_type=_Scalars)]
MarksByColumn = Annotated[
    list[str] | dict[str, list[str]], BeforeValidator(_as_marks, json_schema_input_type=_Scalars | dict[str, _Scalars])
]
TitleKeys = Annotated[
    dict[Column, int | str],
    BeforeValidator(_keyed_by_itself, json_schema_input_type=str | list[str] | dict[str, int | str]),
]


class Limits(Settings):
    """Input past a limit is refused at once. Sizes are written like `500 MB` or `2 GiB`."""

    download: ByteSize = ByteSize(2 * 2**30)
    """The size of one download."""
    unpacked: ByteSize = ByteSize(8 * 2**30)
    """The size that one archive or workbook unpacks to."""
    columns: PositiveInt = 5000
    """The columns of a table."""
    nesting: Annotated[int, Field(ge=2, le=200)] = 20
    """The levels of lists and objects inside one another in JSON."""
    memory: ByteSize | None = None
    """The memory that reading a table may take. Left out: what the computer has free."""


class Span(Settings):
    """Where a column stands in each line of fixed-width text."""

    at: Annotated[tuple[PositiveInt, PositiveInt], BeforeValidator(_as_ends, json_schema_input_type=_Ends)]
    """Its first and last character, counted from 1, as `109-121`; or its only one."""
    decimals: Annotated[int, Field(ge=0, le=18)] | None = None
    """Makes it a number whose last digits, so many, are decimals: with `2`, `0004208` is 42.08."""
    only: Columns | None = None
    """Read only the lines that have one of these values here, such as the code of one type of record."""


def _as_span(written: Any) -> Any:
    return written if isinstance(written, dict | Span) else {"at": written}


Spans = Annotated[
    dict[Column, Annotated[Span, BeforeValidator(_as_span, json_schema_input_type=Span | _Ends)]], Field(min_length=1)
]


class ReadSettings(Settings):
    """Each key overrides a guess."""

    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    """The text's encoding, such as `utf-8` or `latin-1`."""
    separator: Annotated[str, AfterValidator(_separator)] | None = None
    """What parts the fields: one character, `tab`, `spaces` (any run of them) or `aligned` (two or more)."""
    quote: Annotated[Literal['"', "'", ""], BeforeValidator(_named, json_schema_input_type=str)] = '"'
    """The mark around a field that holds the separator, or `none` where quotes are ordinary characters."""
    decimal: Annotated[Literal[".", ","], BeforeValidator(_named, json_schema_input_type=str)] | None = None
    """The decimal mark, which settles whether `1.234` is about one or about a thousand."""
    thousands: (
        Annotated[Literal[".", ",", " ", "'", ""], BeforeValidator(_named, json_schema_input_type=str)] | None
    ) = None
    """The mark between thousands, or `none`."""
    day_first: bool | None = None
    """Whether `01/02/2024` is the first of February."""
    utc: bool = False
    """Whether times with an offset, such as `19:00-03:00`, are moved to UTC instead of keeping their clock."""
    header: Lines | None = None
    """The line that names the columns, counted from 1; several, as `4-5`; or `none`."""
    names: Columns | None = None
    """Names for all the columns, in order, in place of the header's."""
    footer: Annotated[int, Field(ge=0, le=100_000)] | None = None
    """How many closing rows are not data, blank ones aside. `0` keeps a closing total."""
    ragged: Literal["stop", "pad", "drop"] = "stop"
    """What to do with a row that has the wrong number of fields. `pad` fills a short one with missing values."""
    layout: Spans | None = None
    """The columns of fixed-width text, each with its positions: `{day: 3-10, close: {at: 109-121, decimals: 2}}`."""
    sheet: Columns | None = None
    """A workbook's sheet or a web page's table, by name or by position from 1. A list stacks several."""
    member: Columns | None = None
    """A pattern for the files to read inside a zip, such as `*_A101_*`. Ignored for a file that is no archive."""
    records: str | None = None
    """Where a JSON document keeps its rows, such as `result.records`."""
    missing: MarksByColumn | None = None
    """Marks that mean a missing value: a list, or a list per column. Once given, `-9999` is no longer guessed."""
    zero: Marks | None = None
    """Marks that mean exactly zero. Left out: `-` in IBGE's tables, and none elsewhere."""
    trim: bool = True
    """Whether spaces around text are taken off. With `false`, `'a '` and `'a'` are different values."""
    types: dict[Column, Annotated[str, AfterValidator(_column_type)]] = {}
    """A column's type: `text`, `number`, `integer`, `boolean`, `date`, or a date format such as `%Y%m%d`."""
    above: TitleKeys = {}
    """Columns made from the lines above the header: a new name, and the line's label or its number."""
    file_column: Column | None = None
    """A name for a new column that holds the file each row came from."""
    aliases: dict[Column, Columns] = {}
    """A column's name, and the other spellings that it has in some of the files."""
    columns: Annotated[Columns, Field(min_length=1)] | None = None
    """Read only these columns."""
    sample: Annotated[int | float, Field(gt=0), AfterValidator(_sample)] | None = None
    """Read only this many rows, or this share of them, drawn at random and the same on every run."""
    limits: Limits = Limits()
    """The largest input that is accepted."""

    @model_validator(mode="after")
    def _marks_differ(self) -> Self:
        if self.decimal is not None and self.decimal == self.thousands:
            raise ValueError(
                text("'decimal' and 'thousands' are both '{decimal}'. Change one of them.", decimal=self.decimal)
            )
        return self

    @property
    def decimal_mark(self) -> str | None:
        """The decimal mark as given, or as the thousands mark implies it."""
        return self.decimal or {".": ",", ",": "."}.get(self.thousands or "")

    def missing_in(self, column: str) -> list[str]:
        """Return the marks that `missing` gives for a column."""
        if isinstance(self.missing, dict):
            return self.missing.get(find_column(column, self.missing) or "", [])
        return self.missing or []

    def stated(self) -> dict[str, Any]:
        """Return, as JSON, the keys that were set and can apply to another file."""
        keys = ReadSettings.model_fields.keys() - {"columns", "sample", "limits"}
        return self.model_dump(mode="json", include=keys, exclude_defaults=True)
