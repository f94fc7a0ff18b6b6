"""The tables of a web page, which portals also hand out under the name of a workbook."""

import re
from typing import Any, NamedTuple

from igarape.core.errors import DataError, listed
from igarape.core.findings import warning
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.reading.body import read_body
from igarape.data.reading.capacity import Sampler, require_memory
from igarape.data.reading.decoding import TextFile
from igarape.data.reading.header import HEAD_ROWS, find_layout, too_wide
from igarape.data.reading.raw_table import RawTable, Request, Row
from igarape.data.reading.shapes import filled, is_value

_TREE_BYTES = 25
"""The memory that a parsed page takes for each of its bytes."""
_UNSEEN = "//script | //style | //table//*[contains(translate(@style, ' ', ''), 'display:none')]"
_ROWS = ("./thead/tr", "./tr | ./*[not(self::thead or self::tfoot or self::table)]/tr", "./tfoot/tr")
_TROUBLE = re.compile(r"\b(error?|not found|forbidden|denied|unavailable|maintenance|manuten|indispon|negado)", re.I)


class _Table(NamedTuple):
    position: int
    caption: str
    id: str
    rows: list[Row]


def read_page(file: TextFile, request: Request, sampler: Sampler) -> list[RawTable]:
    """Read the tables that `sheet` names, or else the largest."""
    tables = _tables(file, request)
    if not tables:
        raise DataError(
            text(
                "{name} is a web page or XML with no table of data, whatever its name says. Get the table itself, or "
                "save it as CSV.",
                name=file.name,
            )
        )
    if chosen := [_named(wanted, tables, file.name) for wanted in request.settings.sheet or ()]:
        names = [f"{file.name} [{table.position}]" if len(chosen) > 1 else file.name for table in chosen]
        return [_read_table(name, table, request, sampler) for name, table in zip(names, chosen, strict=True)]
    best = max(tables, key=lambda table: _score(table.rows, request))
    part = _read_table(file.name, best, request, sampler)
    if others := [_shown(table) for table in tables if table is not best]:
        part.remarks.findings.append(
            warning(
                "which-sheet",
                "The page's table {table} was read, and it has others: {others}. Choose with 'sheet'.",
                table=_shown(best),
                others=others,
            )
        )
    return [part]


def _tables(file: TextFile, request: Request) -> list[_Table]:
    """Return the tables that hold data, and not those that only arrange the page or describe an error."""
    from lxml import etree

    require_memory(file.name, _TREE_BYTES * file.path.stat().st_size, request.settings, divisible=False)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = etree.fromstring("".join(file.lines()).encode(), parser)
    if page is None:
        return []
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise DataError(
            text("{name} is a web page too tangled to read to its end. Save its table as CSV or xlsx.", name=file.name)
        )
    _tidy(page)
    troubled = _TROUBLE.search(page.findtext(".//title") or "") is not None
    tables: list[_Table] = []
    for element in page.iter("table"):
        lines = [line for section in _ROWS for line in element.xpath(section)]
        if len(element.xpath(".//table//tr")) >= len(lines):
            continue
        rows = _grid(lines, file.name, request)
        written = [cells for row in rows[:HEAD_ROWS] if (cells := filled(row))]
        wide, valued = sum(len(cells) > 1 for cells in written), sum(any(map(is_value, cells)) for cells in written)
        headed = element.find(".//th") is not None and len(written) > 1
        if (wide > 1 or valued > 1 or headed) and not (troubled and valued * 2 < len(written)):
            caption = "".join(map(_words, element.findall("caption")))
            tables.append(_Table(len(tables) + 1, caption, element.get("id", ""), rows))
    return tables


