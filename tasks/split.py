"""Set the test rows aside, and note which rows these were, for comparing with later runs."""

import numpy as np

from igarape.core.findings import RowCount
from igarape.core.text import text
from igarape.lifecycle.record import Notes
from igarape.lifecycle.refresh.rows import ledger
from igarape.pipeline.job import Job, Services
from igarape.pipeline.stage_io import StageIO
from igarape.tasks.stage import stage


@stage(
    reads=["prepare/table.parquet"],
    writes=["train.parquet", "test.parquet", "pending.parquet", "gap.parquet", "ledger.parquet"],
)
def split(job: Job, io: StageIO, services: Services) -> Notes:
    """`pending` rows have no outcome yet, and `gap` rows lie between training and test in time."""
    study, table = job.data_study, io.table("prepare/table.parquet")
    made = job.kind.method.split(study, table)
    train, test, pending = made.train, made.test, made.pending
    gap = np.delete(np.arange(len(table)), np.concatenate([train, test, pending]).astype(int))
    for name, positions in {"train": train, "test": test, "pending": pending, "gap": gap}.items():
        io.write_table(f"{name}.parquet", table.take(positions))
    io.write_table("ledger.parquet", ledger(table, study, train, test))
    rows = [RowCount(text("With a known outcome"), len(table) - len(pending))] if len(pending) else []
    rows.append(RowCount(text("Used for training"), len(train)))
    if not np.array_equal(train, test):
        rows.append(RowCount(text("Held out for the test"), len(test)))
    return Notes(made.findings, rows, account=[f"{each.step}: {each.rows:,} rows." for each in rows])
