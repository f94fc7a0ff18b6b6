"""A quick look at single cells, enough to tell headers, data and notes apart."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from igarape.data.reading.raw_table import Row

PLAIN_GAPS = frozenset({"na", "n/a", "nan", "null", "none", "nat", "<na>", "#n/a", "#n/d", "\\n"})
"""Marks that can only mean a missing value where numbers or dates are expected. Like all marks, in lower case."""
SHEET_ERRORS = frozenset(
    {"#div/0!", "#value!", "#valor!", "#ref!", "#name?", "#nome?", "#num!", "#núm!", "#null!", "#nulo!"}
)
GAPS = (
    PLAIN_GAPS
    | SHEET_ERRORS
    | {"-", "--", "---", "–", "—", ".", "..", "...", "…", ":", "?", "*", "**", "***", "****"}
    | {"nd", "n/d", "n.d.", "n.a.", "s/d", "s/i", "n/i", "nulo", "missing", "0000-00-00", "00/00/0000"}
    | {"#nulo#", "#nulo", "#ne#", "#ne"}
    | {"inf", "-inf", "+inf", "infinity", "-infinity", "+infinity"}
)
TRUTHS = {"true": True, "false": False, "verdadeiro": True, "falso": False}
BLANKS = " \t\r\n\0\x1a\xa0\ufeff\u200b\u202f\u3000"

_NUMBER = (
    r"[(+\-−]?\s*(?:[A-Z]{0,2}\$|[€£¥])?\s*[-−]?[.,]?\d(?:[\d.,']|\s\d{3})*(?:[eE][+-]?\d+)?\s*(?:[%)€*#-]|\(\d+\))?"
)
_DATE = r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{4}[-/]\d\d|\d\d/\d{4}|\d{1,2}[-/ ][^\W\d]{3,9}[-/ ]\d{2,4})"
_CLOCK = r"\d{1,2}:\d\d[\d:.,+\- APMZUTC]*"
_YEAR = r"(?:1[89]|2[01])\d\d"
_MONTH = "jan|fe[bv]|mar|a[bp]r|ma[iy]|ju[nl]|aug|ago|se[pt]|o[cu]t|nov|de[cz]|ene|dic"
_PART_OF_YEAR = rf"{_YEAR}[-/ ]?(?i:[QTS][1-4]|{_MONTH})"
_VALUE = re.compile(rf"{_NUMBER}|{_DATE}(?:[ T]{_CLOCK})?|{_CLOCK}|{_PART_OF_YEAR}")
_PERIOD = re.compile(rf"{_YEAR}(?: ?\*| ?\(\d\))?|{_DATE}|{_PART_OF_YEAR}")
_RULE = re.compile(r"[-_=─]{4,}")
TITLE_ROWS = 12
"""The most lines that may stand between one block of rows and the header of the next."""


def spell(cell: Any) -> str:
    """Write a cell of a sheet or of JSON as text, the way a person would type it."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    if isinstance(cell, datetime):
        return cell.date().isoformat() if cell.time() == time() and not cell.tzinfo else cell.isoformat(" ")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def trimmed(cell: Any) -> str:
    return (cell if type(cell) is str else spell(cell)).strip(BLANKS)


def filled(row: Row) -> list[str]:
    return [written for cell in row.cells if (written := trimmed(cell))]


def column_of(rows: Sequence[Row], position: int) -> list[str]:
    """Return the trimmed cells at a position, of the rows that reach it."""
    return [trimmed(cell) for row in rows for cell in row.cells[position : position + 1]]


def is_value(written: str) -> bool:
    """Whether a trimmed cell looks like a number, a date, a time or a truth value."""
    return _VALUE.fullmatch(written) is not None or written.lower() in TRUTHS


def is_word(written: str) -> bool:
    return bool(written) and written.lower() not in GAPS and not is_value(written)


def is_period(written: str) -> bool:
    """Whether a trimmed cell looks like a year or a date, which may also head a column."""
    return _PERIOD.fullmatch(written) is not None


def is_comment(row: Row) -> bool:
    return bool(row.cells) and spell(row.cells[0]).lstrip().startswith(("#", "//"))


def is_rule(row: Row) -> bool:
    """Whether a row only draws a line."""
    return all(map(_RULE.fullmatch, filled(row) or [""]))


def is_apart(above: Row, row: Row, spacing: int = 0) -> bool:
    """Whether more blank lines than the usual `spacing` part a row from the one above."""
    return row.line > above.line + 1 + spacing + sum(str(cell).count("\n") for cell in above.cells)


def is_blank(row: Row) -> bool:
    return not any(cell.strip(BLANKS) if type(cell) is str else cell is not None for cell in row.cells)


def is_keyed(row: Row) -> bool:
    """Whether a row reads `label: value`."""
    if not any(type(cell) is str and ":" in cell for cell in row.cells[:3]):
        return False
    cells = filled(row)
    return len(cells) == 2 and cells[0].endswith(":", 1) and not cells[1].endswith(":", 1)


def usual_length(rows: Sequence[Row]) -> int:
    """Return the number of fields in the table's own rows, which outweigh titles and notes by their values."""
    if len({len(row.cells) for row in rows}) == 1:
        return len(rows[0].cells)
    weights: Counter[int] = Counter()
    for row in rows:
        if (cells := filled(row)) and not is_keyed(row):
            weight = len(cells) * (4 if any(map(is_value, cells[:20])) else 1)
            weights[len(row.cells)] += 1 if is_comment(row) and len(cells) == 1 else weight
    return max(weights, key=weights.__getitem__, default=1)


def excerpt(cells: Sequence[str], most: int = 60) -> str:
    """Quote the start of a row in a message."""
    written = " ".join(" ".join(cells).split())
    return written if len(written) <= most else written[: most - 1] + "…"
