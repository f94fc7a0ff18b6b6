"""Writing a table for people to open: CSV, xlsx or Parquet. What users wrote never becomes a formula."""

from codecs import BOM_UTF8
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from string import ascii_letters, digits

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from igarape.core.arrays import blocks
from igarape.core.errors import DataError, StudyError
from igarape.core.text import text
from igarape.core.threads import in_order
from igarape.data.reading.capacity import excess
from igarape.data.reading.cells import flags, matches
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
_PLAIN = f"{ascii_letters}{digits} _.:/".encode()
"""Text of only these characters needs no care."""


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
    """Excel reads accents rightly only after a byte-order mark, which other programs would rather not meet.

    Lines are joined here, since pandas is several times slower, and Arrow would put every text in quotes.
    """
    headers = [pd.Series([str(name)], dtype="str") for name in frame.columns]
    # A column of times is spelt as a whole: with no hours only if none of its rows has any.
    columns = [_whole(cells) if cells.dtype.kind in "biuf" else cells.astype("str") for _, cells in frame.items()]
    accented = not all(cells.dropna().str.isascii().all() for cells in (*headers, *columns) if cells.dtype == "str")
    parts = ([cells.iloc[block] for cells in columns] for block in blocks(len(frame), 4 * len(columns)))
    with path.open("wb") as file:
        file.write(BOM_UTF8 * accented)
        file.writelines(in_order(_lines, chain([headers], parts), frame.size) if columns else [b"\r\n"])


def _whole(cells: pd.Series) -> pd.Series:
    """One gap makes floats of a column of codes, which must not gain a `.0` by it."""
    whole = cells.dtype == float and cells.hasnans and ((cells % 1 == 0) & (cells.abs() < 1e15) | cells.isna()).all()
    return cells.astype("Int64") if whole else cells


def _lines(columns: list[pd.Series]) -> pa.Buffer:
    fields = list(map(_fields, columns))
    if len(fields) == 1:  # An empty line would be no row.
        fields = [pc.replace_substring_regex(fields[0], "^$", '""')]
    comma, end, nothing = pa.array([",", "\r\n", ""], pa.large_string())
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*fields, comma), nothing, end)
    return pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), nothing)[0].as_buffer()


def _fields(cells: pd.Series) -> pa.Array:
    """Return the cells as they stand in a line: inert, and in quotes where they need them."""
    texts = pa.chunked_array(pa.array(cells.astype("str"), pa.large_string())).combine_chunks().fill_null("")
    if cells.dtype.kind in "biuf" or not bytes(texts.buffers()[2] or b"").translate(None, _PLAIN):
        return texts
    texts = pc.replace_substring(_inert(texts), '"', '""')
    return pc.replace_substring_regex(texts, r'(?s)^.*[",\r\n].*$', r'"\0"')


def _inert(texts: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would compute, also after a `;`, where many split a line."""
    risky = flags(pc.match_substring_regex(texts, f"^(?:{_FORMULA})"))
    risky[risky] = ~matches(texts.filter(risky), _HARMLESS)
    marked = pc.utf8_replace_slice(texts.filter(risky), 0, 0, "'")
    texts = pc.replace_with_mask(texts, pa.array(risky), marked)
    return pc.replace_substring_regex(texts, r'([;\t]"?)(=|[-+@][^;]*[(|])', r"\1'\2")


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
