"""Lines of text as rows of fields, and the choice of the separator that makes a table of them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from igarape.data.reading.raw_table import Row
from igarape.data.reading.settings import ALIGNED, SPACES
from igarape.data.reading.shapes import filled, is_comment, is_keyed, is_value, usual_length

# A geometry written as text can take megabytes, far above the module's default.
csv.field_size_limit(2**27)

SEPARATORS = ("\t", ";", "|", ",", SPACES, ALIGNED)
"""In order of preference: a comma is often part of a value, and a tab seldom is."""
EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_WITH_COMMA = re.compile(r"[^\d,]*[\d.]*,\d+[^\d,]*|[^\d,]*\d{1,3}(,\d{3})+(\.\d+)?")
_WORDS = {SPACES: re.compile(r'"([^"]*)"(?!\S)|(\S+)'), ALIGNED: re.compile(r'"([^"]*)"(?!\S)|(\S+(?: \S+)*)')}
_NEEDS = {ALIGNED: r"\S(\s\s+|\t)\S"}
"""What a line must hold for a separator that is not one character."""


@dataclass(frozen=True)
class Dialect:
    separator: str | None
    """`None` for a file of one column."""
    quote: str = '"'


class _Fit(NamedTuple):
    rows: int
    """How many rows a separator explains."""
    start: int
    """The line on which their longest run starts."""
    valued: bool
    """Whether it sets any number or date apart."""


def split_rows(lines: Iterable[str], dialect: Dialect, first: int = 1) -> Iterator[Row]:
    """Give the rows of `lines`, the first of which is line number `first`."""
    if dialect.separator in _WORDS:
        words = _WORDS[dialect.separator]
        for number, line in enumerate(lines, first):
            yield Row(number, [quoted or bare for quoted, bare in words.findall(line)])
    else:
        yield from _delimited_rows(iter(lines), dialect.separator or "\x1f", dialect.quote, first)


def _delimited_rows(lines: Iterator[str], separator: str, quote: str, number: int) -> Iterator[Row]:
    """A quote that does not close as CSV requires is an ordinary character, and so never swallows the next lines."""
    given_back: deque[str] = deque()
    taken: list[str] = []

    def take() -> str | None:
        line = given_back.popleft() if given_back else next(lines, None)
        taken.append(line or "")
        return line

    while (line := take()) is not None:
        cells = None
        if quote and quote in line:
            given_back.appendleft(taken.pop())
            cells = _quoted_record(iter(take, None), separator, quote)
            if cells is None or (len(taken) > 1 and all(each.count(separator) == len(cells) - 1 > 0 for each in taken)):
                given_back.extendleft(reversed([each for each in taken[1:] if each]))
                del taken[1:]
                cells = _loosely_quoted(line, separator, quote)
        yield Row(number, line.rstrip("\r\n").split(separator) if cells is None else cells)
        number += len(taken)
        taken.clear()


def _quoted_record(lines: Iterator[str], separator: str, quote: str) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=separator, quotechar=quote, strict=True, skipinitialspace=True))
    except csv.Error:
        return None


def _loosely_quoted(line: str, separator: str, quote: str) -> list[str]:
    """Split one line, minding only the quotes that stand at both ends of a field."""
    mark = re.escape(separator)
    field = re.compile(rf"(?:^|{mark})(?: *{quote}(.*?){quote} *(?={mark}|$)|([^{mark}]*))")
    padded = " " * line.startswith(separator) + line.rstrip("\r\n")
    return [quoted.replace(quote * 2, quote) or bare for quoted, bare in field.findall(padded)]


def guess_separator(lines: Sequence[str], quote: str) -> str | None:
    """Return the separator under which most lines agree on their number of fields, or `None` for one column."""
    if lines and (hint := EXCEL_HINT.fullmatch(lines[0])):
        return hint[1]
    written = [line for line in lines if line.strip()]
    fits: dict[str, _Fit] = {}
    for separator in SEPARATORS:
        if separator == SPACES or any(re.search(_NEEDS.get(separator, re.escape(separator)), line) for line in written):
            rows = [row for row in split_rows(written, Dialect(separator, quote)) if not _is_remark(row, separator)]
            if fit := _fit(rows, separator, written):
                fits[separator] = fit
    if SPACES in fits and ALIGNED in fits and fits[ALIGNED].rows > fits[SPACES].rows:
        del fits[SPACES]
    if SPACES in fits and "\t" in fits and not fits["\t"].valued and fits[SPACES].rows >= fits["\t"].rows:
        del fits["\t"]
    best = max((fit.rows for fit in fits.values()), default=0)
    # Of those that fit about as well, the right one also splits the header, so its rows start sooner.
    rivals = [separator for separator, fit in fits.items() if fit.rows >= 0.7 * best]
    return min(rivals, key=lambda separator: fits[separator].start, default=None)


def _is_remark(row: Row, separator: str) -> bool:
    return is_comment(row) and (separator in _WORDS or row.cells[0].startswith(("# ", "//")))


def _fit(rows: list[Row], separator: str, lines: list[str]) -> _Fit | None:
    length = usual_length([row for row in rows if len(row.cells) > 1])
    if length < 2:
        return None
    runs = [
        list(run)
        for fits, run in groupby(rows, lambda row: _has_length(row, length, separator) or is_keyed(row))
        if fits
    ]
    fitting = [row for run in runs for row in run]
    cells = [cell for row in fitting[1:60] or fitting for cell in filled(row)[:20]]
    values = sum(map(is_value, cells))
    if separator in _WORDS and (values * 4 < len(cells) or any(cell.endswith("$") for cell in cells)):
        return None
    if rows[0] is not fitting[0] and not values and len(fitting) * 2 <= len(rows):
        return None
    sample = [lines[row.line - 1].strip() for row in fitting[:60]]
    under_one_name = rows[0] is not fitting[0] and len(rows[0].cells) == 1
    if _is_inside_values(separator, sample, fitting[0], under_one_name, valued=values > 0):
        return None
    return _Fit(len(fitting), max(runs, key=len)[0].line, values > 0)


def _has_length(row: Row, length: int, separator: str) -> bool:
    """A separator may close the header and not the rows, or the other way round."""
    cells = row.cells
    if len(cells) == length or separator in _WORDS:
        return len(cells) == length
    return (len(cells) == length - 1 > 1) or (len(cells) > length and not any(cells[length:]))


def _is_inside_values(separator: str, lines: list[str], first: Row, under_one_name: bool, *, valued: bool) -> bool:
    """Whether a file of one column only seems to have more: by the comma of `1,5` or of prose, or by its spaces."""
    if separator in _WORDS:
        return under_one_name and len(first.cells) < 4 and any(map(is_value, first.cells))
    if separator != ",":
        return False
    if all(_WITH_COMMA.fullmatch(line) and is_value(line) for line in lines):
        return first.line > 1
    return under_one_name and not valued and all(", " in line for line in lines)
