"""Set the test rows aside, apply the outlier rules, and note each row's side, for comparing with later runs."""

import numpy as np

from igarape.core.findings import RowCount
from igarape.core.text import text
from igarape.core.threads import in_order
from igarape.data.splitting.outliers import learn_fences, within_fences
from igarape.lifecycle.record import Notes
from igarape.lifecycle.refresh.rows import ledger
from igarape.pipeline.job import Job, Services
from igarape.pipeline.stage_io import StageIO
from igarape.tasks.stage import stage


@stage(
    reads=["prepare/table.parquet"],
    writes=["train.parquet", "test.parquet", "pending.parquet", "gap.parquet", "ledger.parquet", "outliers.json"],
)
def split(job: Job, io: StageIO, services: Services) -> Notes:
    """`pending` rows have no outcome yet, and `gap` rows lie between training and test in time."""
    study, table = job.data_study, io.table("prepare/table.parquet")
    made = job.kind.method.split(study, table)
    train, test, pending = made.train, made.test, made.pending
    gap = np.delete(np.arange(len(table)), np.concatenate([train, test, pending]).astype(int))
    held_out = not np.array_equal(train, test)
    learnt = learn_fences(table.take(train), study, held_out=held_out)
    sides = {"train": train, "test": test, "pending": pending, "gap": gap}

    def write(side: str) -> None:
        fitted_on = side == "train" or (side == "test" and not held_out)
        rows = learnt.train if fitted_on else within_fences(table.take(sides[side]), study, learnt.fences)
        io.write_table(f"{side}.parquet", rows)

    list(in_order(write, sides, len(table)))
    if learnt.fences:
        io.write_document("outliers.json", {"fences": learnt.fences})
    io.write_table("ledger.parquet", ledger(table, study, train, test))
    rows = [RowCount(text("With a known outcome"), len(table) - len(pending))] if len(pending) else []
    if len(learnt.train) < len(train):
        rows.append(RowCount(text("For training, outliers included"), len(train)))
    rows.append(RowCount(text("Used for training"), len(learnt.train)))
    if held_out:
        rows.append(RowCount(text("Held out for the test"), len(test)))
    said = [text("{step}: {n} rows.", step=each.step, n=each.rows) for each in rows]
    return Notes([*made.findings, *learnt.findings], rows, account=[*said])
