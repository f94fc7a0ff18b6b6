"""An earlier run's record and model, opened to be compared with a new one."""

from dataclasses import dataclass, field

import pandas as pd

from igarape.core.contract import Forecasts, Predictor
from igarape.core.errors import IgarapeError
from igarape.core.study import Study
from igarape.core.text import text
from igarape.data.prepare.steps.outliers import Fences
from igarape.lifecycle.model import open_stored
from igarape.lifecycle.record import RECORD, RunRecord, read_record
from igarape.lifecycle.tracking.champion import Version
from igarape.lifecycle.tracking.connection import Tracker
from igarape.lifecycle.tracking.history import read_artifact
from igarape.lifecycle.tracking.model_format import load_model, opening
from igarape.storage.tables import from_bytes

LEDGER, SCORED = "rows/ledger.parquet", "scored.skops"


@dataclass(frozen=True)
class Champion:
    """An earlier run's model. `scored` is `in_use` as fitted before any refit, which has not seen its test rows."""

    record: RunRecord
    study: Study
    in_use: Predictor
    scored: Predictor
    ledger: pd.DataFrame | None
    fences: Fences = field(default_factory=dict)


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


def open_champion(tracker: Tracker, version: Version, record: RunRecord | None, rows: pd.DataFrame) -> Champion:
    """Open a run's model and try it on a few prepared rows. One that cannot be opened raises `IgarapeError`."""
    served = load_model(version)
    if record is None:
        raise IgarapeError(
            text(
                "The record of {name}, version {version:d}, is missing or damaged.",
                name=version.name,
                version=version.version,
            )
        )
    with opening(version):
        scored = open_stored(read_artifact(tracker, version.run_id, SCORED)) if record.refitted else served.predictor
        try:
            if isinstance(served.predictor, Forecasts):
                served.predictor.forecast()
            elif len(rows) and served.predictor.inputs.keys() <= set(rows):
                served.predictor.predict(rows.head())
        except (IgarapeError, KeyError, ValueError):  # These come of the rows, not of the model.
            pass
    try:
        ledger = from_bytes(read_artifact(tracker, version.run_id, LEDGER))
    except (IgarapeError, ValueError):
        ledger = None
    return Champion(record, served.study, served.predictor, scored, ledger, served.fences)
