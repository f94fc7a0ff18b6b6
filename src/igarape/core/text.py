"""Sentences kept as a template and its values, so that they can be stored and then said in any language."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any, Literal

Language = Literal["en", "pt-BR"]
LIST_LENGTH = 8


@dataclass(frozen=True)
class Text:
    """An English template, which is also the key of its translations, and plain JSON values. Build it with `text`."""

    template: str
    values: Mapping[str, Any] = field(default_factory=dict)

    def say(self, language: Language = "en") -> str:
        return _Speaker(language).vformat(translations(language).get(self.template, self.template), (), self.values)

    def __str__(self) -> str:
        return self.say()


Label = Text | str
"""Our own words are `Text`, and get translated. A `str` is the user's, and is shown as it is."""


def text(template: str, /, **values: object) -> Text:
    """Return a sentence. The template must be a string literal, so that the translation test finds it.

    Besides Python's format specifications, `{n:row|rows}` gives a count with its noun. Lists are joined with commas
    and cut short, and dates follow the language.

    >>> str(text("{n:row|rows} lack {columns}", n=1200, columns=["a", "b"]))
    '1,200 rows lack a, b'
    """
    return Text(template, {name: _plain(value) for name, value in values.items()})


def say(label: Label, language: Language = "en") -> str:
    return label.say(language) if isinstance(label, Text) else label


def show(value: object, language: Language = "en", spec: str = "") -> str:
    """Write one number, date, list or label as the language does."""
    return _Speaker(language).format_field(_plain(value), spec)


@cache
def translations(language: Language) -> dict[str, str]:
    if language == "en":
        return {}
    from babel.messages.pofile import read_po

    with (files("igarape") / "locales" / f"{language.replace('-', '_')}.po").open("rb") as catalogue:
        return {str(message.id): str(message.string) for message in read_po(catalogue) if message.id}


@cache
def _locale(language: Language) -> Any:
    from babel import Locale

    return Locale.parse(language, sep="-")


def _plain(value: Any) -> Any:
    if isinstance(value, Text):
        return {"template": value.template, "values": dict(value.values)}
    if isinstance(value, date):
        return {"date": value.isoformat()} if value == value else None
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, list | tuple | set | range):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)


class _Speaker(Formatter):
    def __init__(self, language: Language) -> None:
        self.language = language

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            one, many = format_spec.split("|")
            return f"{self._number(value, '')} {one if _locale(self.language).plural_form(value) == 'one' else many}"
        if isinstance(value, list):
            shown = ", ".join(self.format_field(item, format_spec) for item in value[:LIST_LENGTH])
            if len(value) <= LIST_LENGTH:
                return shown
            return text("{shown} and {rest} more", shown=shown, rest=len(value) - LIST_LENGTH).say(self.language)
        if isinstance(value, dict):
            return self._date(value["date"]) if "date" in value else Text(**value).say(self.language)
        if isinstance(value, int | float) and not isinstance(value, bool):
            return self._number(value, format_spec)
        return "" if value is None else str(value)

    def _number(self, value: float, spec: str) -> str:
        if value != value:
            return "—"
        if not spec and isinstance(value, int):
            spec = ","
        written = format(value, spec or (",.0f" if 1e4 <= abs(value) < 1e15 else ",.4g"))
        return written if self.language == "en" else written.translate(str.maketrans(",.", ".,"))

    def _date(self, iso: str) -> str:
        moment = datetime.fromisoformat(iso)
        day = moment.strftime("%Y-%m-%d" if self.language == "en" else "%d/%m/%Y")
        return day if moment.time() == time() else f"{day} {moment:%H:%M}"
