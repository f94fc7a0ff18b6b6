"""Fit the transformer on the training rows."""

from igarape.core.text import text
from igarape.lifecycle.record import Notes
from igarape.pipeline.job import Job, Services
from igarape.pipeline.stage_io import StageIO
from igarape.storage.codec import dumps
from igarape.tasks.stage import stage


@stage(reads=["split/train.parquet", "split/test.parquet"], writes=["transformer.skops"])
def features(job: Job, io: StageIO, services: Services) -> Notes:
    """Choose the features, and learn to fill, encode and scale them. The test rows are only checked."""
    train = io.table("split/train.parquet")
    fitted = job.kind.method.features(job.study, train, io.table("split/test.parquet"))
    io.write("transformer.skops", dumps(fitted.transformer))
    said = text("Learnt to fill, encode and scale from {n} training rows.", n=len(train))
    return Notes(fitted.findings, account=[said])
