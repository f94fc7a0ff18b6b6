"""Review the run against earlier ones, write its report, and log it all to MLflow."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from igarape.kinds.contract import Predictor
from igarape.model import StudyModel
from igarape.pipeline.artifacts import log_record, write_artifacts
from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job, Services
from igarape.pipeline.ownership import claim_name, require_own_name
from igarape.pipeline.record import RECORD, REPORT, TREND, Notes, Origin, RunRecord, Scores, gathered
from igarape.pipeline.reviewing import review_run
from igarape.pipeline.stages.fits import REFITTED, FitSummary, read_predictors
from igarape.prepare.apply import unknown_history
from igarape.prepare.facts import SeriesFacts
from igarape.report.index import Trend
from igarape.report.page import render_report
from igarape.services import webhook
from igarape.store.manifest import library_versions
from igarape.store.objects import loads
from igarape.store.pins import pin
from igarape.store.predictions import keep_predictions
from igarape.tracking.champion import crown, find_champion
from igarape.tracking.connection import connect
from igarape.tracking.history import logged_runs
from igarape.tracking.runs import open_run

ORIGIN, SETTLED, SERIES = "ingest/origin.json", "ingest/settled.json", "prepare/series.json"
LABELS = "prepare/labels.json"


def run(job: Job, desk: Desk, services: Services) -> Notes:
    tracker = connect(job.workspace)
    require_own_name(job.workspace, job.name, job.path)  # again: another file may have run while this one waited
    scores, (scored, in_use) = desk.document(Scores, "evaluate/scores.json"), read_predictors(desk)
    model = _model(job, desk, job.kind.method.for_use(in_use, loads(desk.read("evaluate/lessons.skops"))))
    review, findings = review_run(job.with_files(), desk, tracker, scored, in_use, scores)
    notes = [desk.document(Notes, name) for name in desk.inputs if name.endswith("/notes.json")]
    first = sum(finding.level == "alert" for finding in findings)  # A hold comes before whatever it explains.
    origin = desk.document(Origin, ORIGIN) if ORIGIN in desk.inputs else Origin()
    with open_run(tracker, job.name) as logging:
        pin(job.workspace, logging.run_id, (file.digest for files in origin.files.values() for file in files))
        record = RunRecord(
            study=job.study.published(),
            file=job.file,
            experiment=bool(job.overrides),
            code=job.code,
            run_id=logging.run_id,
            version=logging.register(model, scores.metrics),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            day=job.today,
            refitted=REFITTED in desk.inputs,
            scores=scores,
            notes=gathered([Notes(findings[:first]), *notes, Notes(findings[first:])]),
            origin=origin,
            review=review,
            libraries=library_versions(),
        )
        figures = {each.name: desk.read(f"evaluate/figures/{each.name}.png") for each in scores.figures}
        desk.write(REPORT, render_report(record, figures, record.left_in_use, logged_runs(tracker, job.name)).encode())
        desk.write_document(RECORD, record)
        log_record(logging, record, desk.document(FitSummary, "train/fit.json"), job.definition)
        logging.log_files(desk.folder)
        with TemporaryDirectory() as scratch:
            write_artifacts(replace(desk, folder=Path(scratch)), record)
            logging.log_files(Path(scratch))
        if review.takes_over:
            _keep_forecasts(job, desk, model.predictor, record.version)
            crown(tracker, job.name, record.version)  # last, so that a run cut short leaves the champion as it was
    desk.write_document(TREND, Trend.of(record, logged_runs(tracker, job.name)))
    find_champion(job.workspace, job.name)  # notes MLflow's answer down, for a quick `predict`
    claim_name(job.workspace, job.name, job.path)
    notice = {"study": job.name, "run_id": record.run_id, "version": record.version}
    unsent = None
    if review.takes_over:
        unsent = webhook.call(job.study.notify, "promotion", notice | {"metrics": scores.metrics})
    elif review.held and not job.overrides:  # The alert may quote rows, and stays here.
        cause = f"The refresh looks broken, so version {review.champion_before} stays in use. See the study's report."
        unsent = webhook.call(job.study.notify, "failure", notice | {"held": True, "error": cause})
    return Notes([unsent] if unsent else [])


def _model(job: Job, desk: Desk, predictor: Predictor) -> StudyModel:
    read = desk.document(dict, SETTLED) if SETTLED in desk.inputs else {"columns": [], "settled": {}}
    sides = {name.removeprefix("ingest/side-").removesuffix(".parquet"): name for name in desk.names("ingest/side-")}
    joined = {side: desk.read(name) for side, name in sides.items()} if getattr(job.study, "prepare", ()) else {}
    settled = read["settled"] | (desk.document(dict, LABELS) if LABELS in desk.inputs else {})
    series = desk.read(SERIES).decode() if SERIES in desk.inputs else None
    return StudyModel(job.study.published(), predictor, read["columns"], settled, joined, job.code, series)


def _keep_forecasts(job: Job, desk: Desk, predictor: Predictor, version: int) -> None:
    """Predict the rows whose outcome is not known yet, so that a later run can say how it went."""
    pending = desk.table("split/pending.parquet")
    if SERIES in desk.inputs:
        pending = pending[~unknown_history(pending, desk.document(SeriesFacts, SERIES), predictor.inputs).any(axis=1)]
    if len(pending) and job.data_study.identity_columns():
        keep_predictions(job.workspace, job.data_study, pending, predictor.predict(pending).table, version)
