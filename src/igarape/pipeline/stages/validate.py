"""Check the table as it was read."""

import pandas as pd

from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job, Services
from igarape.pipeline.record import Notes
from igarape.pipeline.stages.checking import check, waits_for_steps


def run(job: Job, desk: Desk, services: Services) -> Notes:
    study, table = job.data_study, desk.table("ingest/source.parquet")
    checks = [each for each in study.checks if not waits_for_steps(each, study, list(table))]
    notes, dropped = check(job, desk, table, checks, final=not study.prepare)
    desk.write_table("dropped.parquet", pd.DataFrame({"row": dropped}, dtype="int64"))
    return notes
