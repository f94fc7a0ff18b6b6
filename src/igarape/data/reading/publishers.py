"""Publishers' own conventions, and how their files are recognised."""

import re
from dataclasses import dataclass

from igarape.core.text import Text, text


@dataclass(frozen=True)
class Publisher:
    """Patterns ignore letter case, and by default match nothing."""

    name: str = ""
    signature: str = "(?!)"
    """The start of a cell in the lines above or below its tables."""
    zeros: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    """Its signs for zero, and for a missing value."""
    codes: str = "(?!)"
    """Part of the name of a column that holds codes."""
    said: Text | None = None


UNKNOWN = Publisher()
SIDRA = Publisher(
    "sidra",
    r"(fonte|source)\W+IBGE|zero absoluto",
    ("-",),
    ("X", "..", "..."),
    r"\bCód(\.|igo)",
    text("IBGE's signs: '-' is zero, and 'X', '..' and '...' are missing values."),
)
PUBLISHERS = (SIDRA,)


def publisher_of(cells: list[str]) -> Publisher:
    """Return the publisher that has signed one of these cells."""
    return next((each for each in PUBLISHERS for cell in cells if re.match(each.signature, cell, re.I)), UNKNOWN)
