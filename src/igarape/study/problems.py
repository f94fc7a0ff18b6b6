"""Pydantic's errors in the analyst's words: where, what was found and what to do."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from igarape.core.errors import StudyError, nearest
from igarape.core.text import Label, Text, joined, text

M = TypeVar("M", bound=BaseModel)
Location = Sequence[str | int]
MOST_PROBLEMS = 5
_BLOCK, _LIST, _WHOLE = text("a block of keys"), text("a list, such as [a, b]"), text("a whole number")
_EXPECTED = {
    "model_type": _BLOCK,
    "model_attributes_type": _BLOCK,
    "dict_type": _BLOCK,
    "list_type": _LIST,
    "tuple_type": _LIST,
    "set_type": _LIST,
    "string_type": text("text (put it between quotes)"),
    "float_parsing": text("a number written with a point, such as 0.2"),
    "float_type": text("a number"),
    "finite_number": text("a number"),
    "int_parsing": _WHOLE,
    "int_from_float": _WHOLE,
    "int_type": _WHOLE,
    "bool_parsing": text("`true` or `false`"),
    "bool_type": text("`true` or `false`"),
}
_LIMITS = {
    "greater_than": text("should be greater than {gt}"),
    "greater_than_equal": text("should be greater than or equal to {ge}"),
    "less_than": text("should be less than {lt}"),
    "less_than_equal": text("should be less than or equal to {le}"),
    "too_short": text("should have at least {min_length:item|items}"),
    "too_long": text("should have at most {max_length:item|items}"),
    "string_too_short": text("should have at least {min_length:character|characters}"),
    "string_too_long": text("should have at most {max_length:character|characters}"),
    "string_pattern_mismatch": text("should match pattern '{pattern}'"),
    "literal_error": text("should be {expected}"),
}
"""Their values are those of pydantic's `ctx`."""


def validated(model: type[M], document: object, where: Label | Callable[[Location], Label]) -> M:
    """Validate, or raise one `StudyError` with a line for each wrong key. `where` names a key's file and line."""
    try:
        return model.model_validate(document)
    except ValidationError as error:
        problems: dict[tuple[str | int, ...], Text] = {}
        for detail in error.errors():
            location = _written_part(detail, document)
            place = where(location) if callable(where) else where
            key = ".".join(map(str, location[:-1] if detail["type"] == "unknown_key" else location))
            problems.setdefault(location, joined(place, key, _explain(detail), by=": "))
        raise StudyError(joined(*list(problems.values())[:MOST_PROBLEMS], by="\n")) from None


def _written_part(detail: ErrorDetails, block: Any) -> tuple[str | int, ...]:
    """Keep the parts of a location that the user wrote: unions and shorthands add others."""
    parts = [*detail["loc"], *([detail["ctx"]["key"]] if detail["type"] == "unknown_key" else [])]
    kept: list[str | int] = []
    for position, part in enumerate(parts):
        if part in (block if isinstance(block, dict) else range(len(block)) if isinstance(block, list) else ()):
            kept.append(part)
            block = block[part]
        elif position == len(parts) - 1 and detail["type"] in ("missing", "unknown_key"):
            kept.append(part)
    return tuple(kept)


def _explain(detail: ErrorDetails) -> Label | Exception:
    kind, found, context = detail["type"], detail["input"], detail.get("ctx", {})
    shown = text("nothing") if found is None else repr(found)[:80]
    if kind == "missing":
        return text("this key is needed. Add it.")
    if kind == "literal_error" and isinstance(found, str):
        hint = nearest(found, re.findall(_QUOTED, context["expected"]))
        return text("{found} is not a choice here. {hint}", found=shown, hint=hint)
    if kind in _EXPECTED:
        return text("expected {expected}, but found {found}.", expected=_EXPECTED[kind], found=shown)
    if kind in _LIMITS:
        typed = {name: value if name.endswith("length") else _as_typed(value) for name, value in context.items()}
        return text("{rule}, but found {found}.", rule=Text(_LIMITS[kind].template, typed), found=shown)
    if said := context.get("said") or (kind == "value_error" and context["error"]):
        return said
    return text("{found} will not do here: `{reason}`.", found=shown, reason=detail["msg"])


def _as_typed(value: object) -> str:
    return str(value).replace(" or ", ", ").removesuffix(".0")


_QUOTED = re.compile(r"'([^']*)'")
