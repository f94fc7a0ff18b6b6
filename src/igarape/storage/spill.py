"""Tables that wait on disk, and are read as if they were in memory."""

import mmap
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from math import inf
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Any
from weakref import WeakSet, finalize

import numpy as np
import pandas as pd
import pyarrow as pa

SMALLEST_FILE, LARGEST_FILE, ALIGNMENT = 1 << 22, 1 << 29, 64
"""In bytes. Many tables share a file, since a process may have only a few hundred open."""
RELEASE_AFTER = 1 << 27
"""The bytes kept between two releases. Memory that is given back is slow to take again."""


class Spill:
    """Writes to files with no name in `folder`, and maps them. A file goes once nothing refers to its contents.

    The system loads a page when it is read, and may drop it at any time. `release` drops them all at once.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self._maps, self._lock, self._open = folder, WeakSet[mmap.mmap](), Lock(), ExitStack()
        self._current: tuple[IO[bytes], mmap.mmap] | None = None
        self._used = self._unreleased = 0
        finalize(self, self._open.close)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process makes files of its own."""
        return Spill, (self.folder,)

    def keep(self, table: pa.Table) -> pa.Table:
        _write_table(table, counter := pa.MockOutputStream())
        kept = pa.ipc.open_stream(pa.py_buffer(self._stored(counter.size(), partial(_write_table, table)))).read_all()
        self._unreleased += counter.size()
        if self._unreleased > RELEASE_AFTER:
            self.release()
        return kept

    def keep_texts(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the frame with its columns of text on disk. Stacking such frames copies no text."""
        texts = frame.select_dtypes("str")
        kept = self.keep(pa.table({name: pa.array(cells) for name, cells in texts.items()}))
        columns = {name: pd.array(kept[name], "str") if name in texts else cells for name, cells in frame.items()}
        return pd.DataFrame(columns, frame.index, copy=False)

    def numbers(self, parts: Iterable[np.ndarray], count: int, largest: float = inf) -> np.ndarray:
        """Return arrays of `count` whole numbers in all as one, which cannot be written to."""
        dtype = np.dtype(np.int32 if largest < 2**31 else np.int64)
        written = (np.ascontiguousarray(part, dtype).data for part in parts)
        return np.frombuffer(self._stored(dtype.itemsize * count, lambda file: file.writelines(written)), dtype)

    def holds(self, numbers: np.ndarray) -> bool:
        """Return whether these are as `numbers` gave them."""
        return isinstance(numbers.base, memoryview) and numbers.base.obj in self._maps

    def release(self) -> None:
        """Also give back what Arrow has freed, which it would keep for itself while NumPy asks for more."""
        self._unreleased = 0
        pa.default_memory_pool().release_unused()
        with self._lock:
            for each in self._maps if hasattr(mmap, "MADV_DONTNEED") else ():  # Windows drops them by itself.
                each.madvise(mmap.MADV_DONTNEED)

    def _stored(self, size: int, write: Callable[[IO[bytes]], object]) -> memoryview:
        """Have so many bytes written, in a new file if the last has no room, and return them."""
        with self._lock:
            room = len(self._current[1]) if self._current else 0
            if self._current is None or self._used + size > room:
                self._open.close()  # Its map lasts for as long as it is read.
                file: IO[bytes] = self._open.enter_context(TemporaryFile(dir=self.folder))  # noqa: SIM115
                file.truncate(max(size, SMALLEST_FILE, min(2 * room, LARGEST_FILE)))
                self._current, self._used = (file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)), 0
                self._maps.add(self._current[1])
            (file, mapped), start = self._current, self._used
            file.seek(start)
            write(file)
            file.flush()
            self._used += size + -size % ALIGNMENT
            return memoryview(mapped)[start : start + size]


def _write_table(table: pa.Table, stream: Any) -> None:
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
