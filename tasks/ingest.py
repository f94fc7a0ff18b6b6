"""Parse the kept bytes to typed columns."""

import pandas as pd

from igarape.core.errors import DataError
from igarape.core.findings import Finding, RowCount
from igarape.core.text import text
from igarape.data.places.boundaries import read_boundaries
from igarape.data.places.settings import BOUNDARIES
from igarape.data.reading.capacity import COPIES, free_memory, readable
from igarape.data.reading.columns import SPELLINGS
from igarape.data.reading.offsets import share_a_clock
from igarape.data.sources.load import load_source
from igarape.data.sources.settings import Source
from igarape.data.study import MAIN
from igarape.lifecycle.record import Notes, Origin
from igarape.pipeline.job import Job, Services
from igarape.pipeline.stage_io import StageIO
from igarape.tasks.stage import stage


@stage(writes=["source.parquet", "side-*.parquet", "boundaries.parquet", "origin.json", "schema.json"])
def ingest(job: Job, io: StageIO, services: Services) -> Notes:
    """Parse the raw snapshots of the source and of any table that it joins, into typed columns."""
    fetched = job.fetched or {}
    findings: list[Finding] = []
    readings = {}
    for name, source in job.study.sources().items():
        if name == BOUNDARIES:
            outlines = read_boundaries([(file.name, job.raw.verified(file)) for file in fetched[name].files])
            io.write_table(f"{name}.parquet", outlines)
            continue
        reading = readings[name] = load_source(source, fetched[name].files, job.raw)
        _require_room(reading.table, source)
        findings += [*fetched[name].findings, *(each for each in reading.findings if each.code != SPELLINGS)]
    findings += share_a_clock([(reading.table, reading.inferred_schema) for reading in readings.values()])
    for name, reading in readings.items():
        io.write_table(f"{name}.parquet", reading.table)
    if (main := readings.get(MAIN)) is None:
        return Notes(findings)
    files = {each: list(kept.files) for each, kept in fetched.items()}
    io.write_document("origin.json", Origin(files, main.decisions))
    io.write_document("schema.json", {"columns": list(main.table), "settled": main.inferred_schema})
    said = text("Read {rows} rows of {columns} columns.", rows=len(main.table), columns=main.table.shape[1])
    return Notes(findings, [RowCount(text("Read from the source"), len(main.table))], account=[said])


def _require_room(table: pd.DataFrame, source: Source) -> None:
    """A table that could be read may still be too large for the stages that copy and encode it."""
    size = int(table.memory_usage().sum())
    needed, room = COPIES * size, source.limits.memory or free_memory() + size
    if needed > room:
        raise DataError(
            text(
                "A study of {rows} rows and {columns} columns takes about {needed} of memory, and there is {room}. Ask "
                "for fewer columns ('columns: [a, b]') or a sample of the rows ('sample: {share}') in 'source'. "
                "To try anyway, raise 'source.limits.memory'.",
                rows=len(table),
                columns=table.shape[1],
                needed=readable(needed),
                room=readable(room),
                share=f"{0.8 * room / needed:.2g}",
            )
        )
