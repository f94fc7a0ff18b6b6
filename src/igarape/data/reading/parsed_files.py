"""The tables of a source's files as they were parsed, kept so that a file which has not changed is not parsed again.

Types are given later, across all the files at once, so what is kept depends on one file alone.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from igarape.core.digests import digest_of_file, digest_of_value
from igarape.core.errors import DataError
from igarape.core.text import Text
from igarape.core.threads import ParallelMap
from igarape.data.reading.blockwise import BLOCK_CELLS
from igarape.data.reading.publishers import Publisher
from igarape.data.reading.raw_table import RawTable, Remarks
from igarape.storage.documents import from_json, to_json
from igarape.storage.files import replacing
from igarape.storage.spill import Spill

_OPTIONS = pa.ipc.IpcWriteOptions(compression="lz4")
_LIST = "parts.json"
Parse = Callable[[str, Path], Iterable[RawTable]]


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
    `parallel_map` spreads work over a cluster.
    """

    folder: Path
    digests: Mapping[Path, str]
    recipe: object
    parallel_map: ParallelMap | None = None

    def parse_ahead(self, files: Sequence[tuple[str, Path]], parse: Parse) -> None:
        """Have the cluster's workers parse and keep the files that are not kept yet, if there is a cluster."""
        if self.parallel_map and (new := [file for file in files if self._kept(*file) is None]):
            self.parallel_map(partial(replace(self, parallel_map=None)._try_to_keep, parse), new)

    def tables(self, name: str, path: Path, parse: Parse, spill: Spill | None) -> list[RawTable]:
        """Return a file's tables: as they were kept, if they are intact, and else from `parse`."""
        if kept := self._kept(name, path):
            files = [self._part(path, number) for number in range(len(kept.parts))]
            with suppress(OSError, ValueError):
                if list(map(digest_of_file, files)) == kept.digests:
                    return list(map(partial(_load, spill=spill), kept.parts, files))
        return self._keep(name, path, parse)

    def _try_to_keep(self, parse: Parse, file: tuple[str, Path]) -> None:
        """A worker may not see the workspace, or have the memory. What it leaves, `tables` parses or refuses."""
        with suppress(OSError, DataError):
            self._keep(*file, parse)

    def _keep(self, name: str, path: Path, parse: Parse) -> list[RawTable]:
        parts = list(parse(name, path))
        digests = [_save(part, self._part(path, number)) for number, part in enumerate(parts)]
        about = [_About(*(getattr(part, each.name) for each in fields(_About))) for part in parts]
        with replacing(self.folder / self.digests[path] / _LIST) as listing:
            listing.write_bytes(to_json(_Kept(digest_of_value([name, self.recipe]), about, digests)))
        return parts

    def _kept(self, name: str, path: Path) -> _Kept | None:
        with suppress(OSError, ValueError):
            kept = from_json(_Kept, (self.folder / self.digests[path] / _LIST).read_bytes())
            if kept.key == digest_of_value([name, self.recipe]):
                return kept
        return None

    def _part(self, path: Path, number: int) -> Path:
        return self.folder / self.digests[path] / f"{number}.arrow"


def _save(part: RawTable, file: Path) -> str:
    table = pa.table([part.lines, *part.columns], list(map(str, range(len(part.columns) + 1))))
    with (
        replacing(file) as written,
        written.open("wb") as stream,
        pa.ipc.new_stream(stream, table.schema, options=_OPTIONS) as writer,
    ):
        writer.write_table(table, max(1, BLOCK_CELLS // table.num_columns))
    return digest_of_file(file)


def _load(about: _About, file: Path, spill: Spill | None) -> RawTable:
    with file.open("rb") as stream:
        batches = pa.ipc.open_stream(stream)
        kept = [spill.keep(pa.table(each)) for each in batches] if spill else []
        lines, *columns = (pa.concat_tables(kept) if kept else batches.read_all()).columns
    numbers = spill.numbers((each.to_numpy() for each in lines.chunks), len(lines)) if spill else lines.to_numpy()
    return RawTable(**vars(about), columns=columns, lines=numbers)
