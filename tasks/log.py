"""Set the new model beside the champion, write the report, log the run to MLflow, and promote the model if it won."""

import json
import time
from datetime import UTC, datetime
from functools import partial

import pandas as pd

from igarape.core.contract import Forecasts, Predictor
from igarape.core.findings import Finding
from igarape.core.text import text
from igarape.core.threads import single_threaded
from igarape.data.prepare.apply import unknown_history
from igarape.data.prepare.facts import SeriesFacts
from igarape.lifecycle import webhook
from igarape.lifecycle.model import StudyModel, open_stored
from igarape.lifecycle.ownership import claim_name, require_own_name
from igarape.lifecycle.pending_predictions import keep_predictions
from igarape.lifecycle.record import RECORD, REPORT, TREND, Notes, Origin, Review, RunRecord, Scores, gathered
from igarape.lifecycle.tracking.champion import find_champion, set_champion
from igarape.lifecycle.tracking.connection import connect
from igarape.lifecycle.tracking.history import logged_runs
from igarape.lifecycle.tracking.runs import OpenRun, finishing, start_run
from igarape.pipeline.fits import REFITTED, read_predictors
from igarape.pipeline.forecasting import with_all_rows, write_forecast
from igarape.pipeline.job import Job, Services
from igarape.pipeline.mapping import write_maps
from igarape.pipeline.mlflow_record import log_record
from igarape.pipeline.rerun import rerun
from igarape.pipeline.review import review_run
from igarape.pipeline.sources import with_files
from igarape.pipeline.stage_io import StageIO
from igarape.report.index import Trend
from igarape.report.page import render_report
from igarape.storage.manifest import library_versions
from igarape.storage.pins import pin
from igarape.tasks.features import features
from igarape.tasks.ingest import ingest
from igarape.tasks.prepare import prepare
from igarape.tasks.split import split
from igarape.tasks.stage import stage
from igarape.tasks.train import train
from igarape.tasks.validate import validate

ORIGIN, SCHEMA, SERIES, LABELS = (
    "ingest/origin.json",
    "ingest/schema.json",
    "prepare/series.json",
    "prepare/labels.json",
)
OUTLIERS = "split/outliers.json"
REBUILDING = [task.code for task in (ingest, validate, prepare, split, features, train)]
"""The stages that are rerun on an earlier run's raw snapshots, to rebuild its tables and model."""


@stage(
    reads=["*.json", "*.parquet", "train/*", "evaluate/*"],
    writes=[RECORD, REPORT, TREND, "tables/*.parquet", "figures/*.png", "*.csv"],
)
@single_threaded
def log(job: Job, io: StageIO, services: Services) -> Notes:
    """Compare with the champion, register and report. Promote the model if it won and the new data looks sound."""
    began = time.perf_counter()
    run = services.mlflow_run() if services.mlflow_run else start_run(connect(job.workspace), job.name)
    tracker = run.tracker
    with finishing(run):
        require_own_name(job.workspace, job.name, job.path)  # again: another file may have run while this one waited
        job, scores = with_files(job), io.document(Scores, "evaluate/scores.json")
        scored, in_use = read_predictors(io)
        review, findings = review_run(job, io, partial(rerun, job, REBUILDING), tracker, scored, in_use, scores)
        record = _register(job, io, run, with_all_rows(job, io, in_use, review), scores, review, findings)
        _write_report(io, run, record)
        log_record(run, io, record)
        run.log_seconds(log=time.perf_counter() - began)
        if review.takes_over:  # last, so that a run cut short leaves the champion as it was
            _promote(job, io, run, in_use, record.version)
        else:
            run.set_challenger(record.version)
    io.write_document(TREND, Trend.of(record, logged_runs(tracker, job.name)))
    find_champion(job.workspace, job.name)  # caches MLflow's answer, for a quick `predict`
    claim_name(job.workspace, job.name, job.path)
    said = text("Logged version {version:d} to MLflow, as run {run_id}.", version=record.version, run_id=run.run_id)
    return Notes(_notify(job, record), account=[said, *review.summary, *(finding.text for finding in findings)])


