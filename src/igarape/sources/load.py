"""From a source and its snapshots to one table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from igarape.findings import note
from igarape.sources.reading.read import Reading, read_files
from igarape.sources.settings import Source
from igarape.sources.tables import shipped_table, simulated_table, typed_table
from igarape.store.raw import RawStore, Snapshot


def load_source(source: Source, files: Sequence[Snapshot], raw: RawStore) -> Reading:
    """Read what `fetch` kept, or make the table of a source that has no file."""
    if source.dataset is not None:
        return _read_table(shipped_table(source.dataset), source.dataset, source)
    if source.rows is not None:
        return _read_table(typed_table(source.rows), "source.rows", source)
    if source.generate is not None:
        reading = _read_table(simulated_table(source.generate), "source.generate", source)
        simulated = note("simulated", "This data is simulated, not observed.")
        return replace(reading, findings=[simulated, *reading.findings])
    return read_files([(file.name, raw.verified(file)) for file in files], source)


def _read_table(table: pd.DataFrame, name: str, source: Source) -> Reading:
    """Go through the reader, so that `types` and `missing` apply and `predict` learns the columns, as for a file."""
    with TemporaryDirectory() as folder:
        file = Path(folder) / "table.parquet"
        table.to_parquet(file, index=False, compression=None)
        return read_files([(name, file)], source)
