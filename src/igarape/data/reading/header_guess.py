"""Telling which of a table's first rows are its header."""

import re
from collections import Counter
from itertools import takewhile

from igarape.core.findings import warning
from igarape.core.spellings import fold
from igarape.data.reading.head import Head
from igarape.data.reading.raw_table import RawTable, Request
from igarape.data.reading.shapes import excerpt, is_comment, is_word

_UNIT = re.compile(
    r"[(\[].*[)\]]|#\S+|:?[-=]{2,}:?|[^\W\d]{0,3}[%$°º²³/].{0,8}|[kmc]?[gmlt]|ha|h|s|deg[CF]|hours|days|dias|horas|units?|unid(ade)?s?\.?",
    re.I,
)
_NOTE = re.compile(r"(fontes?|sources?|fuentes?|notas?|notes?|obs|t[ií]tulo|title)\W*", re.I)
_DETAIL = re.compile(
    r"\b(notes?|notas?|sources?|fontes?|units?|unidades?|release|updated?|atualiza\w+|frequ[eê]nc\w+|series id)\b", re.I
)
_TIME = re.compile(r"(dat[ae]|ano|year|m[eê]s|month|per[ií]odo?|time( period)?|fecha)\W*", re.I)
_MOST_DETAILS = 30


def guess_header(head: Head, part: RawTable, request: Request) -> list[int]:
    """Return the positions of the header's rows; none for a table that starts with data."""
    only_words = head.first_data(0) is None
    chosen = _among_words(head) if only_words else _above_data(head)
    if request.predicting:
        return _as_in_training(head, chosen, request)
    if not chosen and not request.settings.names:
        part.remarks.findings.append(
            warning(
                "no-header",
                "No header was found, so the columns are called 'column 1', 'column 2' and so on. Name them with "
                "'names', or give the header's line as 'header'.",
            )
        )
    elif chosen and only_words and not _stands_out(head, chosen[0]):
        part.remarks.findings.append(
            warning(
                "header-unproved",
                "Line {line} ('{start}') was taken for the header, though it looks like the rows below. If it is one "
                "of them, set 'header: none'; else confirm it with 'header: {line}'.",
                line=str(head.rows[chosen[0]].line),
                start=excerpt(head.cells[chosen[0]]),
            )
        )
    return chosen


def _as_in_training(head: Head, guessed: list[int], request: Request) -> list[int]:
    """Training's names tell the header better than its looks do."""
    matches = [sum(fold(cell) in request.known for cell in set(cells)) for cells in head.cells[:100]]
    best = max(range(len(matches)), key=matches.__getitem__)
    if matches[best] * 2 > head.counts[best] and not head.is_aside(best):
        return guessed if best in guessed and head.body else [best]
    return (
        []
        if (request.inferred_schema or {}).get("headerless") and not (guessed and head.words(guessed[-1]))
        else guessed
    )


def _above_data(head: Head) -> list[int]:
    top = _after_preamble(head)
    data = head.first_data(top) or 0
    labels = [at for at in range(top, data) if head.is_label(at)]
    labels = [at for at in labels if at == labels[-1] or not _is_note(head, at)]
    fullest = max((head.counts[at] for at in labels), default=0)
    full = [at for at in labels if head.counts[at] == fullest and not head.values(at)]
    for at in sorted(full, key=lambda at: not _TIME.fullmatch(head.cells[at][0]))[:1]:
        if details_under(head, at + 1):
            return [at]
    if not labels:
        wide = [at for at in range(top, data) if head.counts[at] >= max(2, head.usual_count) and not head.is_aside(at)]
        return [at for at in wide if not head.values(at)][:1]
    # Of equally full rows the last is the header, unless one stray word is all that sets it apart from the data.
    first = last = max(
        labels,
        key=lambda at: (
            head.counts[at],
            head.is_complete(at),
            head.words(at),
            at if head.words(at) > 1 and not head.values(at) else -at,
        ),
    )
    while first > top and _heads_groups(head, first - 1):
        first -= 1
    while last + 1 < data and _continues_header(head, last + 1):
        last += 1
    return list(range(first, last + 1))


