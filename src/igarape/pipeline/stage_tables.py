"""The tables that a run's stages left, by names such as `split/test`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from igarape.core.errors import IgarapeError, nearest
from igarape.core.text import text
from igarape.pipeline.plan import StageResults, inputs_of
from igarape.storage.outputs import StageStore

if TYPE_CHECKING:
    import pandas as pd

    from igarape.pipeline.stage_io import StageIO

TRANSFORMER = "features/transformer.skops"


@dataclass(frozen=True)
class StageTables:
    """Those of `features` are computed when asked for: every fold and model encodes for itself, so none is stored."""

    study: str
    store: StageStore
    done: StageResults

    @property
    def files(self) -> dict[str, str]:
        """The file that each table is read or computed from, in the stages' order."""
        found: dict[str, str] = {}
        for file in inputs_of(["*.parquet", TRANSFORMER], self.done):
            encoded = {f"features/{side}": f"split/{side}.parquet" for side in ("train", "test")}
            found |= encoded if file == TRANSFORMER else {_short(file): file}
        return found

    def read(self, name: str, rows: int | None = None) -> "pd.DataFrame":
        """Return a table, or its first `rows`."""
        file = self._file(name)
        table = self._io.head(file, rows) if rows else self._io.table(file)
        if not name.startswith("features/"):
            return table
        from igarape.lifecycle.model import open_stored

        return open_stored(self._io.read(TRANSFORMER)).table(table)[:rows]

    def rows(self, name: str) -> int:
        return self._io.shape(self._file(name))[0]

    def place(self, name: str) -> str | None:
        """Return where a table is stored; `None` for one that is computed."""
        file = self._file(name)
        return None if name.startswith("features/") else self.store.place(self._io.inputs[file], file.partition("/")[2])

    @property
    def _io(self) -> "StageIO":
        from igarape.pipeline.stage_io import StageIO  # with pandas, which an unchanged run does not import

        return StageIO(self.store, inputs_of(["*"], self.done), Path())

    def _file(self, name: str) -> str:
        if (file := self.files.get(_short(name))) is None:
            ending = [each for each in self.files if each.endswith(f"/{name}")]
            raise IgarapeError(
                text(
                    "{study} has no table '{name}'. {hint}",
                    study=self.study,
                    name=name,
                    hint=nearest(name, ending or self.files),
                )
            )
        return file


def _short(file: str) -> str:
    return file.removesuffix(".parquet").replace("/tables/", "/")
