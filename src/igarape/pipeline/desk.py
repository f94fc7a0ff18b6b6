"""A stage's only way to its files: it reads what was hashed for it, and writes to its own folder."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import pyarrow.parquet as pq

from igarape.store.documents import from_json, to_json
from igarape.store.outputs import Outputs, StageStore
from igarape.store.tables import read_parquet, write_parquet

T = TypeVar("T")


@dataclass(frozen=True)
class Desk:
    store: StageStore
    inputs: dict[str, Outputs]
    folder: Path

    def names(self, prefix: str) -> list[str]:
        return [name for name in self.inputs if name.startswith(prefix)]

    def read(self, name: str) -> bytes:
        return self.store.read(self.inputs[name], name.partition("/")[2])

    def digest(self, name: str) -> str:
        return self.inputs[name].files[name.partition("/")[2]]

    def document(self, shape: type[T], name: str) -> T:
        return from_json(shape, self.read(name))

    def table(self, name: str) -> pd.DataFrame:
        """Return an input table, or an empty one for a kind that lacks the stage which makes it."""
        if name not in self.inputs:
            return pd.DataFrame()
        with self._open(name) as stream:
            return read_parquet(self.store.local(self.inputs[name], name.partition("/")[2]) or stream)

    def columns(self, name: str) -> list[str]:
        with self._open(name) as stream:
            return pq.read_schema(stream).names

    def tables(self, prefix: str) -> dict[str, pd.DataFrame]:
        return {name.removeprefix(prefix).removesuffix(".parquet"): self.table(name) for name in self.names(prefix)}

    def write(self, name: str, data: bytes) -> None:
        self._target(name).write_bytes(data)

    def write_document(self, name: str, value: Any) -> None:
        self.write(name, to_json(value))

    def write_table(self, name: str, frame: pd.DataFrame) -> None:
        write_parquet(frame, self._target(name))

    def copy(self, name: str, to: str) -> None:
        with self._open(name) as stream, self._target(to).open("wb") as target:
            shutil.copyfileobj(stream, target, 1 << 22)

    def _open(self, name: str) -> Any:
        return self.store.open(self.inputs[name], name.partition("/")[2])

    def _target(self, name: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path