def _is_note(head: Head, at: int) -> bool:
    """Whether a row reads `Fonte, Cepea` among other titles. By itself, it may be the header."""
    if head.counts[at] != 2 or not _NOTE.fullmatch(head.cells[at][0]):
        return False
    return any(head.counts[:at]) or (head.counts[at + 1] == 2 and _NOTE.fullmatch(head.cells[at + 1][0]) is not None)


def details_under(head: Head, start: int) -> list[int]:
    """Return the rows, such as `Unit, %`, that describe a series between its header and its first date."""
    written = [at for at in range(start, len(head.rows)) if head.counts[at]]
    details = list(takewhile(lambda at: is_word(head.cells[at][0]), written))
    if not head.dated or not 0 < len(details) <= min(_MOST_DETAILS, len(written) - 1):
        return []
    return details if _DETAIL.search(head.cells[details[-1]][0]) else []


def _after_preamble(head: Head) -> int:
    """Return where a header stands under a blank row and a shorter block, such as the details of an export."""
    for at in range(1, min(len(head.rows) - 1, 60)):
        if not head.counts[at - 1] and head.is_label(at) and head.cells[at] not in head.cells[:at]:
            before = sum(other < at for other in head.body)
            fullest = min(head.length, max(head.counts[:at]))
            if head.counts[at] >= fullest and head.first_data(at) and before * 2 <= len(head.body):
                return at
    return 0


def _heads_groups(head: Head, at: int) -> bool:
    if not head.fits(at) or head.is_aside(at) or is_comment(head.rows[at]) or not any(head.cells[at][1:]):
        return False
    if head.values(at) and not (head.has_periods(at) or head.shares_corner(at)):
        return False
    return any(head.cells[at][2:]) or head.cells[at][0] in ("", head.cells[at + 1][0]) or not head.is_complete(at + 1)


def _continues_header(head: Head, at: int) -> bool:
    if head.shares_corner(at):
        return True
    if not head.is_complete(at - 1) and head.is_label(at):
        return not head.values(at) or head.has_periods(at)
    cells = head.cells[at]
    if head.values(at) or not head.counts[at] or cells == head.cells[at - 1]:
        return False
    if all(re.fullmatch("(:?[-=]+:?)?", cell) for cell in cells):
        return True
    # Words among the numbers may as well be strays in the first row of data, which would also fill the other columns.
    among_values = [cell for position, cell in enumerate(cells) if position in head.typed]
    if set(filter(None, among_values)) <= {"X", "x"}:  # The sign of a withheld value.
        return False
    alone = sum(map(bool, among_values)) == head.counts[at]
    return head.words(at) > (1 if alone else 3) or (head.words(at) > 0 and are_units(among_values))


def are_units(cells: list[str]) -> bool:
    return sum(_UNIT.fullmatch(cell) is not None for cell in cells) * 2 >= sum(map(bool, cells))


def _among_words(head: Head) -> list[int]:
    """With no numbers to go by, the first full row is the header, unless one of its cells recurs below it."""
    at = first_wide(head, headerless=False)
    others = [cells for cells in head.cells[at + 1 :] if cells != head.cells[at] and len(cells) == len(head.cells[at])]
    recurring = (
        cell and sum(cells[position] == cell for cells in others) > 1 for position, cell in enumerate(head.cells[at])
    )
    return [] if any(recurring) else [at]


def _stands_out(head: Head, at: int) -> bool:
    """Whether a row has a word of its own above numbers, or above a column in which nearly all the others recur."""
    below = [other for other in range(at + 1, len(head.rows)) if head.counts[other]]
    for position, name in enumerate(head.cells[at]):
        counts = Counter(head.column(position, below))
        lone = sum(count == 1 for count in counts.values())
        if name and name not in counts and counts.total() >= 10 and lone * 50 <= counts.total():
            return True
    return not below or head.words(at) > 0


def first_wide(head: Head, *, headerless: bool) -> int:
    written = [at for at, count in enumerate(head.counts) if count]
    for at in written:
        if head.fits(at) and not head.is_aside(at) and not (head.length == 1 and is_comment(head.rows[at])):
            if headerless and head.values(at) and not head.words(at):
                return at
            if head.counts[at] + (not head.cells[at][0]) >= head.usual_count:
                return at
    return written[0]
