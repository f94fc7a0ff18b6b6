"""The forecast that a run leaves in use: by whichever model is then the champion, from the latest sound data."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from igarape.core.contract import Forecasts, Outlook, Predictor
from igarape.core.errors import IgarapeError
from igarape.core.findings import Finding, warning
from igarape.data.export import write_table
from igarape.lifecycle.excerpts import excerpt
from igarape.lifecycle.model import StudyModel
from igarape.lifecycle.pending_predictions import keep_predictions
from igarape.lifecycle.predicting import reads_alike, with_latest_data
from igarape.lifecycle.record import Opening, Review
from igarape.lifecycle.refresh.revisions import still_reported
from igarape.lifecycle.tracking.champion import Version, find_champion
from igarape.lifecycle.tracking.model_format import load_model
from igarape.pipeline.figures import written_figures
from igarape.pipeline.job import Job
from igarape.pipeline.rerun import PREPARED
from igarape.pipeline.stage_io import StageIO


def with_all_rows(job: Job, io: StageIO, predictor: Predictor, review: Review) -> Predictor:
    """Give a forecaster the whole prepared table, with the future's `known` values, and tell it what is incomplete."""
    if not isinstance(predictor, Forecasts):
        return predictor
    study, table = job.data_study, io.table(PREPARED)
    return predictor.with_history(table, table[study.time][still_reported(table, study, review.incomplete)].nunique())


def write_forecast(
    job: Job, io: StageIO, own: Predictor, version: int, review: Review
) -> tuple[Opening | None, list[Finding]]:
    """Draw and write the forecast, and keep it to be scored. `own` and `version` are this run's model's."""
    if not isinstance(own, Forecasts):
        return None, []
    forecaster, apart = own, []
    if not (review.takes_over or job.overrides) and (champion := find_champion(job.workspace, job.name)):
        try:
            model = load_model(champion)
        except IgarapeError:  # The review has said so, and a held refresh must not stand in for it.
            return None, []
        if not isinstance(model.predictor, Forecasts):
            return None, []
        if (apart := _apart(job, model, champion.version)) or review.held:
            forecaster = cast(Forecasts, with_latest_data(job.workspace, champion, model).predictor)
        else:
            forecaster = model.predictor.following(own)
        version = champion.version
    opening, outlook = written_outlook(job, io, forecaster, version, apart)
    if review.takes_over or not (job.overrides or review.held):
        keep_predictions(job.workspace, job.data_study, outlook.files["forecast"], outlook.files["forecast"], version)
    return opening, [*apart, *outlook.findings]


def forecast_again(job: Job, champion: Version) -> tuple[Opening | None, dict[str, bytes], list[Finding]]:
    """Return the forecast of a champion that was chosen by hand, and its files by their names in `log`'s outputs."""
    try:
        model = with_latest_data(job.workspace, champion, load_model(champion))
    except IgarapeError:
        return None, {}, []
    if not isinstance(model.predictor, Forecasts):
        return None, {}, []
    apart = _apart(job, model, champion.version)
    with TemporaryDirectory() as scratch:
        io = StageIO(job.store, {}, Path(scratch))
        opening = written_outlook(job, io, model.predictor, champion.version, apart)[0]
        files = {file.relative_to(scratch).as_posix(): file.read_bytes() for file in io.folder.rglob("*.*")}
    return opening, files, apart


def _apart(job: Job, champion: StudyModel, version: int) -> list[Finding]:
    """Warn of a champion that cannot follow the study's data."""
    found = warning(
        "champion-apart",
        "Version {version:d} was trained on another source, columns or steps than the study now has, so its forecast "
        "does not follow the latest data. To forecast from those, promote a newer version.",
        version=version,
    )
    return [] if reads_alike(champion, job.study, job.code) else [found]


def written_outlook(
    job: Job, io: StageIO, forecaster: Forecasts, version: int, doubts: list[Finding]
) -> tuple[Opening, Outlook]:
    """The `doubts` stand beside the answer."""
    outlook = forecaster.outlook(job.study.language)
    for name, table in outlook.files.items():
        io.write_table(f"tables/{name}.parquet", table)
        write_table(table, io.folder / f"{name}.csv")
    tables = [excerpt(table, table.title) for table in outlook.tables if table.title]
    answer = [*outlook.answer, *(each.text for each in doubts)]
    return Opening(version, answer, written_figures(job, io, outlook.charts), tables), outlook
