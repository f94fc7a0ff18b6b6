"""Parse the kept bytes to typed columns."""

from igarape.findings import Finding, RowCount
from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job, Services
from igarape.pipeline.record import Notes, Origin
from igarape.sources.load import load_source
from igarape.study.schema import MAIN
from igarape.text import text


def run(job: Job, desk: Desk, services: Services) -> Notes:
    fetched = job.fetched or {}
    findings: list[Finding] = []
    rows: list[RowCount] = []
    for name, source in job.study.sources().items():
        reading = load_source(source, fetched[name].files, job.raw)
        desk.write_table(f"{name}.parquet", reading.table)
        findings += [*fetched[name].findings, *reading.findings]
        if name == MAIN:
            files = {each: list(kept.files) for each, kept in fetched.items()}
            desk.write_document("origin.json", Origin(files, reading.decisions))
            desk.write_document("settled.json", {"columns": list(reading.table), "settled": reading.settled})
            rows.append(RowCount(text("Read from the source"), len(reading.table)))
    return Notes(findings, rows)
