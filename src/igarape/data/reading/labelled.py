"""Stata and SPSS files, with their value labels and their ways of counting time."""

import re
import subprocess
import sys
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from igarape.core.errors import DataError
from igarape.core.findings import warning
from igarape.core.text import text
from igarape.data.reading.body import column_of
from igarape.data.reading.capacity import Sampler, require_memory
from igarape.data.reading.columnar import choose_columns, keep_as_codes, looks_like_codes
from igarape.data.reading.raw_table import RawTable, Request
from igarape.data.reading.shapes import is_value, spell

_STARTS = {"Stata": rb"<stata_dta>|[\x68\x69\x6c\x6e-\x73][\x01\x02]\x01[\0-\x01]", "SPSS": rb"\$FL[23]@\(#\)"}
_READERS = {"Stata": "read_dta", "SPSS": "read_sav"}
_BATCH_CELLS = 10_000_000
_CALENDARS = {
    r"%-?t?d.*": ("1960-01-01", "D", 1),
    r"%-?tc.*": ("1960-01-01", "ms", 1),
    r"%-?tm.*": ("1960-01", "M", 1),
    r"%-?tq.*": ("1960-01", "M", 3),
    r"%-?th.*": ("1960-01", "M", 6),
    r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*": ("1582-10-14", "ms", 1000),
}
"""For each display format of dates: the moment from which it counts, the unit, and the units in one step."""
_WEEKS, _DURATION = r"%-?tw.*", r"[DM]?TIME[\d.]*"


def program_of(start: bytes) -> str | None:
    """Return `Stata` or `SPSS` if a file starts as that program's do."""
    return next((program for program, pattern in _STARTS.items() if re.match(pattern, start)), None)


def read_labelled(name: str, path: Path, program: str, request: Request, sampler: Sampler) -> RawTable:
    part = RawTable(name, unit="", usual_decimal=".")
    part.remarks.decisions.append(text("{program} data file.", program=program))
    _require_sound(name, path, program)
    _, described = _read(name, path, program, request, metadataonly=True)
    choose_columns(part, described.column_names, request)
    rows = described.number_rows or path.stat().st_size // max(1, len(described.column_names))
    sampler.expect(rows)
    row_bytes = sum(8 + described.variable_storage_width[header] for header in part.headers)
    require_memory(name, 1.5 * rows * sampler.share * row_bytes, request.settings)
    batches = list(_batches(path, program, part, request, sampler))
    named, codes = [], []
    for header, column in zip(part.headers, part.names, strict=True):
        stored = described.readstat_variable_types[header]
        kind = pa.large_string() if stored == "string" else pa.float64()
        cells = pa.chunked_array([batch.pop(header).cast(kind, safe=False) for batch in batches])
        values = _values(cells, stored, described.original_variable_types[header] or "")
        labels = described.variable_value_labels.get(header, {})
        if (worded := _labelled(cells, labels, column, part, request)) is not None:
            values = worded
            named.append(column)
        wordy = worded is not None and not all(map(is_value, labels.values()))
        codes += [column] * (wordy or (stored == "string" and looks_like_codes(column, values)))
        part.columns.append(values)
    keep_as_codes(part, codes)
    if named:
        part.remarks.decisions.append(
            text(
                "Value labels stand for the codes of {columns}. To keep a column's codes, make it an 'integer' in "
                "'types'.",
                columns=[f"'{column}'" for column in named],
            )
        )
    return part


def _require_sound(name: str, path: Path, program: str) -> None:
    """Try the file in a process of its own: a damaged list of variables can crash the library, and Python with it."""
    trial = f"import sys, pyreadstat; pyreadstat.{_READERS[program]}(sys.argv[1], row_limit=1, output_format='dict')"
    if subprocess.run([sys.executable, "-P", "-c", trial, path], capture_output=True).returncode not in (0, 1):
        raise _damaged(name, program, text("its variables cannot be read"))


def _damaged(name: str, program: str, cause: object) -> DataError:
    return DataError(
        text(
            "{name} is a damaged {program} file ({cause}). Download or save it again.",
            name=name,
            program=program,
            cause=cause,
        )
    )


