"""Choose and fit the model, and fit it again on all labelled rows where the study asks."""

from dataclasses import replace

import pandas as pd

from igarape.core.contract import Predictor, Training
from igarape.core.errors import IgarapeError
from igarape.core.text import joined, text
from igarape.core.threads import single_threaded
from igarape.lifecycle.model import open_stored
from igarape.lifecycle.record import Notes
from igarape.lifecycle.tracking.champion import champion
from igarape.lifecycle.tracking.model_format import load_model
from igarape.pipeline.fits import FitSummary
from igarape.pipeline.job import Job, Services
from igarape.pipeline.stage_io import StageIO
from igarape.storage.codec import dumps
from igarape.tasks.stage import stage

TRANSFORMER = "features/transformer.skops"


@stage(
    reads=["ingest/side-*", "split/train.parquet", "split/test.parquet", "features/transformer.skops"],
    writes=["model.skops", "refitted.skops", "details.skops", "fit.json", "tables/*"],
)
@single_threaded
def train(job: Job, io: StageIO, services: Services) -> Notes:
    """The kind compares its candidates on the training rows. The test rows are read only for the refit."""
    method = job.kind.method
    training = Training(
        rows=io.table_if_any("split/train.parquet"),
        transformer=open_stored(io.read(TRANSFORMER)) if io.has(TRANSFORMER) else None,
        lookup_tables=io.tables("ingest/side-"),
        previous=lambda: _previous(job),
        parallel_map=services.parallel_map,
        progress=lambda message: services.progress(joined(job.name, "train", message, by=": ")),
    )
    fit = method.train(job.study, training)
    io.write("model.skops", dumps(fit.predictor))
    io.write("details.skops", dumps(fit.details))
    io.write_document("fit.json", FitSummary(fit.name, fit.params, fit.candidates, fit.curves))
    for name, table in fit.tables.items():
        io.write_table(f"tables/{name}.parquet", table)
    if (test := io.table_if_any("split/test.parquet")).index.difference(training.rows.index).size:
        refitted = method.refit(job.study, fit, replace(training, rows=pd.concat([training.rows, test])))
        if refitted is not None:
            io.write("refitted.skops", dumps(refitted))
    best = text("Fitted {model}, the best of {n} candidates.", model=fit.name, n=len(fit.candidates))
    return Notes(fit.findings, account=[best if len(fit.candidates) > 1 else text("Fitted {model}.", model=fit.name)])


def _previous(job: Job) -> Predictor | None:
    try:
        model = load_model(champion(job.workspace, job.name))
    except IgarapeError:
        return None
    return model.predictor if model.study.kind == job.study.kind else None
