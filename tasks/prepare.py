"""Give each label one spelling, and apply the study's steps, then the checks that waited for them."""

from igarape.core.errors import StudyError, nearest
from igarape.core.findings import RowCount
from igarape.core.names import find_column, respellings
from igarape.core.text import text
from igarape.data.columns.labels import choose_spellings, unify_labels
from igarape.data.prepare.apply import apply_steps
from igarape.data.prepare.steps.join import JOINED, joined_columns
from igarape.data.study import DataStudy
from igarape.lifecycle.record import Notes
from igarape.pipeline.checking import check, waits_for_steps
from igarape.pipeline.job import Job, Services
from igarape.pipeline.large_sources import SIZE, SOURCE, source_blocks
from igarape.pipeline.stage_io import StageIO
from igarape.storage.spill import Spill
from igarape.tasks.stage import stage

PREPARED = "table.parquet"


@stage(
    reads=["ingest/*.parquet", SIZE, "validate/dropped.parquet"],
    writes=["table.parquet", "labels.json", "series.json", "expectations.json", "offending.parquet"],
)
def prepare(job: Job, io: StageIO, services: Services) -> Notes:
    """Drop the rows that failed a check, and apply the steps under `prepare`."""
    study, columns = job.data_study, io.columns(SOURCE)
    dropped = io.table("validate/dropped.parquet")["row"]
    rows = source_blocks(io).without(dropped.to_numpy())
    source = choose_spellings(rows, study)
    io.write_document("labels.json", {"labels": source.labels, "merged_labels": source.merged})
    if not (study.prepare or len(dropped) or source.findings or respellings(columns, study.named_columns())):
        _require_kept_columns(study, columns)
        io.copy(SOURCE, PREPARED)
        return Notes(account=[text("There was nothing to prepare.")])
    lookup_tables = io.tables("ingest/side-")
    prepared = apply_steps(
        rows.mapped(source.applied) if io.has(SIZE) else source.applied(rows.first()),
        study.prepare,
        lookup_tables=lookup_tables,
        merged_labels=source.merged,
        code=job.code,
        target=study.outcome,
        memory=study.source.limits.memory,
        spill=Spill(io.folder.parent),
    )
    del rows
    io.write_document("series.json", prepared.facts)
    table = prepared.table.rename(columns=respellings(list(prepared.table), study.named_columns()))
    _require_kept_columns(study, [*columns, *table.columns])
    notes, findings = Notes(), [*source.findings, *prepared.findings]
    if study.prepare:
        checks = [each for each in study.checks if waits_for_steps(each, study, columns)]
        notes, failing = check(job, io, table, checks, final=True)
        table = table.drop(index=failing) if len(failing) else table
        made = unify_labels(table, study)  # Steps bring and make labels of their own.
        table, findings = made.table, [*findings, *made.findings]
    if lookup_tables:
        table.attrs[JOINED] = joined_columns([step.action for step in study.prepare], prepared.side_columns)
    io.write_table(PREPARED, table)
    counts: list[RowCount] = [*prepared.counts, *(notes.rows if len(table) < len(prepared.table) else ())]
    said = [*(text("{step}: {n} rows.", step=each.step, n=each.rows) for each in counts), *notes.account]
    said.append(
        text("The prepared table has {rows} rows of {columns} columns.", rows=len(table), columns=table.shape[1])
    )
    return Notes([*findings, *notes.findings], counts, notes.checks, notes.failure, said)


def _require_kept_columns(study: DataStudy, columns: list[str]) -> None:
    for name in [] if isinstance(study.keep_spellings, bool) else study.keep_spellings:
        if find_column(name, columns) is None:
            raise StudyError(
                text("keep_spellings: there is no column '{name}'. {hint}", name=name, hint=nearest(name, columns))
            )
