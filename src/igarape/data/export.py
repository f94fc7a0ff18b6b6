"""Writing a table for people to open: CSV, xlsx or Parquet. What users wrote never becomes a formula."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from igarape.core.errors import DataError, StudyError
from igarape.core.text import text
from igarape.data.reading.capacity import excess
from igarape.data.reading.codes import code_among
from igarape.data.reading.labels import distinct_names
from igarape.data.reading.numbers import Numerals
from igarape.data.reading.shapes import GAPS
from igarape.storage.files import replacing
from igarape.storage.os_errors import reason_of

SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384
SHEET_CELLS = 50_000_000
"""Our own limit: about four minutes of writing, and 1.5 GiB of temporary XML."""
CELL_CHARACTERS = 32_767
_TEXT_CELL_BYTES = 50
"""The memory that a cell of text takes while it is written, if it spells a number."""
_FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
_HARMLESS = r"\s*(?:[-+] ?(?:[A-Z]{0,2}\$|[€£])? ?[.,]?\d[\d.,' \x{a0}]*(?:[eE][-+]?\d+)? ?[%€]?|-+|\+)\s*"
"""Signed numbers however they are spelt, and a dash that stands for no value."""


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` without its index, in the format that the path's ending names. The file is whole or absent."""
    writer = writer_for(path)
    try:
        with replacing(path) as partial:
            writer(frame, partial)
    except OSError as error:
        raise DataError(
            text(
                "{path} cannot be written: {reason}. If it is open in another program, close it.",
                path=path,
                reason=reason_of(error),
            )
        ) from None


def writer_for(path: Path) -> Callable[[pd.DataFrame, Path], None]:
    writers = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_xlsx}
    if path.suffix.lower() not in writers:
        raise StudyError(
            text("{path}: end the output's name with .csv, .parquet or .xlsx, which chooses its format.", path=path)
        )
    return writers[path.suffix.lower()]


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    if not frame.columns.is_unique:
        frame = frame.set_axis(distinct_names([str(name) for name in frame.columns])[0], axis="columns")
    mixed = [name for name, cells in frame.items() if cells.dtype == object and cells.dropna().map(type).nunique() > 1]
    frame.astype(dict.fromkeys(mixed, "str")).to_parquet(path, index=False)


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Excel reads accents rightly only after a byte-order mark, which other programs would rather not meet."""
    headers = _inert(pd.Series([str(name) for name in frame.columns], dtype="str"))
    columns = [cells if cells.dtype.kind in "biufMm" else _inert(cells.astype("str")) for _, cells in frame.items()]
    texts = [headers, *(cells for cells in columns if cells.dtype == "str")]
    accented = not all(cells.dropna().str.isascii().all() for cells in texts)
    safe = pd.concat(columns, axis="columns", ignore_index=True) if columns else frame
    encoding = "utf-8-sig" if accented else "utf-8"
    safe.to_csv(path, index=False, header=list(headers), encoding=encoding, lineterminator="\r\n")


def _inert(texts: pd.Series) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would compute, also after a `;`, where many split a line."""
    risky = texts.str.match(f"(?:{_FORMULA})", na=False) & ~texts.str.fullmatch(_HARMLESS, na=False)
    texts = texts.mask(risky, "'" + texts) if risky.any() else texts
    return texts.str.replace(r'([;\t]"?)(=|[-+@][^;]*[(|])', r"\1'\2", regex=True)


def _write_xlsx(frame: pd.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    _require_sheet_room(frame)
    columns = [_numbers_if_plain(cells) for _, cells in frame.items()]
    options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True, "use_zip64": True}
    with path.open("wb") as file, Workbook(file, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        bold, day = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd"})
        timestamp = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for column, cells in enumerate(columns):
            name = str(cells.name)
            sheet.set_column(column, column, min(40, max(19 if cells.dtype.kind == "M" else 10, len(name) + 2)))
            sheet.write_string(0, column, name, bold)
        for row, values in enumerate(zip(*columns, strict=True), 1):
            for column, value in enumerate(values):
                cell = value.item() if isinstance(value, np.generic) else value
                if pd.isna(cell) is True:
                    continue
                if isinstance(cell, pd.Timestamp) and cell.year >= 1900:
                    sheet.write_datetime(row, column, cell, day if cell == cell.normalize() else timestamp)
                elif isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 1e15):
                    sheet.write(row, column, cell)
                elif sheet.write_string(row, column, str(cell)):
                    raise _too_long(row, columns[column].name)


def _require_sheet_room(frame: pd.DataFrame) -> None:
    """Refuse, before anything is written, what a sheet cannot hold or this computer cannot write."""
    rows, columns = frame.shape
    if rows >= SHEET_ROWS or columns > SHEET_COLUMNS:
        raise DataError(
            text(
                "A sheet cannot hold {rows:,} rows of {columns:,} columns: the limits are {most_rows:,} and "
                "{most_columns:,}. Write .csv or .parquet.",
                rows=rows,
                columns=columns,
                most_rows=SHEET_ROWS - 1,
                most_columns=SHEET_COLUMNS,
            )
        )
    texts = [cells for _, cells in frame.items() if isinstance(cells.dtype, pd.StringDtype)]
    if problem := excess(rows, columns, _TEXT_CELL_BYTES * rows * len(texts), most_cells=SHEET_CELLS):
        raise DataError(text("The table is too large for .xlsx: {problem}. Write .csv or .parquet.", problem=problem))
    for cells in texts:
        if len(long := np.flatnonzero(cells.str.len().fillna(0) > CELL_CHARACTERS)):
            raise _too_long(long[0] + 1, cells.name)


def _too_long(row: int, column: object) -> DataError:
    return DataError(
        text(
            "Row {row:d} of '{column}' is too long for a cell, which holds {most:,} characters. Write .csv instead.",
            row=row,
            column=column,
            most=CELL_CHARACTERS,
        )
    )


def _numbers_if_plain(cells: pd.Series) -> pd.Series:
    """A sheet cannot sum `-2,5` kept as text. A column of codes, or one that reads two ways, stays as it is.

    Marks such as `NA` among the numbers stay text by themselves.
    """
    if not isinstance(cells.dtype, pd.StringDtype):
        return cells
    trimmed = cells.str.strip()
    numerals = Numerals.of(pa.array(trimmed.tolist(), pa.large_string(), from_pandas=True))
    written = (cells.notna() & ~trimmed.str.lower().isin({"", *GAPS})).to_numpy()
    marks = [mark for mark, valid in numerals.valid.items() if valid[written].all()]
    in_doubt = len(marks) == 2 and numerals.doubtful().any()
    if not marks or in_doubt or numerals.codes.any() or len(numerals.decorated) or cells.str.startswith("+").any():
        return cells
    if code_among(str(cells.name), pa.array(trimmed[written].tolist(), pa.large_string())):
        return cells
    return cells.astype(object).mask(written, numerals.read(marks[0])[0])
