"""Pydantic's errors in the analyst's words: where, what was found and what to do."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from igarape.core.errors import StudyError, nearest

M = TypeVar("M", bound=BaseModel)
Location = Sequence[str | int]
MOST_PROBLEMS = 5
_EXPECTED = {
    "model_type": "a block of keys",
    "model_attributes_type": "a block of keys",
    "dict_type": "a block of keys",
    "list_type": "a list, such as [a, b]",
    "tuple_type": "a list, such as [a, b]",
    "string_type": "text (put it between quotes)",
    "float_parsing": "a number written with a point, such as 0.2",
}


def validated(model: type[M], document: object, where: str | Callable[[Location], str]) -> M:
    """Validate, or raise one `StudyError` with a line for each wrong key. `where` names a key's file and line."""
    try:
        return model.model_validate(document)
    except ValidationError as error:
        problems: dict[tuple[str | int, ...], str] = {}
        for detail in error.errors():
            location = _written_part(detail, document)
            place = where if isinstance(where, str) else where(location)
            key = ".".join(map(str, location[:-1] if detail["type"] == "unknown_key" else location))
            problems.setdefault(location, f"{place}: {f'{key}: ' if key else ''}{_explain(detail)}")
        raise StudyError("\n".join(list(problems.values())[:MOST_PROBLEMS])) from None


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


def _explain(detail: ErrorDetails) -> str:
    kind, found = detail["type"], detail["input"]
    shown = "nothing" if found is None else repr(found)[:80]
    if kind == "missing":
        return "this key is needed. Add it."
    if kind == "literal_error" and isinstance(found, str):
        return f"{shown} is not a choice here. {nearest(found, re.findall(_QUOTED, detail['ctx']['expected']))}"
    if kind in _EXPECTED:
        return f"expected {_EXPECTED[kind]}, but found {shown}."
    if detail["msg"].startswith(("Input should", "String should", "List should")):
        return f"{detail['msg'].split(' ', 1)[1]}, but found {shown}."
    return detail["msg"].removeprefix("Value error, ")


_QUOTED = re.compile(r"'([^']*)'")
