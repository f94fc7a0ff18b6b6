"""Parse the kept bytes to typed columns."""

import pandas as pd

from igarape.errors import DataError
from igarape.findings import Finding, RowCount
from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job, Services
from igarape.pipeline.record import Notes, Origin
from igarape.sources.load import load_source
from igarape.sources.reading.capacity import COPIES, free_memory, readable
from igarape.sources.settings import Source
from igarape.study.schema import MAIN
from igarape.text import text


def run(job: Job, desk: Desk, services: Services) -> Notes:
    fetched = job.fetched or {}
    findings: list[Finding] = []
    rows: list[RowCount] = []
    for name, source in job.study.sources().items():
        reading = load_source(source, fetched[name].files, job.raw)
        _require_room(reading.table, source)
        desk.write_table(f"{name}.parquet", reading.table)
        findings += [*fetched[name].findings, *reading.findings]
        if name == MAIN:
            files = {each: list(kept.files) for each, kept in fetched.items()}
            desk.write_document("origin.json", Origin(files, reading.decisions))
            desk.write_document("settled.json", {"columns": list(reading.table), "settled": reading.settled})
            rows.append(RowCount(text("Read from the source"), len(reading.table)))
    return Notes(findings, rows)


def _require_room(table: pd.DataFrame, source: Source) -> None:
    """A table that could be read may still be too large for the stages that copy and encode it."""
    size = int(table.memory_usage().sum())
    needed, room = COPIES * size, source.limits.memory or free_memory() + size
    if needed > room:
        raise DataError(
            f"A study of {len(table):,} rows and {table.shape[1]:,} columns takes about {readable(needed)} of memory, "
            f"and there is {readable(room)}. Ask for fewer columns ('columns: [a, b]') or a sample of the rows "
            f"('sample: {0.8 * room / needed:.2g}') in 'source'. To try anyway, raise 'source.limits.memory'."
        )
