"""Workbooks: xlsx, xls and ods."""

import re
import zlib
from collections import Counter
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from igarape.core.errors import DataError, nearest
from igarape.core.findings import Finding, warning
from igarape.core.names import find_column
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.reading.body import read_body
from igarape.data.reading.capacity import Sampler, require_memory
from igarape.data.reading.header import HEAD_ROWS, find_layout
from igarape.data.reading.raw_table import RawTable, Request, Row
from igarape.data.reading.shapes import filled, is_keyed, is_value
from igarape.data.reading.summary import counted_marks

_CELL_BYTES = 48
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'[<:]c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')


class _Error(NamedTuple):
    """A cell whose formula failed, with a mark such as `#DIV/0!`."""

    line: int
    position: int
    mark: str


class _Sheet(NamedTuple):
    """A sheet's rows, in which the cells of `errors` are blank."""

    rows: list[Row]
    errors: list[_Error]


def read_workbook(name: str, path: Path, request: Request, sampler: Sampler) -> list[RawTable]:
    try:
        # Given a path, calamine would go by its extension.
        with CalamineWorkbook.from_filelike(_contents(name, path, request)) as book:
            chosen = [_sheet_name(wanted, book, name) for wanted in request.settings.sheet or ()]
            sheets = {sheet: _rows(book, sheet) for sheet in chosen or _visible(book)}
    except PasswordError:
        raise DataError(text("{name} is protected by a password. Save a copy without one.", name=name)) from None
    except (CalamineError, BadZipFile, zlib.error, EOFError) as error:
        raise DataError(
            text("{name} is damaged or is no workbook ({error}). Download or save it again.", name=name, error=error)
        ) from None
    if chosen:
        names = {sheet: f"{name} [{sheet}]" if len(chosen) > 1 else name for sheet in sheets}
        return [_read_sheet(names[sheet], sheet, cells, request, sampler) for sheet, cells in sheets.items()]
    scores = {sheet: _score(cells.rows, request) for sheet, cells in sheets.items()}
    best = max(scores, key=scores.__getitem__, default="")
    part = _read_sheet(name, best, sheets.get(best, _Sheet([], [])), request, sampler)
    if others := [
        sheet for sheet, score in scores.items() if sheet != best and score[:2] >= scores[best][:2] and score[2] > 0
    ]:
        part.sheet_in_doubt = scores[best][2] < sum(scores[sheet][2] for sheet in others)
        part.remarks.findings.append(
            warning(
                "which-sheet",
                "The sheet '{sheet}' was read, and others hold tables too: {others}. Choose with 'sheet'.",
                sheet=best,
                others=[f"'{sheet}'" for sheet in others],
            )
        )
    return [part]


def _contents(name: str, path: Path, request: Request) -> BytesIO:
    """Return a workbook's bytes, zipped afresh: calamine refuses the untidy zips of portals that patch a template."""
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            return BytesIO(path.read_bytes())
    contents = BytesIO()
    with ZipFile(path) as archive, ZipFile(contents, "w") as fresh:
        for member in archive.infolist():
            content = archive.read(member)
            require_memory(name, _CELL_BYTES * _area(content), request.settings, divisible=False)
            fresh.writestr(member.filename, content)
    contents.seek(0)
    return contents


def _area(sheet: bytes) -> int:
    """Count the cells up to the furthest one with a value, which a single stray entry can make billions."""
    stated = _DIMENSION.search(sheet[:4096])
    if stated is None or _column_number(stated[1]) * int(stated[2]) < 20_000_000:
        return 0
    places = _FILLED_CELL.findall(sheet)
    columns = {letters for letters, _ in places}
    return max(map(_column_number, columns)) * int(places[-1][1]) if places else 0


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _visible(book: CalamineWorkbook) -> list[str]:
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    return [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]


def _sheet_name(wanted: str, book: CalamineWorkbook, name: str) -> str:
    if found := find_column(wanted, book.sheet_names):
        return found
    if wanted.isdecimal() and 1 <= int(wanted) <= len(book.sheet_names):
        return book.sheet_names[int(wanted) - 1]
    raise DataError(
        text("{name} has no sheet '{wanted}'. {hint}", name=name, wanted=wanted, hint=nearest(wanted, book.sheet_names))
    )


def _rows(book: CalamineWorkbook, name: str) -> _Sheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    cells: list[list[Any]] = sheet.to_python(preserve_errors=True)
    top, left = sheet.start or (0, 0)
    # A cell merged downwards holds for each of its rows. Those merged sideways matter only in a header.
    for (first, column), (last, _) in merged:
        if first >= top and 0 <= column - left < sheet.width:
            for row in cells[first - top + 1 : last - top + 1]:
                row[column - left] = cells[first - top][column - left]
    rows, errors = [Row(top + at + 1, row) for at, row in enumerate(cells)], []
    for line, row in rows:
        if CellError in map(type, row):
            errors += [_Error(line, at, cell.value) for at, cell in enumerate(row) if type(cell) is CellError]
            row[:] = ["" if type(cell) is CellError else cell for cell in row]
    return _Sheet(rows, errors)


def _score(rows: list[Row], request: Request) -> tuple[int, bool, int]:
    """Rank a sheet: by training's names in it, by holding values, and by size. Notes score nothing."""
    written = [cells for row in rows[:HEAD_ROWS] if (cells := filled(row)) and not is_keyed(row)]
    known = max((sum(fold(cell) in request.known for cell in cells) for cells in written[:30]), default=0)
    valued = sum(any(map(is_value, cells)) for cells in written)
    wide = sum(len(cells) > 1 for cells in written)
    is_table = wide > 1 or valued > 1
    return known, valued > 1 or wide > 40, len(rows) * len(rows[0].cells) if is_table else bool(written) - 1


def _errors_finding(errors: list[_Error], names: list[str]) -> Finding:
    return warning(
        "sheet-errors",
        "Formulas that failed were read as missing values: {marks}, in {columns}. The first is in sheet row {row}.",
        marks=counted_marks(Counter(error.mark for error in errors)),
        columns=[f"'{names[at]}'" for at in sorted({error.position for error in errors})],
        row=str(errors[0].line),
    )


def _read_sheet(name: str, sheet: str, cells: _Sheet, request: Request, sampler: Sampler) -> RawTable:
    rows = cells.rows
    part = RawTable(name, unit="sheet row", sheet=sheet)
    part.remarks.decisions.append(text("Workbook, sheet '{sheet}'.", sheet=sheet))
    layout = find_layout(rows[: HEAD_ROWS + max(request.settings.header or [0])], part, request)
    below = rows[layout.start - 1].line if layout.start else 0
    wanted = set(request.wanted(part.names))
    if errors := [error for error in cells.errors if error.line > below and error.position in wanted]:
        part.remarks.findings.append(_errors_finding(errors, part.names))
    sampler.expect(len(rows))
    read_body(rows[layout.start :], layout, part, request, sampler)
    return part
