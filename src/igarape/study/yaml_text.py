"""YAML text to plain values, within limits, and back from a key to its line."""

import os
import re
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML, YAMLError, events
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from igarape.core.errors import StudyError
from igarape.core.text import Text, text

MOST_NESTING = 32
NESTING_VARIABLE = "IGARAPE_YAML_NESTING"
MOST_VALUES = 200_000
_HINTS = {
    "\\t": text("Indent with spaces, not tabs."),
    "'`'": text("Remove the lines of backticks that came with the copied text."),
    "escape": text("Write a Windows path with / or between single quotes."),
    "mapping values": text("Check the indentation, and put quotes around a value that holds ': '."),
    "duplicate key": text("A key is written twice. Keep one of the two."),
    "flow": text("Close each [ and {{, and put commas between their items."),
    "quoted scalar": text("Close each quote."),
}


class _Constructor(SafeConstructor):
    def construct_code_or_int(self, node: ScalarNode) -> int | str:
        """`01310` is a code, and `2010_1` a name: neither is the number that YAML would make of it."""
        return int(node.value) if re.fullmatch(r"[-+]?(0|[1-9]\d{0,30})", node.value) else str(node.value)

    def construct_code_or_float(self, node: ScalarNode) -> float | str:
        """`01.10` is a code too."""
        return str(node.value) if re.fullmatch(r"0\d+\.\d+", node.value) else self.construct_yaml_float(node)


_Constructor.add_constructor("tag:yaml.org,2002:int", _Constructor.construct_code_or_int)
_Constructor.add_constructor("tag:yaml.org,2002:float", _Constructor.construct_code_or_float)
_Constructor.add_constructor("tag:yaml.org,2002:value", _Constructor.construct_yaml_str)


def _reader() -> YAML:
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _Constructor
    return reader


def at_line(file: str, line: int) -> Text:
    return text("{file}, line {line:d}", file=file, line=line)


def parse_yaml(content: str, where: str) -> Any:
    try:
        _check_limits(content, where)
        return _reader().load(content)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = " ".join(str(getattr(error, "problem", None) or error).split())
        said = f"{getattr(error, 'context', '')} {problem}"
        hint = next(
            (hint for sign, hint in _HINTS.items() if sign in said), text("Check the indentation and quotes there.")
        )
        place = at_line(where, mark.line + 1) if mark else where
        raise StudyError(
            text("{place}: this is not valid YAML: {problem}. {hint}", place=place, problem=problem, hint=hint)
        ) from error
    except ValueError as error:
        raise StudyError(
            text("{where}: a date or number is impossible: {error}. Correct it, or quote it.", where=where, error=error)
        ) from error


def _check_limits(content: str, where: str) -> None:
    """Count values as if aliases were written out, since a few of them can stand for billions."""
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    values, asked = 0, os.environ.get(NESTING_VARIABLE, "")
    deepest = int(asked) if asked.isdecimal() else MOST_NESTING
    for event in _reader().parse(content):
        if isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MOST_VALUES  # an alias inside its own anchor never ends
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        values += sizes.get(event.anchor, 1) if isinstance(event, events.AliasEvent) else 1
        if len(opened) > deepest:
            raise StudyError(
                text(
                    "{place}: blocks are nested over {deepest} deep. Flatten them, or set {variable}.",
                    place=at_line(where, event.start_mark.line + 1),
                    deepest=deepest,
                    variable=NESTING_VARIABLE,
                )
            )
        if values > MOST_VALUES:
            raise StudyError(
                text(
                    "{place}: there are over {most:,} values, the limit. Keep data in its own file.",
                    place=at_line(where, event.start_mark.line + 1),
                    most=MOST_VALUES,
                )
            )


def line_of(content: str, location: Sequence[str | int]) -> int | None:
    """Return the line of the deepest part of `location` that the text holds."""
    node, line = _reader().compose(content), None
    for part in location:
        if isinstance(node, MappingNode):
            for key, value in node.value:
                if key.value == str(part):
                    node, line = value, key.start_mark.line + 1
                    break
        elif isinstance(node, SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line + 1
    return line
