"""Check the table as it was read."""

import pandas as pd

from igarape.lifecycle.record import Notes
from igarape.pipeline.checking import check, waits_for_steps
from igarape.pipeline.job import Job, Services
from igarape.pipeline.stage_io import StageIO
from igarape.tasks.stage import stage


@stage(reads=["ingest/source.parquet"], writes=["dropped.parquet", "expectations.json", "offending.parquet"])
def validate(job: Job, io: StageIO, services: Services) -> Notes:
    """Run the checks with Great Expectations, except those on columns that `prepare` makes."""
    study, table = job.data_study, io.table("ingest/source.parquet")
    checks = [each for each in study.checks if not waits_for_steps(each, study, list(table))]
    notes, dropped = check(job, io, table, checks, final=not study.prepare)
    io.write_table("dropped.parquet", pd.DataFrame({"row": dropped}, dtype="int64"))
    return notes
