"""Fit the transformer on the training rows."""

from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job, Services
from igarape.pipeline.record import Notes
from igarape.store.objects import dumps


def run(job: Job, desk: Desk, services: Services) -> Notes:
    features = job.kind.method.features(job.study, desk.table("split/train.parquet"), desk.table("split/test.parquet"))
    desk.write("transformer.skops", dumps(features.transformer))
    for name, table in features.tables.items():
        desk.write_table(f"{name}.parquet", table)
    return Notes(features.findings)
