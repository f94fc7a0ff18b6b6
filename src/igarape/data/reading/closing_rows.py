"""Closing rows that sum up the others: totals, means, minima and the like."""

import re
from collections.abc import Callable, Sequence
from math import isclose
from statistics import fmean, median

from igarape.data.reading.header import Layout
from igarape.data.reading.raw_table import Row
from igarape.data.reading.shapes import column_of, filled, is_rule, is_value, is_word, trimmed

_TOTAL = re.compile(r"(grand |sub-?)?(total|totais|totals|soma|sum)( geral| general)?\W*", re.I)
_STATISTICS: dict[str, Callable[[list[float]], float] | None] = {
    r"m[ée]dias?|means?|averages?|avg|promedio": fmean,
    r"mediana?": median,
    r"m[áa]x(im[oa]s?|imum)?": max,
    r"m[íi]n(im[oa]s?|imum)?": min,
    r"desvio[- ]padr[ãa]o|standard deviation|std\.? ?dev": None,
}
_LABEL = re.compile(rf"(tota(l|is)|{'|'.join(_STATISTICS)})\b.*", re.I)
_MOST = 12


def summaries_start(rows: Sequence[Row], layout: Layout, *, whole: bool) -> int:
    """Return the position of the first closing summary. `whole` says that `rows` are all of the table's."""
    plain = len(rows)
    while plain > max(1, len(rows) - _MOST) and (is_rule(rows[plain - 1]) or _LABEL.match(_label(rows[plain - 1]))):
        plain -= 1
    end = len(rows)
    while end > 1 and (is_rule(rows[end - 1]) or _is_summary(rows, end - 1, min(plain, end - 1), layout, whole)):
        end -= 1
    return end


def summary_name(row: Row) -> str:
    """Return the cell by which a closing summary is known."""
    return next(filter(_TOTAL.fullmatch, filled(row)), filled(row)[0])


def _label(row: Row) -> str:
    return next(filter(is_word, map(trimmed, row.cells)), "")


def _is_summary(rows: Sequence[Row], at: int, plain: int, layout: Layout, whole: bool) -> bool:
    """A label such as Total closes the table, unless it is one of the column's ordinary values."""
    cells, label = [trimmed(cell) for cell in rows[at].cells], _label(rows[at])
    if not label or not any(map(is_value, cells)):
        return False
    if whole and _is_sum(cells, rows[:at]):
        return True
    position = cells.index(label)
    if label in column_of(rows[:at], position):
        return False
    if position in layout.typed:
        return bool(_TOTAL.fullmatch(label) or _LABEL.fullmatch(label))
    if set(filter(is_word, cells)) != {label} or any(cells[:position]):
        return False
    return _TOTAL.fullmatch(label) is not None or _is_statistic(label, rows[at], rows[:plain], whole)


def _is_sum(cells: list[str], above: Sequence[Row]) -> bool:
    """Beside a year or another label, `Total` may be a category, so it must be new and a column must add up to it."""
    if not any(_TOTAL.fullmatch(cell) and cell not in column_of(above, at) for at, cell in enumerate(cells)):
        return False
    for position, cell in enumerate(cells):
        column = [*column_of(above, position), cell]
        for marks in (r"\s", r"\.", ","):  # Those that may group thousands.
            *parts, stated = (_number(re.sub(marks, "", each)) for each in column)
            numbers = list(filter(None, parts))
            if stated and len(numbers) > 2 and isclose(stated, sum(numbers), rel_tol=1e-4):
                return True
    return False


def _is_statistic(label: str, row: Row, above: Sequence[Row], whole: bool) -> bool:
    """Among other labels, `Média` or `Max` may be a category or a name, so the row's numbers must bear it out."""
    pattern = next((each for each in _STATISTICS if re.match(rf"({each})\b", label, re.I)), None)
    if pattern is None or len(above) < 3:
        return False
    if (statistic := _STATISTICS[pattern]) is None:
        return True
    proofs = []
    for position, cell in enumerate(row.cells):
        column = map(_number, column_of(above, position))
        numbers, stated = [number for number in column if number is not None], _number(cell)
        if stated is None or len(set(numbers)) < 2:
            continue
        found = statistic(numbers)
        if whole:
            decimals = re.search(r"[.,](\d+)$", trimmed(cell))
            proofs.append(abs(stated - found) <= 0.51 * 10 ** -min(6, len(decimals[1]) if decimals else 0))
        elif re.fullmatch(rf"({pattern})\W*", label, re.I):
            low = found if statistic is max else -float("inf") if statistic is min else min(numbers)
            high = found if statistic is min else float("inf") if statistic is max else max(numbers)
            proofs.append(low <= stated <= high)
    return sum(proofs) * 2 > len(proofs)


def _number(cell: object) -> float | None:
    """Read a number roughly: its last mark is the decimal one."""
    written = re.sub(r"[.,](?=.*[.,])", "", trimmed(cell)).replace(",", ".")
    return float(written) if re.fullmatch(r"-?\d*\.?\d+", written) else None