def _read(name: str, path: Path, program: str, request: Request, **options: Any) -> Any:
    import pyreadstat

    read = getattr(pyreadstat, _READERS[program])
    encoding = request.settings.encoding if request.insists("encoding") else None
    try:
        return read(path, encoding=encoding, disable_datetime_conversion=True, output_format="dict", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            raise DataError(
                text(
                    "{name}: its text is not in the encoding that was stated ({error}). Give the right one, as in "
                    "'encoding: latin-1'.",
                    name=name,
                    error=error,
                )
            ) from None
        raise _damaged(name, program, error) from None


def _batches(path: Path, program: str, part: RawTable, request: Request, sampler: Sampler) -> Iterator[dict[str, Any]]:
    """Give the rows that may be in the sample, a batch at a time, and note their numbers in the part."""
    step, first = _BATCH_CELLS // max(1, len(part.headers)) + 1, 0
    while True:
        cells, _ = _read(part.name, path, program, request, usecols=part.headers, row_offset=first, row_limit=step)
        count = max(map(len, cells.values()), default=0)
        lines = np.arange(first + 1, first + count + 1)
        drawn = sampler.likely(lines)
        part.lines = np.concatenate([part.lines, lines[drawn]])
        yield {header: pa.array(cells.pop(header), from_pandas=True).filter(drawn) for header in part.headers}
        if count < step:
            return
        first += count


def _values(cells: pa.ChunkedArray, stored: str, shown: str) -> pa.ChunkedArray:
    """Return a column as dates, if it is shown as such, or else as its numbers or text."""
    if stored == "string":
        return cells
    numbers = cells.to_numpy()
    if re.fullmatch(_WEEKS, shown):  # Stata's years have 52 weeks, the first from 1 January.
        years = _after(np.datetime64("1960"), numbers // 52, "Y")
        return _moments(_after(years, numbers % 52 * 7, "D"))
    for pattern, (origin, unit, step) in _CALENDARS.items():
        if re.fullmatch(pattern, shown):
            counted = np.round(numbers * step) if unit == "ms" else np.floor(numbers) * step
            return _moments(_after(np.datetime64(origin), counted, unit))
    if re.fullmatch(_DURATION, shown):
        return column_of([None if seconds is None else timedelta(seconds=seconds) for seconds in cells.to_pylist()])
    whole = pc.equal(pc.floor(cells), cells)
    if pc.all(pc.and_(whole, pc.less_equal(pc.abs(cells), 2.0**53))).as_py():
        return cells.cast(pa.int64())
    if stored == "float":  # Four bytes hold 5.1 as 5.0999999.
        return pc.if_else(whole, cells, cells.cast(pa.float32()).cast(pa.string()).cast(pa.float64()))
    return cells


def _after(origin: Any, counts: np.ndarray, unit: str) -> np.ndarray:
    return origin + counts.astype(f"timedelta64[{unit}]")


def _moments(moments: np.ndarray) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(moments.astype("datetime64[us]"), from_pandas=True)])


def _labelled(
    cells: pa.ChunkedArray, labels: dict[Any, str], column: str, part: RawTable, request: Request
) -> pa.ChunkedArray | None:
    """Return a column's labels, if every value has one or if it is wanted as text. A quantity keeps its numbers."""
    if not labels:
        return None
    settled = {name: rule.type for name, rule in request.rules.items()} | request.settings.types
    kind = settled.get(column) or next((settled[name] for name in settled if request.may_mean(column, [name])), None)
    distinct = pc.unique(cells)
    values = distinct.to_pylist()
    present = [value for value in values if value not in (None, "")]
    marks = request.settings.missing_in(column)
    marked = [value for value in present if spell(value) not in marks]
    met = [value for value in marked if labels.get(value)]
    if kind == "text" or (kind is None and met and len(met) == len(marked)):
        words = ["" if spell(value) in marks else labels.get(value) or spell(value) for value in values]
        return pa.chunked_array([pa.array(words, pa.large_string())]).take(pc.index_in(cells, distinct))
    if met and kind is None:
        part.remarks.findings.append(
            warning(
                "some-labels",
                "Column '{column}' keeps its codes, since only some have labels: {labels}. Add to 'missing' those "
                "that mean a missing value; to read the labels, make it 'text' in 'types'.",
                column=column,
                labels=[f"{spell(value)} '{labels[value]}'" for value in sorted(met)],
            )
        )
    return None
