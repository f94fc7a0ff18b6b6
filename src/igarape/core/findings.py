"""What an analyst must know to trust a result."""

from dataclasses import dataclass
from typing import Literal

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


@dataclass(frozen=True)
class RowCount:
    """One stop on the path of the rows from the file to the test set: what happened, and how many rows it left."""

    step: Text
    rows: int
