"""Choose and fit the model, and fit it again on all labelled rows where the study asks."""

from dataclasses import replace

import pandas as pd

from igarape.errors import IgarapeError
from igarape.kinds.contract import Predictor, Training
from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job, Services
from igarape.pipeline.record import Notes
from igarape.pipeline.stages.fits import write_fit
from igarape.store.objects import dumps, loads
from igarape.tracking.champion import champion
from igarape.tracking.model_format import load_model

TRANSFORMER = "features/transformer.skops"


def run(job: Job, desk: Desk, services: Services) -> Notes:
    method = job.kind.method
    training = Training(
        rows=desk.table("split/train.parquet"),
        transformer=loads(desk.read(TRANSFORMER)) if TRANSFORMER in desk.inputs else None,
        sides=desk.tables("ingest/side-"),
        previous=lambda: _previous(job),
        spread=services.spread,
        progress=lambda message: services.progress(f"{job.name}: train: {message}"),
    )
    fit = method.train(job.study, training)
    write_fit(desk, fit)
    if (test := desk.table("split/test.parquet")).index.difference(training.rows.index).size:
        refitted = method.refit(job.study, fit, replace(training, rows=pd.concat([training.rows, test])))
        if refitted is not None:
            desk.write("refitted.skops", dumps(refitted))
    return Notes(fit.findings)


def _previous(job: Job) -> Predictor | None:
    try:
        model = load_model(champion(job.workspace, job.name))
    except IgarapeError:
        return None
    return model.predictor if model.kind == job.study.kind else None
