"""Set the test rows aside, and note which rows these were, for comparing with later runs."""

import numpy as np

from igarape.findings import RowCount
from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job, Services
from igarape.pipeline.record import Notes
from igarape.refresh.rows import ledger
from igarape.text import text


def run(job: Job, desk: Desk, services: Services) -> Notes:
    study, table = job.data_study, desk.table("prepare/table.parquet")
    split = job.kind.method.split(study, table)
    gap = np.delete(np.arange(len(table)), np.concatenate([split.train, split.test, split.pending]).astype(int))
    for name, positions in {"train": split.train, "test": split.test, "pending": split.pending, "gap": gap}.items():
        desk.write_table(f"{name}.parquet", table.take(positions))
    desk.write_table("ledger.parquet", ledger(table, study, split.train, split.test))
    rows = [RowCount(text("With a known outcome"), len(table) - len(split.pending))] if len(split.pending) else []
    rows.append(RowCount(text("Used for training"), len(split.train)))
    if not np.array_equal(split.train, split.test):
        rows.append(RowCount(text("Held out for the test"), len(split.test)))
    return Notes(split.findings, rows)
