"""What earlier runs left, to review a new one against: their models, and the tables that their kept bytes give."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from igarape.errors import IgarapeError
from igarape.kinds.contract import Predictor
from igarape.pipeline.desk import Desk
from igarape.pipeline.job import Job
from igarape.pipeline.record import RECORD, RunRecord, read_record
from igarape.pipeline.runner import outputs_aside
from igarape.settings import Stage
from igarape.sources.fetching.fetched import Fetched
from igarape.sources.settings import ORIGINS
from igarape.store.objects import loads
from igarape.store.tables import from_bytes
from igarape.study.schema import DataStudy, Study
from igarape.tracking.champion import Version
from igarape.tracking.connection import Tracker
from igarape.tracking.history import read_artifact
from igarape.tracking.model_format import load_model, opening

LEDGER, SCORED = "rows/ledger.parquet", "scored.skops"
PREPARED = "prepare/table.parquet"


@dataclass(frozen=True)
class Rival:
    """An earlier run's model. `scored` is `in_use` as fitted before any refit, which has not seen its test rows."""

    record: RunRecord
    study: Study
    in_use: Predictor
    scored: Predictor
    ledger: pd.DataFrame | None


def record_of(tracker: Tracker, run_id: str) -> RunRecord | None:
    """Return `None` for a run whose record is lost or damaged."""
    try:
        data = read_artifact(tracker, run_id, RECORD)
    except IgarapeError:
        return None
    try:
        return read_record(data)
    except ValueError:
        return None


def rival_of(tracker: Tracker, version: Version, record: RunRecord | None, rows: pd.DataFrame) -> Rival:
    """Open a run's model and try it on a few prepared rows. One that cannot be opened raises `IgarapeError`."""
    served = load_model(version)
    if record is None:
        raise IgarapeError(f"The record of {version.name}, version {version.version}, is missing or damaged.")
    with opening(version):
        scored = loads(read_artifact(tracker, version.run_id, SCORED)) if record.refitted else served.predictor
        try:
            if len(rows) and served.predictor.inputs.keys() <= set(rows):
                served.predictor.predict(rows.head())
        except (IgarapeError, KeyError, ValueError):  # These come of the rows, not of the model.
            pass
    try:
        ledger = from_bytes(read_artifact(tracker, version.run_id, LEDGER))
    except (IgarapeError, ValueError):
        ledger = None
    return Rival(record, served.study, served.predictor, scored, ledger)


def has_same_bytes(job: Job, record: RunRecord) -> bool:
    """Whether the job's sources are as they were in that run, leaving aside those that an edit put in."""
    then, now = _files_then(job, record), job.fetched or {}
    return all([file.digest for file in then[name].files] == [file.digest for file in now[name].files] for name in now)


def rerun(job: Job, record: RunRecord, stop: Stage, *, own_study: bool = False) -> Desk | None:
    """Take a run's bytes through the job's study, or through the run's own, and open all the outputs up to `stop`.

    They are usually still there from that run. Returns `None` if the bytes are lost or the study cannot use them.
    """
    if own_study:
        files = {name: Fetched(each) for name, each in record.origin.files.items()}
        then = replace(job, study=record.parsed_study(), code=record.code, fetched=files)
    else:
        then = replace(job, fetched=_files_then(job, record))
    if not isinstance(then.study, DataStudy):
        return None
    try:
        made = outputs_aside(replace(then, stop=stop, today=record.day))
    except (IgarapeError, KeyError):
        return None
    files_made = {f"{outputs.stage}/{name}": outputs for outputs in made for name in outputs.files}
    desk = Desk(job.store, files_made, Path())
    return desk if own_study or set(job.data_study.role_columns()) <= set(desk.columns(PREPARED)) else None


def _files_then(job: Job, record: RunRecord) -> dict[str, Fetched]:
    """Return the run's files for each of the job's sources, less those that an edit of the study has put aside."""
    files, kept = dict(job.fetched or {}), record.origin.files
    before, now = (
        {name: source.model_dump(include={*ORIGINS, "years"}) for name, source in study.sources().items()}
        for study in (record.parsed_study(), job.study)
    )
    for name in (name for name in now if files[name].files):
        if same := next((each for each in (name, *before) if before.get(each) == now[name] and kept.get(each)), None):
            files[name] = Fetched(kept[same], files[name].findings)
        elif kept.get(name) and before[name] not in now.values():
            # Fewer years, say. Another file altogether is still held against the old one.
            wanted = {file.name for file in files[name].files}
            files[name] = Fetched([file for file in kept[name] if file.name in wanted] or kept[name])
    return files
