"""Check the table as it was read."""

import pandas as pd

from igarape.lifecycle.record import Notes
from igarape.pipeline.checking import check, waits_for_steps
from igarape.pipeline.job import Job, Services
from igarape.pipeline.large_sources import SIZE, SOURCE, source_blocks, whole_source
from igarape.pipeline.stage_io import StageIO
from igarape.tasks.stage import stage


@stage(reads=[SOURCE, SIZE], writes=["dropped.parquet", "expectations.json", "offending.parquet"])
def validate(job: Job, io: StageIO, services: Services) -> Notes:
    """Run the checks with Great Expectations, except those on columns that `prepare` makes."""
    study = job.data_study
    checks = [each for each in study.checks if not waits_for_steps(each, study, io.columns(SOURCE))]
    # With no steps to make it smaller, a large source must fit; and a study's own expectation sees all of it.
    streams = io.has(SIZE) and study.prepare and not any(each.expect for each in checks)
    table = source_blocks(io) if streams else whole_source(io, study.source.limits.memory)
    notes, dropped = check(job, io, table, checks, final=not study.prepare)
    io.write_table("dropped.parquet", pd.DataFrame({"row": dropped}, dtype="int64"))
    return notes
