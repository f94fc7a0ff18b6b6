"""What an analyst must know to trust a result."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from igarape.core.text import Text, text

Level = Literal["alert", "warning", "note"]
"""An alert puts the score itself in doubt and stands beside it. A warning needs a look. A note only informs."""


@dataclass(frozen=True)
class Finding:
    """One value that the terminal, the JSON result, MLflow and the report all show."""

    code: str
    text: Text
    level: Level = "warning"

    def __str__(self) -> str:
        return str(self.text)


def alert(code: str, template: str, /, **values: object) -> Finding:
    return Finding(code, text(template, **values), "alert")


def warning(code: str, template: str, /, **values: object) -> Finding:
    return Finding(code, text(template, **values), "warning")


def note(code: str, template: str, /, **values: object) -> Finding:
    return Finding(code, text(template, **values), "note")


def added_up(findings: Iterable[Finding]) -> list[Finding]:
    """Join findings about blocks of rows that differ only in their counts, `n`, or in what they list.

    >>> print(*added_up(Finding("gaps", Text("{n} gaps in {x}", {"n": 2, "x": list(x)})) for x in ("a", "ab")))
    4 gaps in a, b
    """
    joined: dict[str, Finding] = {}
    for finding in findings:
        own = vars(finding.text)
        earlier = joined.get(key := _subject(own))
        joined[key] = replace(finding, text=Text(**_sum(vars(earlier.text), own))) if earlier else finding
    return list(joined.values())


def _subject(value: Any) -> str:
    """Return what stays the same from block to block. A list that leaves out a `rest` cannot be added to another."""
    if not (isinstance(value, dict) and "template" in value) or "rest" in value["values"]:
        return repr(value)
    fixed = (each for name, each in value["values"].items() if name != "n" and not isinstance(each, list))
    return repr([value["template"], *map(_subject, fixed)])


def _sum(one: Any, other: Any) -> Any:
    """Add two values of one subject. Counted items of a list come commonest first."""
    if isinstance(one, list):
        items: dict[str, Any] = {}
        for item in (*one, *other):
            key = _subject(item)
            items[key] = _sum(items[key], item) if key in items else item
        return sorted(items.values(), key=lambda item: -item.get("values", {}).get("n", 0) if type(item) is dict else 0)
    if not (isinstance(one, dict) and "template" in one):
        return one
    theirs = other["values"]
    values = {
        name: own + theirs[name] if name == "n" else _sum(own, theirs[name]) for name, own in one["values"].items()
    }
    return one | {"values": values}


@dataclass(frozen=True)
class RowCount:
    """One stop on the path of the rows from the file to the test set: what happened, and how many rows it left."""

    step: Text
    rows: int
