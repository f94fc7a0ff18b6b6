"""Tables that wait on disk, and are read as if they were in memory."""

import mmap
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import IO
from weakref import WeakSet

import numpy as np
import pyarrow as pa


class Spill:
    """Writes to files with no name in `folder`, and maps them. A file goes once nothing refers to its contents.

    The system loads a page when it is read, and may drop it at any time. `release` drops them all at once.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self._maps, self._lock = folder, WeakSet[mmap.mmap](), Lock()

    def table(self, parts: Iterable[pa.Table]) -> pa.Table | None:
        """Return tables of one schema as one, holding only one of them at a time; `None` if there are none."""
        with TemporaryFile(dir=self.folder) as file, ExitStack() as stack:
            writer = None
            for part in parts:
                writer = writer or stack.enter_context(pa.ipc.new_stream(file, part.schema))
                writer.write_table(part)
            stack.close()
            if writer is None:
                return None
            table = pa.ipc.open_stream(pa.py_buffer(self._mapped(file))).read_all()
        self.release()
        return table

    def keep(self, table: pa.Table) -> pa.Table:
        kept = self.table([table])
        return table if kept is None else kept

    def numbers(self, parts: Iterable[np.ndarray]) -> np.ndarray:
        """Return arrays of int64 as one, which cannot be written to."""
        with TemporaryFile(dir=self.folder) as file:
            for part in parts:
                file.write(np.ascontiguousarray(part, np.int64).data)
            return np.frombuffer(self._mapped(file), np.int64) if file.tell() else np.empty(0, np.int64)

    def holds(self, numbers: np.ndarray) -> bool:
        """Return whether these are as `numbers` gave them."""
        return isinstance(numbers.base, memoryview) and numbers.base.obj in self._maps

    def release(self) -> None:
        """Also give back what Arrow has freed, which it would keep for itself while NumPy asks for more."""
        pa.default_memory_pool().release_unused()
        with self._lock:
            for each in self._maps if hasattr(mmap, "MADV_DONTNEED") else ():  # Windows drops them by itself.
                each.madvise(mmap.MADV_DONTNEED)

    def _mapped(self, file: IO[bytes]) -> mmap.mmap:
        file.flush()
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with self._lock:
            self._maps.add(mapped)
        return mapped
