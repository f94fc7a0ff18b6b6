"""The tables of a source's files as they were parsed, kept so that a file which has not changed is not parsed again.

Types are given later, across all the files at once, so what is kept depends on one file alone.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path

import pyarrow as pa

from igarape.core.digests import digest_of_file, digest_of_value
from igarape.core.text import Text
from igarape.data.reading.publishers import Publisher
from igarape.data.reading.raw_table import RawTable, Remarks
from igarape.storage.documents import from_json, to_json
from igarape.storage.files import replacing

_OPTIONS = pa.ipc.IpcWriteOptions(compression="lz4")
_LIST = "parts.json"


@dataclass(frozen=True)
class _About:
    """What giving types needs of a `RawTable`, besides its cells."""

    name: str
    unit: str
    headers: list[str]
    names: list[str]
    headerless: bool
    usual_decimal: str | None
    decimals: set[str]
    day_orders: set[bool]
    publisher: Publisher
    remarks: Remarks
    sheet: str | None
    sheet_in_doubt: bool
    advice: dict[int, Text]


@dataclass(frozen=True)
class _Kept:
    key: str
    parts: list[_About]
    digests: list[str]


@dataclass(frozen=True)
class ParsedFiles:
    """`folder` gets a folder for each raw file, named by its entry in `digests`.

    `recipe` is all else that parsing depends on, as JSON values: the settings, the code and the libraries.
    """

    folder: Path
    digests: Mapping[Path, str]
    recipe: object

    def tables(self, name: str, path: Path, parse: Callable[[], list[RawTable]]) -> list[RawTable]:
        """Return a file's tables: as they were kept, if they are intact, and else from `parse`."""
        place, key = self.folder / self.digests[path], digest_of_value([name, self.recipe])
        with suppress(OSError, ValueError):
            kept = from_json(_Kept, (place / _LIST).read_bytes())
            files = [place / f"{number}.arrow" for number in range(len(kept.parts))]
            if kept.key == key and list(map(digest_of_file, files)) == kept.digests:
                return list(map(_load, kept.parts, files))
        parts = parse()
        place.mkdir(parents=True, exist_ok=True)
        digests = [_save(part, place / f"{number}.arrow") for number, part in enumerate(parts)]
        about = [_About(*(getattr(part, each.name) for each in fields(_About))) for part in parts]
        with replacing(place / _LIST) as partial:
            partial.write_bytes(to_json(_Kept(key, about, digests)))
        return parts


def _save(part: RawTable, file: Path) -> str:
    table = pa.table([part.lines, *part.columns], list(map(str, range(len(part.columns) + 1))))
    with (
        replacing(file) as partial,
        partial.open("wb") as stream,
        pa.ipc.new_stream(stream, table.schema, options=_OPTIONS) as writer,
    ):
        writer.write_table(table)
    return digest_of_file(file)


def _load(about: _About, file: Path) -> RawTable:
    with file.open("rb") as stream:
        lines, *columns = pa.ipc.open_stream(stream).read_all().columns
    return RawTable(**vars(about), columns=columns, lines=lines.to_numpy())
