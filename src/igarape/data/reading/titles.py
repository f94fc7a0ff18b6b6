"""What the lines around a table add to it: columns, and the meaning of its signs."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from igarape.core.errors import DataError, listed
from igarape.core.names import find_column
from igarape.core.text import text
from igarape.data.reading.body import column_of
from igarape.data.reading.cells import as_text
from igarape.data.reading.labels import letters, stem, tidy
from igarape.data.reading.levels import flatten_levels
from igarape.data.reading.publishers import UNKNOWN, publisher_of
from igarape.data.reading.raw_table import RawTable, Request, Row
from igarape.data.reading.shapes import BLANKS, filled, trimmed

_CHUNK = 1 << 16


def complete(part: RawTable, request: Request) -> None:
    """Drop the columns that closing separators made, and add those that the study asks for."""
    pairs = enumerate(zip(part.headers, part.columns, strict=True))
    part.keep_columns([at for at, (header, column) in pairs if not _is_artefact(header, column, part, at)])
    if part.publisher is UNKNOWN:
        part.publisher = publisher_of([cell for row in (*part.titles, *part.notes) for cell in filled(row)])
    if part.publisher.said:
        part.remarks.decisions.append(part.publisher.said)
    if part.publisher.tabulates and part.rows:
        flatten_levels(part)
    for name, key in request.settings.above.items():
        value = _title_value(part.titles, key)
        if value is not None:
            _add(part, name, value, request)
        elif not request.predicting:
            labels = [f"{row.line}: {filled(row)[0][:30]}" for row in part.titles]
            raise DataError(
                text(
                    "{where}: 'above' asks for '{key}', and no line above the header has that label or number. The "
                    "lines are: {lines}.",
                    where=part.where,
                    key=str(key),
                    lines=listed(labels, most=20) if labels else text("none"),
                )
            )
    for name in getattr(request.settings, "each", ()):  # Its files are named as in `geocode=1302603/cases.csv`.
        if part.name.startswith(f"{name}=") and find_column(name, part.names) is None:
            _add(part, name, part.name.removeprefix(f"{name}=").partition("/")[0], request)
    if request.settings.file_column:
        _add(part, request.settings.file_column, part.name, request)


def year_label(parts: list[RawTable]) -> str | None:
    """Return the label of the line that gives each table its one year, as in `Período:2021`."""
    for label, _ in map(_label_and_value, parts[0].titles):
        if letters(label) in ("ano", "year", "periodo", "period") and all(
            re.fullmatch(r"[12]\d{3}", trimmed(_title_value(part.titles, label))) for part in parts
        ):
            return label
    return None


def _is_artefact(header: str, column: pa.ChunkedArray, part: RawTable, position: int) -> bool:
    if tidy(header) and not (part.headerless and 0 < position == len(part.headers) - 1):
        return False
    return not pc.any(pc.not_equal(pc.utf8_trim(as_text(column), BLANKS), "")).as_py()


def _add(part: RawTable, name: str, value: object, request: Request) -> None:
    if find_column(name, part.names) is None:
        part.names.append(name)
        # Its chunks are all the same one, so that it takes no room.
        (chunk,) = column_of([value]).take(np.zeros(max(1, min(part.rows, _CHUNK)), np.int8)).chunks
        part.columns.append(pa.chunked_array([chunk] * (part.rows // len(chunk) + 1))[: part.rows])
    elif not request.predicting:
        raise DataError(
            text(
                "{name} already has a column '{column}'. Choose another name in 'above' or 'file_column'.",
                name=part.name,
                column=name,
            )
        )


def _title_value(titles: list[Row], key: str | int) -> object:
    entries = [(row.line, *_label_and_value(row)) for row in titles]
    if isinstance(key, int):
        return next((value for line, _, value in entries if line == key), None)
    for alike in (letters, stem):
        for _, label, value in entries:
            # A publisher's own tools may have turned an accented letter into '?'.
            if label and re.fullmatch(".".join(re.escape(alike(bit)) for bit in label.split("?")), alike(key)):
                return value
    return None


def _label_and_value(row: Row) -> tuple[str, object]:
    cells = [cell for cell in row.cells if trimmed(cell)]
    first = trimmed(cells[0]).lstrip("# ")
    if len(cells) > 1:
        return first.rstrip(": "), cells[1]
    label, *value = re.split(r":(?!\d\d\b)\s*|\s+[-=]\s+", first, maxsplit=1)
    return (label, value[0]) if value else ("", cells[0])
