"""Tables too large for the computer: a refusal before the work starts, and the sample that is the way out."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
from pandas.util import hash_array
from pydantic import ByteSize

from igarape.core.errors import DataError
from igarape.core.findings import Finding, warning
from igarape.core.text import Label, Text, text
from igarape.data.reading.raw_table import RawTable
from igarape.data.reading.settings import ReadSettings

COPIES = 4
"""How many times its own size a table takes at the peak of a run."""
MOST_CELLS = 500_000_000
"""The cells of a table that a step grows, unless the study says how much memory it may take."""
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
LARGE_FROM = 256 << 20
"""In bytes of text. With `limits.memory`, an eighth of that if it is less."""
_PACKED, _SHRINKS = (".zip", ".gz", ".bz2", ".xz", ".dbc", ".parquet", ".xlsx", ".ods"), 5


def is_large(sizes: Iterable[tuple[str, int]], settings: ReadSettings) -> bool:
    """Return whether files, given by name and bytes, are to be read in blocks."""
    size = sum(size * (_SHRINKS if name.lower().endswith(_PACKED) else 1) for name, size in sizes)
    return settings.sample is None and size > min(LARGE_FROM, (settings.limits.memory or 8 * LARGE_FROM) / 8)


def free_memory() -> int:
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # psutil reports the host, even inside a container.
        return min(free, int(_CONTAINER_LIMIT.read_text()))
    return free


def readable(size: float) -> str:
    """Write a size in bytes as `limits` takes it, which is with a decimal point in any language."""
    return ByteSize(size).human_readable(separator=" ")


def require_memory(name: Label, needed: float, settings: ReadSettings, *, divisible: bool = True) -> None:
    """Refuse to read what would not fit. `divisible` says whether this format can be read in part."""
    limit = settings.limits.memory or free_memory()
    if needed > limit:
        share = max(0.001, math.floor(500 * limit / needed) / 1000)
        less = text(
            "fewer columns ('columns: [a, b]') or a sample of the rows ('sample: {share}') in 'source'",
            share=str(share),
        )
        raise DataError(
            text(
                "{name} would take about {needed} of memory to read, and {room}. {advice} To try anyway, raise "
                "'source.limits.memory'.",
                name=name,
                needed=readable(needed),
                room=_room(limit, settings.limits.memory),
                advice=text("Ask for {less}.", less=less)
                if divisible
                else text("Save it as CSV or Parquet and ask for {less}.", less=less),
            )
        )


def require_room(shape: tuple[int, int], size: int, allowed: int | None, held: int = 0) -> None:
    """Refuse a table of `size` bytes, of which `held` are in memory, if the stages could not copy and encode it."""
    needed, room = COPIES * size, allowed or free_memory() + held
    if needed > room:
        raise DataError(
            text(
                "A study of {rows} rows and {columns} columns takes about {needed} of memory, and there is {room}. Ask "
                "for fewer columns ('columns: [a, b]') or a sample of the rows ('sample: {share}') in 'source'. "
                "To try anyway, raise 'source.limits.memory'.",
                rows=shape[0],
                columns=shape[1],
                needed=readable(needed),
                room=readable(room),
                share=f"{0.8 * room / needed:.2g}",
            )
        )


def _room(size: float, allowed: int | None) -> Text:
    return text("{size} is allowed", size=readable(size)) if allowed else text("{size} is free", size=readable(size))


def excess(
    rows: int, columns: int, needed: float, *, most_cells: float, allowed: int | None = None, held: float = 0
) -> Text | None:
    """Describe a table that is yet to be made, with the limit that it would pass. Return None if it fits.

    Making it takes `needed` bytes, of which `held` are in use already. `allowed` bytes replace the free memory.
    """
    size = text("{rows:,} rows by {columns:,} columns", rows=rows, columns=columns)
    room = allowed or free_memory() + held
    if rows * columns > most_cells:
        return text(
            "{size} are {cells:,} cells, and the limit is {most:,}", size=size, cells=rows * columns, most=most_cells
        )
    if needed > room:
        return text(
            "{size} take about {needed} of memory, and {room}",
            size=size,
            needed=readable(needed),
            room=_room(room, allowed),
        )
    return None


@dataclass
class Sampler:
    """Gives every row a fixed lottery number, so that a sample is drawn while reading, and is the same each time."""

    size: float | None
    file: int = 0
    """Which of the stacked files is being read."""
    share: float = 1.0
    """The rows whose numbers fall under this are worth holding."""

    def expect(self, rows: float) -> None:
        """Learn roughly how many rows the next file has."""
        if self.size is not None:
            self.share = self.size if self.size < 1 else min(1.0, (2 * self.size + 100) / max(rows, 1))

    def likely(self, lines: np.ndarray) -> np.ndarray:
        return np.ones(len(lines), bool) if self.share == 1 else _lottery(lines, self.file) < self.share

    def draw(self, parts: list[RawTable]) -> None:
        """Keep only the sample among the rows read so far."""
        if self.size is None:
            return
        numbers = [_lottery(part.lines, part.file) for part in parts]
        ranked = np.sort(np.concatenate(numbers))
        cut = self.size if self.size < 1 else ranked[int(self.size)] if len(ranked) > self.size else 1.0
        for part, own in zip(parts, numbers, strict=True):
            part.keep_rows(own < cut)

    def findings(self, rows: int) -> list[Finding]:
        if self.size is None or (self.size >= 1 and rows < self.size):
            return []
        return [warning("sample", "Only a random sample of {n:row|rows} was read, as 'sample' asks.", n=rows)]


def _lottery(lines: np.ndarray, file: int) -> np.ndarray:

    return hash_array(lines.astype(np.uint64) + np.uint64(file << 40)) / 2.0**64
