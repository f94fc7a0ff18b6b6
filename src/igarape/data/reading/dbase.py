"""dBase tables (DBF), and the compressed ones (DBC) that DATASUS publishes."""

import codecs
import re
import struct
from collections.abc import Iterator
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from igarape.core.errors import DataError
from igarape.core.findings import note, warning
from igarape.core.text import text
from igarape.data.reading.body import column_of
from igarape.data.reading.capacity import Sampler, require_memory
from igarape.data.reading.columnar import choose_columns, keep_as_codes, looks_like_codes
from igarape.data.reading.decoding import TextFile, accents_decision, text_file
from igarape.data.reading.raw_table import RawTable, Request

_START = re.compile(
    rb"[\x03-\x05\x30-\x32\x43\x63\x83\x8b\x8e\xcb\xf5\xfb].[\0-\x1f]{2}.{3}[\0-\x08].{24}[^\0].{10}[A-Z]", re.DOTALL
)
_BLOCK = 1 << 25
_TEXT, _MEMO, _FLAGS = "CV", "MGP", "0"
_BEYOND_ASCII = bytes(range(128, 256))


def is_dbase(start: bytes) -> bool:
    return _START.match(start) is not None


def stated_size(path: Path) -> int:
    """Return the bytes that a DBF has, or that a DBC unpacks to, as its header states."""
    rows, header, record = _measures(path)
    return header + rows * record


def is_compressed(path: Path) -> bool:
    """Whether a file with a dBase header is a DBC: a checksum and a PKWare stream stand in place of its records."""
    with path.open("rb") as stream:
        stream.seek(_measures(path)[1])
        opening = stream.read(6)
    like_records = opening[:1] in b" *" and path.stat().st_size - stated_size(path) in (0, 1)
    return not like_records and re.fullmatch(rb"[\0\x01][\x04-\x06]", opening[4:]) is not None


def decompress(name: str, path: Path, target: Path) -> None:
    """Write a DBC as a DBF. The compiled library is far faster, and has no wheels for the newest Pythons."""
    if find_spec("datasus_dbc"):
        from datasus_dbc import decompress_bytes as expand  # Its `decompress` reads a file without a buffer.
    else:
        from dbctodbf import DBCDecompress

        expand = DBCDecompress().decompress
    try:
        content = expand(path.read_bytes())
    except (ValueError, EOFError, OSError) as error:
        raise DataError(
            text(
                "{name} is a damaged DBC file ({error}). It may be cut short: download it again.",
                name=name,
                error=error,
            )
        ) from None
    target.write_bytes(content)


def read_dbase(name: str, path: Path, request: Request, sampler: Sampler) -> RawTable:
    part, table = RawTable(name, unit="", usual_decimal="."), _described(name, path)
    starts = np.cumsum([1, *(field.length for field in table.fields)])
    if starts[-1] > table.header.recordlen or path.stat().st_size < stated_size(path):
        raise DataError(
            text(
                "{name} is a damaged DBF file: it does not hold the {n:,} records that its header describes. "
                "It may be cut short: download it again.",
                name=name,
                n=table.header.numrecords,
            )
        )
    fields = [(field, int(start)) for field, start in zip(table.fields, starts, strict=False) if field.type != _FLAGS]
    if memos := [f"'{field.name}'" for field, _ in fields if field.type in _MEMO]:
        part.remarks.findings.append(
            warning("dbf-memos", "Left out {columns}: memo fields are kept in another file.", columns=memos)
        )
    fields = [(field, start) for field, start in fields if field.type not in _MEMO]
    file = _text_file(name, path, table, fields, request)
    fields = [fields[at] for at in choose_columns(part, [_text(_raw_name(f), file) for f, _ in fields], request)]
    part.remarks.decisions += [text("dBase table, in {encoding}.", encoding=file.encoding), *accents_decision(file)]
    sampler.expect(table.header.numrecords)
    row_bytes = sum(8 + field.length for field, _ in fields)
    require_memory(name, 1.5 * table.header.numrecords * sampler.share * row_bytes, request.settings)
    cells = _read_cells(path, fields, part, sampler)
    for field, _ in fields:
        part.columns.append(_parsed(cells.pop(0), field, table, file))
    typed = zip(fields, part.names, part.columns, strict=True)
    keep_as_codes(part, [key for (field, _), key, own in typed if field.type in _TEXT and looks_like_codes(key, own)])
    return part


def _measures(path: Path) -> tuple[int, int, int]:
    """Return the number of records, and the bytes of the header and of a record."""
    with path.open("rb") as stream:
        return struct.unpack("<4xIHH", stream.read(12))