def _tidy(page: Any) -> None:
    """Leave the text as a reader sees it: nothing hidden, lines apart, and no footnote run into a number."""
    for element in page.xpath(_UNSEEN):
        if element.tag not in ("td", "th", "tr", "tbody", "table"):  # A page may fold rows away that are data.
            element.clear(keep_tail=True)
    for element in page.iter("br", "p", "div", "li"):
        element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    for element in list(page.iter("sup")):
        mark, before = (
            _words(element),
            "".join(element.xpath("preceding-sibling::node()[1]/descendant-or-self::text()")),
        )
        if mark.startswith("[") or (mark.isdecimal() and before.rstrip()[-1:].isdecimal()):
            element.clear(keep_tail=True)
            element.text = f"({mark})" if mark.isdecimal() else ""


def _words(element: Any) -> str:
    return " ".join(("".join(element.itertext()) if len(element) else element.text or "").split())


def _span(cell: Any, key: str) -> int:
    return int(digits[0]) if (digits := re.search(r"\d{1,6}", cell.get(key) or "")) else 1


def _grid(lines: list[Any], name: str, request: Request) -> list[Row]:
    """As in a sheet, a cell merged downwards holds for each of its rows, and one merged sideways is written once."""
    grid: list[list[str]] = []
    hanging: dict[int, tuple[str, int]] = {}  # For a position: its text, and the row at which that ends.
    width = 0
    for number, line in enumerate(lines):
        if number and line.getparent() is not lines[number - 1].getparent():
            hanging = {}
        hanging = {at: held for at, held in hanging.items() if held[1] > number}
        cells: list[str] = []
        for cell in line.iterchildren("td", "th"):
            while len(cells) in hanging:
                cells.append(hanging[len(cells)][0])
            merged = [_words(cell)]
            if cell.attrib:
                merged += [""] * (min(_span(cell, "colspan"), 1000) - 1)
                if (down := _span(cell, "rowspan") or len(lines)) > 1:
                    hanging |= {at: (words, number + down) for at, words in enumerate(merged, len(cells))}
            cells += merged
            if len(cells) > 4 * request.settings.limits.columns:
                raise too_wide(RawTable(name), len(cells), request)
        cells += [hanging.get(at, ("", 0))[0] for at in range(len(cells), max(hanging, default=-1) + 1)]
        if len(cells) > width:
            width = len(cells)
            require_memory(name, 32 * width * len(lines), request.settings, divisible=False)
        grid.append(cells)
    used = max((at + 1 for at in range(width) if any(at < len(cells) and cells[at] for cells in grid)), default=0)
    return [Row(number, (cells + [""] * used)[:used]) for number, cells in enumerate(grid, 1)]


def _score(rows: list[Row], request: Request) -> tuple[int, int]:
    """Rank a table by training's names in it, and then by size."""
    known = max(sum(fold(cell) in request.known for cell in row.cells) for row in rows[:30])
    return known, len(rows) * len(rows[0].cells)


def _shown(table: _Table) -> str:
    label = table.caption or table.id or next(cell for row in table.rows for cell in filled(row))
    return f"{table.position} ('{label[:40]}')"


def _named(wanted: str, tables: list[_Table], name: str) -> _Table:
    for table in tables:
        if fold(wanted) in (fold(table.caption), fold(table.id)):
            return table
    if wanted.isdecimal() and 1 <= int(wanted) <= len(tables):
        return tables[int(wanted) - 1]
    raise DataError(
        text(
            "{name} is a web page with no table '{wanted}'. Set 'sheet' to the number of one: {tables}.",
            name=name,
            wanted=wanted,
            tables=listed([_shown(table) for table in tables]),
        )
    )


def _read_table(name: str, table: _Table, request: Request, sampler: Sampler) -> RawTable:
    part = RawTable(name, unit="table row")
    part.remarks.decisions.append(text("Web page, table {table}.", table=_shown(table)))
    layout = find_layout(table.rows[: HEAD_ROWS + max(request.settings.header or [0])], part, request)
    if table.caption:
        part.titles.insert(0, Row(0, [table.caption]))
    sampler.expect(len(table.rows))
    read_body(table.rows[layout.start :], layout, part, request, sampler)
    return part
