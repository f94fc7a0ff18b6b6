"""Writing a table for people to open: CSV, xlsx or Parquet. What users wrote never becomes a formula."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from igarape.errors import DataError, StudyError
from igarape.sources.reading.labels import distinct_names
from igarape.store.files import replacing

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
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
            f"{path} cannot be written: {error.strerror or error}. If it is open in another program, close it."
        ) from None


def writer_for(path: Path) -> Callable[[pd.DataFrame, Path], None]:
    writers = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_xlsx}
    if path.suffix.lower() not in writers:
        raise StudyError(f"{path}: end the output's name with .csv, .parquet or .xlsx, which chooses its format.")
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
    return texts.str.replace(r'([;\t]"?)([=@]|[-+][^;]*[(|!])', r"\1'\2", regex=True)


def _write_xlsx(frame: pd.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    if len(frame) >= SHEET_ROWS or frame.shape[1] > SHEET_COLUMNS:
        raise DataError(
            f"A sheet cannot hold {len(frame):,} rows of {frame.shape[1]:,} columns. Write .csv or .parquet."
        )
    options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True}
    with path.open("wb") as file, Workbook(file, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        bold, day = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for column, name in enumerate(frame.columns):
            sheet.set_column(
                column, column, min(40, max(19 if frame.dtypes.iloc[column].kind == "M" else 10, len(str(name)) + 2))
            )
            sheet.write_string(0, column, str(name), bold)
        for row, cells in enumerate(frame.astype(object).itertuples(index=False, name=None), 1):
            for column, cell in enumerate(cells):
                if pd.isna(cell) is True:
                    continue
                if isinstance(cell, pd.Timestamp) and cell.year >= 1900:
                    sheet.write_datetime(row, column, cell, day if cell == cell.normalize() else moment)
                elif isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 1e15):
                    sheet.write(row, column, cell)
                elif len(str(cell)) <= CELL_CHARACTERS:
                    sheet.write_string(row, column, str(cell))
                else:
                    raise DataError(
                        f"Row {row} of '{frame.columns[column]}' is too long for a cell. Write .csv or .parquet."
                    )
