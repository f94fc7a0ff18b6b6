"""Give each label one spelling, and apply the study's steps, then the checks that waited for them."""

from igarape.errors import StudyError, nearest
from igarape.features.labels import unify_labels
from igarape.findings import RowCount
from igarape.names import find_column, respellings
from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job, Services
from igarape.pipeline.record import Notes
from igarape.pipeline.stages.checking import check, waits_for_steps
from igarape.prepare.apply import apply_steps
from igarape.prepare.settings import side_name
from igarape.prepare.steps.join import JOINED, joined_columns
from igarape.study.schema import DataStudy

SOURCE, PREPARED = "ingest/source.parquet", "table.parquet"


def run(job: Job, desk: Desk, services: Services) -> Notes:
    study, columns = job.data_study, desk.columns(SOURCE)
    dropped = desk.table("validate/dropped.parquet")["row"]
    read = desk.table(SOURCE)
    source = unify_labels(read.drop(index=dropped) if len(dropped) else read, study)
    del read
    desk.write_document("labels.json", {"labels": source.labels, "merged_labels": source.merged})
    if not (study.prepare or len(dropped) or source.findings or respellings(columns, study.named_columns())):
        _require_kept_columns(study, columns)
        desk.copy(SOURCE, PREPARED)
        return Notes()
    sides = desk.tables("ingest/side-")
    prepared = apply_steps(
        source.table,
        study.prepare,
        sides=sides,
        merged_labels=source.merged,
        code=job.code,
        target=study.outcome,
        memory=services.memory,
    )
    desk.write_document("series.json", prepared.facts)
    table = prepared.table.rename(columns=respellings(list(prepared.table), study.named_columns()))
    _require_kept_columns(study, [*columns, *table.columns])
    notes, findings = Notes(), [*source.findings, *prepared.findings]
    if study.prepare:
        checks = [each for each in study.checks if waits_for_steps(each, study, columns)]
        notes, failing = check(job, desk, table, checks, final=True)
        table = table.drop(index=failing) if len(failing) else table
        made = unify_labels(table, study)  # Steps bring and make labels of their own.
        table, findings = made.table, [*findings, *made.findings]
    if sides:
        brought = [sides.get(side_name(number), ()) for number in range(1, len(study.prepare) + 1)]
        table.attrs[JOINED] = joined_columns([step.action for step in study.prepare], brought)
    desk.write_table(PREPARED, table)
    counts: list[RowCount] = [*prepared.counts, *(notes.rows if len(table) < len(prepared.table) else ())]
    return Notes([*findings, *notes.findings], counts, notes.checks, notes.failure)


def _require_kept_columns(study: DataStudy, columns: list[str]) -> None:
    for name in [] if isinstance(study.keep_spellings, bool) else study.keep_spellings:
        if find_column(name, columns) is None:
            raise StudyError(f"keep_spellings: there is no column '{name}'. {nearest(name, columns)}")