def _register(
    job: Job, io: StageIO, run: OpenRun, predictor: Predictor, scores: Scores, review: Review, findings: list[Finding]
) -> RunRecord:
    """Register the model as a new version, and write the run's record."""
    origin = io.document(Origin, ORIGIN) if io.has(ORIGIN) else Origin()
    pin(job.workspace, run.run_id, (file.digest for files in origin.files.values() for file in files))
    notes = [io.document(Notes, name) for name in io.inputs if name.endswith("/notes.json")]
    first = sum(finding.level == "alert" for finding in findings)  # A hold comes before whatever it explains.
    model = _model(job, io, predictor)
    version = run.register(model, _raw_rows(io, model), scores.metrics, scores.in_short)
    forecast, remarks = write_forecast(job, io, model.predictor, version, review)
    maps, unmapped = write_maps(job, io, model.predictor)
    record = RunRecord(
        study=job.study.published(),
        file=job.file,
        experiment=bool(job.overrides),
        code=job.code,
        run_id=run.run_id,
        version=version,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        day=job.today,
        refitted=io.has(REFITTED),
        scores=scores,
        notes=gathered([Notes(findings[:first]), *notes, Notes([*remarks, *unmapped, *findings[first:]])]),
        origin=origin,
        review=review,
        libraries=library_versions(),
        experiment_id=run.experiment_id,
        forecast=forecast,
        maps=maps,
    )
    io.write_document(RECORD, record)
    return record


def _model(job: Job, io: StageIO, predictor: Predictor) -> StudyModel:
    """Bundle the predictor with all that takes it from raw columns to predictions."""
    read = io.document(dict, SCHEMA) if io.has(SCHEMA) else {"columns": [], "settled": {}}
    learnt = {
        key: value for name in (LABELS, OUTLIERS) if io.has(name) for key, value in io.document(dict, name).items()
    }
    joined = io.names("ingest/side-") if getattr(job.study, "prepare", ()) else []
    return StudyModel(
        json.dumps(job.study.published()),
        job.kind.method.with_caveats(predictor, open_stored(io.read("evaluate/caveats.skops"))),
        read["columns"],
        json.dumps(read["settled"] | learnt),
        {name.removeprefix("ingest/side-").removesuffix(".parquet"): io.read(name) for name in joined},
        job.code,
        io.read(SERIES).decode() if io.has(SERIES) else None,
    )


def _raw_rows(io: StageIO, model: StudyModel) -> pd.DataFrame:
    """Return the first rows of the source or, for a simulation, of a table that has the model's inputs."""
    needed = {name for name, must in model.raw_inputs().items() if must}
    tables = [*io.names("ingest/source."), *io.names("evaluate/tables/")]
    return next((io.head(name, 2000) for name in tables if needed <= set(io.columns(name))), pd.DataFrame())


def _write_report(io: StageIO, run: OpenRun, record: RunRecord) -> None:
    figures = {
        name: (io.folder / file.removeprefix("log/")).read_bytes() if file.startswith("log/") else io.read(file)
        for name, file in record.figure_files.items()
    }
    io.write(REPORT, render_report(record, figures, record.left_in_use, logged_runs(run.tracker, run.name)).encode())


def _promote(job: Job, io: StageIO, run: OpenRun, predictor: Predictor, version: int) -> None:
    """Also predict the rows whose outcome is not known yet, so that a later run can say how it went."""
    pending = io.table_if_any("split/pending.parquet")
    if io.has(SERIES):
        pending = pending[~unknown_history(pending, io.document(SeriesFacts, SERIES), predictor.inputs).any(axis=1)]
    if len(pending) and job.data_study.identity_columns() and not isinstance(predictor, Forecasts):
        keep_predictions(job.workspace, job.data_study, pending, predictor.predict(pending).table, version)
    set_champion(run.tracker, job.name, version)


def _notify(job: Job, record: RunRecord) -> list[Finding]:
    """Call the study's webhook on a promotion or a hold, and return why that failed, if it did."""
    review, unsent = record.review, None
    notice = {"study": job.name, "run_id": record.run_id, "version": record.version}
    if review.takes_over:
        unsent = webhook.call(job.study.notify, "promotion", notice | {"metrics": record.scores.metrics})
    elif review.held and not job.overrides:  # The alert may quote rows, and stays here.
        cause = f"The refresh looks broken, so version {review.champion_before} stays in use. See the study's report."
        unsent = webhook.call(job.study.notify, "failure", notice | {"held": True, "error": cause})
    return [unsent] if unsent else []
