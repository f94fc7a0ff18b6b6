"""Apply the study's steps, then the checks that waited for them."""

from igarape.findings import RowCount
from igarape.names import respellings
from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job, Services
from igarape.pipeline.record import Notes
from igarape.pipeline.stages.checking import check, waits_for_steps
from igarape.prepare.apply import apply_steps

SOURCE, PREPARED = "ingest/source.parquet", "table.parquet"


def run(job: Job, desk: Desk, services: Services) -> Notes:
    study, columns = job.data_study, desk.columns(SOURCE)
    dropped = desk.table("validate/dropped.parquet")["row"]
    if not study.prepare and dropped.empty and not respellings(columns, study.named_columns()):
        desk.copy(SOURCE, PREPARED)
        return Notes()
    prepared = apply_steps(
        desk.table(SOURCE).drop(index=dropped),
        study.prepare,
        sides=desk.tables("ingest/side-"),
        code=job.code,
        target=study.outcome,
        memory=services.memory,
    )
    desk.write_document("series.json", prepared.facts)
    table = prepared.table.rename(columns=respellings(list(prepared.table), study.named_columns()))
    notes = Notes()
    if study.prepare:
        checks = [each for each in study.checks if waits_for_steps(each, study, columns)]
        notes, failing = check(job, desk, table, checks, final=True)
        table = table.drop(index=failing) if len(failing) else table
    desk.write_table(PREPARED, table)
    counts: list[RowCount] = [*prepared.counts, *(notes.rows if len(table) < len(prepared.table) else ())]
    return Notes([*prepared.findings, *notes.findings], counts, notes.checks, notes.failure)
