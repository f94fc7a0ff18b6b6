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
    tabulates: bool = False
    """Whether its tables close with their total, indent rows under subtotals, and omit columns that have no cases."""


UNKNOWN = Publisher()
SIDRA = Publisher(
    "sidra",
    r"(fonte|source)\W+IBGE|zero absoluto",
    ("-",),
    ("X", "..", "..."),
    r"\bCód(\.|igo)",
    text("IBGE's signs: '-' is zero, and 'X', '..' and '...' are missing values."),
)
TABNET = Publisher(
    "tabnet",
    r"(fonte|source)\W.*\b(tabnet|sinan net)\b",
    ("-",),
    ("...",),
    said=text("TabNet's signs: '-' is zero, and '...' is a missing value."),
    tabulates=True,
)
PSL = Publisher("psl")
"""The monthly indices of NOAA's Physical Sciences Laboratory. Each file states its own mark for a gap."""
PUBLISHERS = (SIDRA, TABNET)
INDENT = re.compile(r"(\.\.|…)[.… ]*(?=[^.… ])")
"""The dots before the label of a row that belongs to the one above."""


def publisher_of(cells: list[str]) -> Publisher:
    """Return the publisher that has signed one of these cells."""
    return next((each for each in PUBLISHERS for cell in cells if re.match(each.signature, cell, re.I)), UNKNOWN)


def is_tabnet(titles: list[str], names: list[str], labels: list[str]) -> bool:
    """Whether a table with these title lines, column names and first cells of rows came from TabNet.

    Its titles say what was tabulated by what, and then the period. Without them, its indented rows still tell.
    """
    by_rows = re.compile(rf".+ (por|segundo) +{re.escape(names[0])}( +e .+| +segundo .+)?", re.I)
    if any(map(by_rows.fullmatch, titles)) and any(re.match(r"Per.{1,2}odo *:", title) for title in titles):
        return True
    return "/" in names[0] and names[-1] == "Total" and any(map(INDENT.match, labels))


def is_psl(titles: list[str], first: list[str]) -> bool:
    """Whether the only title is a span of years, and the `first` row holds the first of them and its twelve months."""
    span = re.fullmatch(r"(\d{4}) \d{4}", titles[0]) if len(titles) == 1 else None
    return span is not None and len(first) == 13 and first[0] == span[1]