def _described(name: str, path: Path) -> Any:
    """Return a table's header and fields. Their names are in Latin-1, which keeps every byte."""
    from dbfread import DBF

    class Table(DBF):
        def _read_field_headers(self, infile: BinaryIO) -> None:
            """DATASUS may omit the mark that closes the list of fields."""
            super()._read_field_headers(BytesIO(infile.read(max(0, self.header.headerlen // 32 * 32 - 32))))

    try:
        return Table(str(path), encoding="latin-1", ignorecase=False, ignore_missing_memofile=True)
    except (ValueError, struct.error) as error:
        raise DataError(
            text("{name} is a damaged DBF file ({error}). Download or export it again.", name=name, error=error)
        ) from None


def _raw_name(field: Any) -> bytes:
    return field.name.encode("latin-1")


def _blocks(path: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Give the records' numbers, and their bytes with a row for each."""
    rows, header, record = _measures(path)
    step = _BLOCK // record
    with path.open("rb") as stream:
        stream.seek(header)
        for first in range(0, rows, step):
            block = np.frombuffer(stream.read(min(step, rows - first) * record), np.uint8).reshape(-1, record)
            yield np.arange(first + 1, first + 1 + len(block)), block


def _text_file(name: str, path: Path, table: Any, fields: list[tuple[Any, int]], request: Request) -> TextFile:
    """Settle the encoding by the first text with more than ASCII, and by the code page that the header names."""
    from dbfread.codepages import codepages

    texts = [_raw_name(field) for field, _ in fields]
    for _, block in _blocks(path):
        if block.max() > 127:
            for cells in (block[:, at : at + field.length] for field, at in fields if field.type in _TEXT):
                texts += [cell.tobytes().strip(b"\0 ") for cell in cells[(cells > 127).any(axis=1)][:200]]
        if not b"".join(texts).isascii():
            break
    whole = b"\n".join(written.rstrip(_BEYOND_ASCII) for written in texts)  # A field may end within a character.
    stated = codepages.get(table.header.language_driver, ["ascii"])[0]
    sample = b"\n".join(texts) if whole.isascii() else whole
    return text_file(name, path, sample, request, "cp1252" if stated == "ascii" else stated)


def _text(written: bytes, file: TextFile) -> str:
    try:
        return codecs.getincrementaldecoder(file.encoding)().decode(written.rstrip(b"\0 "))
    except UnicodeError:
        raise DataError(
            text(
                "{name}: {found} is not {encoding} text. Give the file's encoding, as in 'encoding: cp850' for DOS "
                "or 'encoding: latin-1'.",
                name=file.name,
                found=repr(written.strip()[:40]),
                encoding=file.encoding,
            )
        ) from None


def _read_cells(path: Path, fields: list[tuple[Any, int]], part: RawTable, sampler: Sampler) -> list[pa.ChunkedArray]:
    """Cut whole blocks of records into fields, which the library would do one cell at a time."""
    chunks: list[list[pa.Array]] = [[] for _ in fields]
    lines, deleted = [part.lines], 0
    for numbers, block in _blocks(path):
        live = block[:, 0] != ord("*")
        deleted += int((~live).sum())
        kept = live & sampler.likely(numbers)
        lines.append(numbers[kept])
        drawn = block if kept.all() else block[kept]
        for own, (field, start) in zip(chunks, fields, strict=True):
            content = pa.py_buffer(drawn[:, start : start + field.length].tobytes())
            own.append(pa.Array.from_buffers(pa.binary(field.length), len(drawn), [None, content]))
    part.lines = np.concatenate(lines)
    if deleted:
        part.remarks.findings.append(note("dbf-deleted", "Left out {n:row|rows} marked as deleted.", n=deleted))
    return [pa.chunked_array(own, pa.binary(field.length)) for own, (field, _) in zip(chunks, fields, strict=True)]


def _parsed(cells: pa.ChunkedArray, field: Any, table: Any, file: TextFile) -> pa.ChunkedArray:
    """Parse each distinct value once. One that is not of the field's type stays text, to be judged as in any file."""
    from dbfread import FieldParser

    parser = FieldParser(table)

    def parse(written: bytes) -> Any:
        if field.type in _TEXT:
            return _text(written, file)
        try:
            return parser.parse(field, written.replace(b"\0", b" ") if field.type in "NFDL" else written)
        except (ValueError, OverflowError, struct.error):
            return _text(written, file)

    distinct = pc.unique(cells)
    return column_of([parse(written) for written in distinct.to_pylist()]).take(pc.index_in(cells, distinct))
