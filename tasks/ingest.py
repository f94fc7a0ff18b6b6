"""Parse the kept bytes to typed columns."""

from igarape.core.findings import Finding, RowCount
from igarape.core.text import text
from igarape.data.places.boundaries import read_boundaries
from igarape.data.places.settings import BOUNDARIES
from igarape.data.reading.capacity import is_large, require_room
from igarape.data.reading.columns import SPELLINGS
from igarape.data.reading.offsets import on_shared_clock, share_a_clock
from igarape.data.reading.parsed_files import ParsedFiles
from igarape.data.reading.read import Reading
from igarape.data.sources.load import load_source
from igarape.data.sources.settings import Source
from igarape.data.study import MAIN
from igarape.lifecycle.record import Notes, Origin
from igarape.pipeline.job import Job, Services
from igarape.pipeline.large_sources import Size
from igarape.pipeline.stage_io import StageIO
from igarape.storage.manifest import library_versions, product_digest
from igarape.storage.spill import Spill
from igarape.tasks.stage import stage


@stage(writes=["source.parquet", "side-*.parquet", "boundaries.parquet", "origin.json", "schema.json", "size.json"])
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
        reading = readings[name] = _read(job, io, name, source, services)
        findings += [*fetched[name].findings, *(each for each in reading.findings if each.code != SPELLINGS)]
    shifts, moved = share_a_clock([reading.inferred_schema for reading in readings.values()])
    findings += moved
    for (name, reading), own in zip(readings.items(), shifts, strict=True):
        if reading.blocks:
            io.write_blocks(f"{name}.parquet", reading.table, (on_shared_clock(each, own) for each in reading.blocks()))
            io.write_document("size.json", Size(reading.size))
        else:
            io.write_table(f"{name}.parquet", on_shared_clock(reading.table, own))
    if (main := readings.get(MAIN)) is None:
        return Notes(findings)
    files = {each: list(kept.files) for each, kept in fetched.items()}
    io.write_document("origin.json", Origin(files, main.decisions))
    io.write_document("schema.json", {"columns": list(main.table), "settled": main.inferred_schema})
    said = text("Read {rows} rows of {columns} columns.", rows=main.rows, columns=main.table.shape[1])
    return Notes(findings, [RowCount(text("Read from the source"), main.rows)], account=[said])


def _read(job: Job, io: StageIO, name: str, source: Source, services: Services) -> Reading:
    """A large source waits on disk. Of several files, only those that were not parsed before are."""
    files = (job.fetched or {})[name].files
    large = name == MAIN and is_large(((file.name, file.size) for file in files), source)
    spill = Spill(io.folder.parent) if large else None
    recipe = [source.model_dump(mode="json", exclude={"citation", "licence"}), product_digest(), library_versions()]
    digests = {job.raw.path(file): file.digest for file in files}
    parsed = ParsedFiles(job.workspace.parsed(job.name), digests, recipe, services.parallel_map)
    reading = load_source(source, files, job.raw, spill, parsed if len(files) > 1 else None)
    if not reading.blocks:
        size = int(reading.table.memory_usage().sum())
        require_room(reading.table.shape, size, source.limits.memory, held=size)
    return reading
