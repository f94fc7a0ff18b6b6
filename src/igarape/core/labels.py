"""A study's own words for people to read: its description, and the names of its columns and their values."""

from collections.abc import Mapping
from typing import Annotated, get_args

from pydantic import BeforeValidator, Field

from igarape.core.language import Language
from igarape.core.settings import Column, Settings
from igarape.core.spellings import fold
from igarape.core.text import Glossary, Label, Text

Wording = str | Annotated[dict[Language, str], Field(min_length=1)]
"""A text, or one for each language."""


def worded(wording: Wording, language: Language) -> str:
    """Return the text in this language, or else in the one that it has."""
    return wording if isinstance(wording, str) else wording.get(language) or next(iter(wording.values()))


def _as_written(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


class ColumnLabel(Settings):
    """What a column is called in reports."""

    name: Wording | None = None
    """Its name, followed by any unit in brackets: `Mean load (MW)`."""
    values: dict[Annotated[Column, BeforeValidator(_as_written)], Wording] = {}
    """Names for its values, such as the classes 0 and 1."""


def _name_alone(written: object) -> object:
    return written if isinstance(written, dict) and not written.keys() & set(get_args(Language)) else {"name": written}


AnyLabel = Annotated[ColumnLabel, BeforeValidator(_name_alone, json_schema_input_type=Wording | ColumnLabel)]


def glossary_of(labels: Mapping[str, ColumnLabel], generated: Mapping[str, Text], language: Language) -> Glossary:
    """`generated` holds our own words for the columns that steps named. The user's label comes before them."""
    named = {column: worded(label.name, language) for column, label in labels.items() if label.name}
    columns: dict[str, Label] = {**generated, **named}
    return Glossary(
        {fold(column): name for column, name in columns.items()},
        {
            (fold(column), fold(value)): worded(name, language)
            for column, label in labels.items()
            for value, name in label.values.items()
        },
    )
