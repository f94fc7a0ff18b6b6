"""From a source and its snapshots to one table."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from igarape.core.errors import DataError
from igarape.core.findings import note
from igarape.core.text import text
from igarape.data.fetching.addresses import YEAR
from igarape.data.reading.parsed_files import ParsedFiles
from igarape.data.reading.read import Reading, read_files
from igarape.data.sources.portals.sidra import Sidra
from igarape.data.sources.settings import Source
from igarape.data.sources.sidra_query import AGGREGATES, Query
from igarape.data.sources.tables import shipped_table, simulated_table, typed_table
from igarape.storage.raw import RawStore, Snapshot
from igarape.storage.spill import Spill


def load_source(
    source: Source,
    files: Sequence[Snapshot],
    raw: RawStore,
    spill: Spill | None = None,
    parsed: ParsedFiles | None = None,
) -> Reading:
    """Read what `fetch` kept, or make the table of a source that has no file. See `read_files` for the last two."""
    if source.dataset is not None:
        return _read_table(shipped_table(source.dataset), source.dataset, source)
    if source.rows is not None:
        return _read_table(typed_table(source.rows), "source.rows", source)
    if source.generate is not None:
        reading = _read_table(simulated_table(source.generate), "source.generate", source)
        simulated = note("simulated", "This data is simulated, not observed.")
        return replace(reading, findings=[simulated, *reading.findings])
    paths = [(file.name, raw.verified(file)) for file in files]
    if files and (query := _query_behind(source, files[0].address)):
        return _read_aggregates(paths, query, source)
    return read_files(paths, source, spill=spill, parsed=parsed)


def _query_behind(source: Source, address: str) -> Query | None:
    """Return the query that a kept file answers, if it came from IBGE's aggregates API. Its period may be another."""
    if AGGREGATES not in address or not address.startswith("http"):
        return None
    if isinstance(sidra := source.portal, Sidra):
        return sidra.query(sidra.periods[0])
    return Query.from_address(source.url.replace(YEAR, "2000")) if source.url else None


def _read_aggregates(replies: list[tuple[str, Path]], query: Query, source: Source) -> Reading:
    """Read replies of IBGE's aggregates API in SIDRA's layout. The kept bytes stay as IBGE sent them."""
    with TemporaryDirectory() as folder:
        copies = [(name, Path(folder) / f"{number}.json") for number, (name, _) in enumerate(replies)]
        for (name, reply), (_, copy) in zip(replies, copies, strict=True):
            try:
                records = query.as_sidra(json.loads(reply.read_bytes()))
            except (ValueError, LookupError, TypeError, AttributeError):
                raise DataError(
                    text(
                        "{name}: IBGE's reply holds no table of values. Check that SIDRA has data for the query's "
                        "codes and periods, or try again later.",
                        name=name,
                    )
                ) from None
            copy.write_text(json.dumps(records, ensure_ascii=False), "utf-8")
        return read_files(copies, source)


def _read_table(table: pd.DataFrame, name: str, source: Source) -> Reading:
    """Go through the reader, so that `types` and `missing` apply and `predict` learns the columns, as for a file."""
    with TemporaryDirectory() as folder:
        file = Path(folder) / "table.parquet"
        table.to_parquet(file, index=False, compression=None)
        return read_files([(name, file)], source)
