"""Sentences kept as a template and its values, so that they can be stored and then said in any language."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any, NamedTuple

from igarape.core.language import Language, user_language
from igarape.core.spellings import fold

LIST_LENGTH = 8
_UNIT = re.compile(r"[(\[]([^()\[\]]+)[)\]]\s*$")
_TYPED = re.compile(r"`[^`]*`|(?<!\w)'[^']*'")
"""The parts of a template that quote what the user types or finds in a file."""


@dataclass(frozen=True)
class Text:
    """An English template, which is also the key of its translations, and plain JSON values. Build it with `text`.

    `str` says it in the user's language. What must not depend on that, such as JSON or a stage's output, uses `say`.
    """

    template: str
    values: Mapping[str, Any] = field(default_factory=dict)

    def say(self, language: Language = "en", glossary: "Glossary | None" = None) -> str:
        return _Speaker(language, glossary).sentence(self)

    def __str__(self) -> str:
        return self.say(user_language())


Label = Text | str
"""Our own words are `Text`, and get translated. A `str` is the user's: it stays, unless it is a labelled column."""


@dataclass(frozen=True)
class Glossary:
    """What a study's columns and their values are called where people read them. The keys are folded.

    A label's unit is what ends it in brackets. A label of ours has the unit of the column that it calls `amount`.
    """

    columns: Mapping[str, Label] = field(default_factory=dict)
    cells: Mapping[tuple[str, str], str] = field(default_factory=dict)

    def without(self, column: str) -> "Glossary":
        return Glossary({name: label for name, label in self.columns.items() if name != fold(column)}, self.cells)

    def unit(self, column: str) -> str | None:
        """
        >>> Glossary({"load": "Carga média (MW)"}).unit("Load")
        'MW'
        """
        label = self.columns.get(fold(column), "")
        if isinstance(label, Text):
            return self.without(column).unit(label.values["amount"]) if "amount" in label.values else None
        return found[1] if (found := _UNIT.search(label)) else None


def text(template: str, /, **values: object) -> Text:
    """Return a sentence. The template must be a string literal, so that the translation test finds it.

    Besides Python's format specifications, `{n:row|rows}` gives a count with its noun. Lists are joined with commas
    and cut short, and dates follow the language. A value that names a column is shown under the column's label, except
    between quotes or backticks.

    >>> text("{n:row|rows} lack {columns}", n=1200, columns=["a", "b"]).say()
    '1,200 rows lack a, b'
    """
    return Text(template, {name: _plain(value) for name, value in values.items()})


def joined(*parts: object, by: str = " ") -> Text:
    """Return sentences, lines or names one after another, however many. Empty ones are left out."""
    kept = {f"p{position}": _plain(part) for position, part in enumerate(parts) if part is not None and part != ""}
    return Text(by.join(f"{{{name}}}" for name in kept), kept)


def quantity(value: float, of: str | None = None, within: tuple[float, float] | None = None) -> Text:
    """Return a number in the unit of the column `of`, with only the digits that the interval `within` supports.

    With no interval it keeps three significant digits, and all of its whole part.

    >>> quantity(0.35284, within=(0.301, 0.398)).say(), quantity(390.2, "load").say("en", Glossary({"load": "L (MW)"}))
    ('0.35', '390\\xa0MW')
    >>> quantity(1.2345e25, within=(1e25, 2e25)).say()
    '1.23e+25'
    """
    decimals = None
    if within and 0 < (width := within[1] - within[0]) < math.inf:
        decimals = -math.floor(
            math.log10(width / 6)
        )  # The half-width keeps one digit, or two if it starts with 1 or 2.
        if value and math.isfinite(value):
            decimals = min(max(decimals, 1 - math.floor(math.log10(abs(value))) if decimals < 0 else 0), 12)
    return Text("{it}", {"it": {"number": float(value), "of": of, "decimals": decimals}})


def is_numeric(value: object) -> bool:
    """Return whether it is a number, plain or from `quantity`."""
    if isinstance(value, Text):
        return isinstance(marked := value.values.get("it"), dict) and "number" in marked
    return isinstance(value, int | float)


def cell(column: str, value: str) -> Text:
    """Return one of a column's values, such as a class, under the name that the study's `labels` may give it."""
    return Text("{it}", {"it": {"cell": str(value), "of": column}})


def say(label: Label, language: Language = "en", glossary: Glossary | None = None) -> str:
    return _Speaker(language, glossary).format_field(_plain(label), "")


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
    if isinstance(value, Exception) and len(value.args) == 1 and isinstance(value.args[0], Text):
        return _plain(value.args[0])
    if isinstance(value, Text):
        return {"template": value.template, "values": dict(value.values)}
    if isinstance(value, date):
        return {"date": value.isoformat()} if value == value else None
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, list | tuple | set | range):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)


class _Typed(NamedTuple):
    value: Any


class _Speaker(Formatter):
    def __init__(self, language: Language, glossary: Glossary | None = None) -> None:
        self.language, self.glossary = language, glossary or Glossary()

    def sentence(self, said: Text) -> str:
        template, values = translations(self.language).get(said.template, said.template), dict(said.values)
        for name in re.findall(r"\{(\w+)[:}]", "".join(_TYPED.findall(template))) if self.glossary.columns else ():
            values[name] = _Typed(said.values.get(name))
        return self.vformat(template, (), values)

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, _Typed):
            return _Speaker(self.language).format_field(value.value, format_spec)
        if format_spec == "hide":  # for a library's own English, in a translation that does without it
            return ""
        if "|" in format_spec:
            one, many = format_spec.split("|")
            return f"{self._number(value, '')} {one if _locale(self.language).plural_form(value) == 'one' else many}"
        if isinstance(value, list):
            shown = ", ".join(self.format_field(item, format_spec) for item in value[:LIST_LENGTH])
            if len(value) <= LIST_LENGTH:
                return shown
            return text("{shown} and {rest} more", shown=shown, rest=len(value) - LIST_LENGTH).say(self.language)
        if isinstance(value, dict):
            return self._marked(value)
        if isinstance(value, int | float) and not isinstance(value, bool):
            return self._number(value, format_spec)
        return "" if value is None else self._name(str(value))

    def _marked(self, value: dict[str, Any]) -> str:
        if "date" in value:
            return self._date(value["date"])
        if "cell" in value:
            return self.glossary.cells.get((fold(value["of"]), fold(value["cell"])), value["cell"])
        return self._quantity(**value) if "number" in value else self.sentence(Text(**value))

    def _name(self, name: str) -> str:
        label = self.glossary.columns.get(fold(name), name) if self.glossary.columns else name
        return label.say(self.language, self.glossary.without(name)) if isinstance(label, Text) else label

    def _quantity(self, number: float, of: str | None, decimals: int | None) -> str:
        number = float(number)  # JSON holds NaN as text
        if decimals is None or abs(number) >= 1e15:  # A float has no more digits.
            written = self._number(number, ",.0f" if 100 <= round(abs(number), 1) < 1e15 else ",.3g")
        else:
            written = self._number(round(number, decimals) + 0.0, f",.{max(decimals, 0)}f")
        if not (unit := of and self.glossary.unit(of)):
            return written
        if unit.endswith(("$", "€", "£")):
            return f"{unit}\N{NO-BREAK SPACE}{written}"
        return written + unit if unit == "%" else f"{written}\N{NO-BREAK SPACE}{unit}"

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
