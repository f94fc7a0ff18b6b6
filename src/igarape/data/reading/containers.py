"""Choosing the reader for a file by its content, and unpacking the files inside a zip or a gzip."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from igarape.core.errors import DataError, listed
from igarape.core.names import is_never_data
from igarape.core.spellings import fold
from igarape.core.text import text
from igarape.data.reading.capacity import Sampler, readable, require_memory
from igarape.data.reading.columnar import read_parquet
from igarape.data.reading.dbase import decompress, is_compressed, is_dbase, read_dbase, stated_size
from igarape.data.reading.decoding import TextFile, accents_decision, not_text, open_text
from igarape.data.reading.delimited import read_delimited
from igarape.data.reading.fixed_width import asking_for_layout, has_layout, read_fixed_width
from igarape.data.reading.foreign import refuse_by_members, refuse_by_start, refuse_by_streams
from igarape.data.reading.labelled import program_of, read_labelled
from igarape.data.reading.pages import read_page
from igarape.data.reading.raw_table import RawTable, Request
from igarape.data.reading.records import read_json
from igarape.data.reading.settings import ReadSettings
from igarape.data.reading.sheets import read_workbook
from igarape.storage.os_errors import reason_of

_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_DAMAGE = (zipfile.BadZipFile, OSError, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ASIDE = re.compile(
    r"readme|leia.?me|licen[csç][^.]*(\.(txt|rst))?$|metadat|dicion[aá]rio|.*\.(pdf|docx?|html?|xml|md|names|png|jpe?g)$"
    r"|.*\.(shp|shx|prj|cpg|sb[nx]|qix|qmd|qpj|fpt|dbt)$",
    re.I,
)
_JSON = re.compile(r"""(\s*(//|```).*\n)*\s*(\{\s*["'}/]|\[\s*([\[{"/\]]|-?[\d.]+\s*,|$))""")
_MARKUP = re.compile(
    r"\s*<(!doctype|\?xml|html|head|body|table|meta|div|!--|(style|script|link|form|font|center|span|h\d|br|p)[\s/>])",
    re.I,
)
_DEEPEST = 3
"""How many archives may lie inside one another."""


def unpacked(name: str, path: Path, request: Request, depth: int = 0) -> Generator[tuple[str, Path], None, None]:
    """Give the file itself, or each chosen file inside it. An unpacked file lasts until the next is asked for."""
    start = _start(name, path)
    opener = next((opener for magic, opener in _COMPRESSED.items() if re.match(magic, start)), None)
    try:
        if depth > _DEEPEST:
            raise DataError(
                text("{name} lies inside more than {most} archives. Unpack it first.", name=name, most=_DEEPEST)
            )
        if opener:
            with opener(path) as stream, _copy(name, stream, request.settings) as inner:
                yield from unpacked(name, inner, request, depth + 1)
        elif start.startswith(b"PK") and start[2:3] in b"\3\5" and not _is_workbook(name, path, request.settings):
            with zipfile.ZipFile(path) as archive:
                for member in _members(name, archive, request, nested=depth > 0):
                    with archive.open(member) as stream, _copy(name, stream, request.settings) as inner:
                        yield from unpacked(f"{name}/{member.filename}", inner, request, depth + 1)
        elif is_dbase(start) and is_compressed(path):
            with _expanded(name, path, request.settings) as inner:
                yield name, inner
        else:
            yield name, path
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno:  # bz2 reports damage as an OSError with no number.
            raise
        raise DataError(
            text("{name} cannot be unpacked ({error}). It may be cut short: download it again.", name=name, error=error)
        ) from None


def read_file(name: str, path: Path, request: Request, sampler: Sampler) -> list[RawTable]:
    """Read one unpacked file: a part, or one for each chosen sheet."""
    start = _start(name, path)
    if start.startswith(b"PAR1\x15"):
        return [read_parquet(name, path, request, sampler)]
    if is_dbase(start):
        return [read_dbase(name, path, request, sampler)]
    if program := program_of(start):
        return [read_labelled(name, path, program, request, sampler)]
    refuse_by_start(name, start)
    if start.startswith((b"PK\3", b"\xd0\xcf\x11\xe0")):
        try:
            return read_workbook(name, path, request, sampler)
        except DataError:
            refuse_by_streams(name, path)
            raise
    file = open_text(name, path, request)
    parts = _read_text(file, start.decode(file.encoding, "ignore").removeprefix("\ufeff"), request, sampler)
    for part in parts:
        part.remarks.decisions += accents_decision(file)
    return parts


def _read_text(file: TextFile, opening: str, request: Request, sampler: Sampler) -> list[RawTable]:
    if _MARKUP.match(opening):
        return read_page(file, request, sampler)
    if len(re.findall("[\x01-\x08\x0e-\x19]", opening)) > 3:
        raise not_text(file.name)
    if opening.rstrip("\0").count("\0") * 3 > len(opening):
        raise DataError(
            text(
                "{name} has zero bytes between its letters, as UTF-16 with no byte-order mark does. Set 'encoding: "
                "utf-16-le' (or, seldom, utf-16-be).",
                name=file.name,
            )
        )
    if _JSON.match(opening) and not request.settings.separator and not request.insists("layout"):
        return [read_json(file, request, sampler)]
    if has_layout(opening, request):
        return [read_fixed_width(file, request, sampler)]
    with asking_for_layout(file, request):
        return [read_delimited(file, request, sampler)]


def _start(name: str, path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(1024)
    except OSError as error:
        raise DataError(text("{name} cannot be opened: {reason}.", name=name, reason=reason_of(error))) from None


def _too_large(name: str, settings: ReadSettings) -> DataError:
    limit = readable(settings.limits.unpacked)
    return DataError(
        text(
            "{name} unpacks to more than the limit of {limit}. If you trust it, raise 'source.limits.unpacked'.",
            name=name,
            limit=limit,
        )
    )


def _is_workbook(name: str, path: Path, settings: ReadSettings) -> bool:
    with zipfile.ZipFile(path) as archive:
        if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
            refuse_by_members(name, archive.namelist())
            return False
        size = sum(member.file_size for member in archive.infolist())
    if size > settings.limits.unpacked:
        raise _too_large(name, settings)
    require_memory(name, 3 * size, settings, divisible=False)
    return True


def _members(name: str, archive: zipfile.ZipFile, request: Request, *, nested: bool) -> list[zipfile.ZipInfo]:
    files = {
        member.filename: member
        for member in archive.infolist()
        if not member.is_dir() and not is_never_data(member.filename)
    }
    tables = [file for file in files if not _ASIDE.match(PurePosixPath(file).name)] or list(files)
    patterns = request.settings.member or []
    chosen = sorted(file for file in files if any(_matches(file, pattern) for pattern in patterns))
    if not chosen and patterns and not ((nested or request.predicting) and len(tables) == 1):
        raise DataError(
            text(
                "{name} has no file that matches {patterns}. It holds {files}.",
                name=name,
                patterns=listed(patterns),
                files=listed(files) if files else text("nothing"),
            )
        )
    if not chosen and len(tables) != 1:
        raise DataError(
            text(
                "{name} holds {n} files that may be tables: {files}. Say which to read with 'member', as a name or as "
                "a pattern such as '*.csv'; several are stacked.",
                name=name,
                n=len(tables),
                files=listed(tables) if tables else text("none"),
            )
        )
    members = [files[file] for file in chosen or tables]
    if sum(member.file_size for member in members) > request.settings.limits.unpacked:
        raise _too_large(name, request.settings)
    if any(member.flag_bits & 1 for member in members):
        raise DataError(text("{name} is protected by a password. Unpack it first.", name=name))
    if methods := {member.compress_type for member in members}.difference(_ZIP_METHODS):
        method = (
            text("Deflate64, as Windows packs large files")
            if 9 in methods
            else text("the rare method {number:d}", number=min(methods))
        )
        raise DataError(
            text(
                "{name} is a zip packed with {method}. Unpack it first, with Windows or 7-Zip.",
                name=name,
                method=method,
            )
        )
    return members


def _matches(file: str, pattern: str) -> bool:
    spellings = fold(file), fold(PurePosixPath(file).name)
    return any(spelling == fold(pattern) or fnmatchcase(spelling, fold(pattern)) for spelling in spellings)


@contextmanager
def _scratch() -> Iterator[Path]:
    """Give a name of our own to unpack to: a member's name is never used as a path."""
    with TemporaryDirectory(prefix="igarape-") as folder:
        yield Path(folder) / "unpacked"


@contextmanager
def _expanded(name: str, dbc: Path, settings: ReadSettings) -> Iterator[Path]:
    if stated_size(dbc) > settings.limits.unpacked:
        raise _too_large(name, settings)
    require_memory(name, 2 * stated_size(dbc), settings, divisible=False)
    with _scratch() as path:
        decompress(name, dbc, path)
        yield path


@contextmanager
def _copy(name: str, stream: Any, settings: ReadSettings) -> Iterator[Path]:
    with _scratch() as path:
        with path.open("wb") as copy:
            while block := stream.read(1 << 20):
                if copy.tell() + len(block) > settings.limits.unpacked:
                    raise _too_large(name, settings)
                copy.write(block)
        yield path
