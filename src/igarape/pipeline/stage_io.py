"""A stage's only way to its files: it reads the inputs that it declared, and writes to its own folder."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import pyarrow.parquet as pq

from igarape.pipeline.plan import matches
from igarape.storage.documents import from_json, to_json
from igarape.storage.outputs import Outputs, StageStore
from igarape.storage.tables import read_blocks, read_head, read_parquet, shape_of, write_blocks, write_parquet

T = TypeVar("T")


@dataclass(frozen=True)
class StageIO:
    """Inputs are named `stage/file`, and outputs `file`. One that matches no pattern of its side is an error."""

    store: StageStore
    inputs: dict[str, Outputs]
    folder: Path
    reads: Sequence[str] = ("*",)
    writes: Sequence[str] = ("*",)

    def has(self, name: str) -> bool:
        """Return whether a declared input exists: a kind may lack the stage that makes it."""
        if not matches(name, self.reads):
            raise LookupError(f"'{name}' is not among this stage's `reads`.")
        return name in self.inputs

    def names(self, prefix: str) -> list[str]:
        return [name for name in self.inputs if name.startswith(prefix)]

    def read(self, name: str) -> bytes:
        return self.store.read(*self._place(name))

    def digest(self, name: str) -> str:
        outputs, file = self._place(name)
        return outputs.files[file]

    def document(self, shape: type[T], name: str) -> T:
        return from_json(shape, self.read(name))

    def table(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        with self.store.open(*self._place(name)) as stream:
            return read_parquet(self.store.local(*self._place(name)) or stream, columns)

    def blocks(self, name: str, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        with self.store.open(*self._place(name)) as stream:
            yield from read_blocks(self.store.local(*self._place(name)) or stream, columns)

    def table_if_any(self, name: str) -> pd.DataFrame:
        """Return a declared input, or an empty table for a kind that has no rows, such as a simulation."""
        return self.table(name) if self.has(name) else pd.DataFrame()

    def head(self, name: str, rows: int) -> pd.DataFrame:
        with self.store.open(*self._place(name)) as stream:
            return read_head(stream, rows)

    def shape(self, name: str) -> tuple[int, int]:
        with self.store.open(*self._place(name)) as stream:
            return shape_of(stream)

    def columns(self, name: str) -> list[str]:
        with self.store.open(*self._place(name)) as stream:
            return pq.read_schema(stream).names

    def tables(self, prefix: str) -> dict[str, pd.DataFrame]:
        return {name.removeprefix(prefix).removesuffix(".parquet"): self.table(name) for name in self.names(prefix)}

    def write(self, name: str, data: bytes) -> None:
        self._target(name).write_bytes(data)

    def write_document(self, name: str, value: Any) -> None:
        self.write(name, to_json(value))

    def write_table(self, name: str, frame: pd.DataFrame) -> None:
        write_parquet(frame, self._target(name))

    def write_blocks(self, name: str, empty: pd.DataFrame, blocks: Iterable[pd.DataFrame]) -> None:
        write_blocks(empty, blocks, self._target(name))

    def copy(self, name: str, to: str) -> None:
        with self.store.open(*self._place(name)) as stream, self._target(to).open("wb") as target:
            shutil.copyfileobj(stream, target, 1 << 22)

    def _place(self, name: str) -> tuple[Outputs, str]:
        if not self.has(name):
            raise LookupError(f"No earlier stage wrote '{name}'.")
        return self.inputs[name], name.partition("/")[2]

    def _target(self, name: str) -> Path:
        if not matches(name, self.writes):
            raise LookupError(f"'{name}' is not among this stage's `writes`.")
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path
