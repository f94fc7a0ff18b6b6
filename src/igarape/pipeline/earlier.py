"""Fetching what earlier runs left, to review a new one against."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from igarape.errors import IgarapeError
from igarape.kinds.contract import Predictor
from igarape.pipeline.record import RECORD, RunRecord, read_record
from igarape.store.documents import from_json
from igarape.store.objects import loads
from igarape.store.tables import from_bytes
from igarape.study.schema import Study
from igarape.tracking.champion import Version
from igarape.tracking.connection import Tracker
from igarape.tracking.history import read_artifact
from igarape.tracking.model_format import load_model

LEDGER, PROFILE, SCORED = "rows/ledger.parquet", "rows/profile.json", "scored.skops"


@dataclass(frozen=True)
class Data:
    """The rows that a run had, as much of them as it takes to compare."""

    ledger: pd.DataFrame
    profile: dict[str, Any]


@dataclass(frozen=True)
class Rival:
    """The champion. `scored` is its model as fitted before any refit, which has not seen its test rows."""

    record: RunRecord
    study: Study
    scored: Predictor
    data: Data | None


def data_of(tracker: Tracker, run_id: str) -> Data | None:
    try:
        ledger, profile = read_artifact(tracker, run_id, LEDGER), read_artifact(tracker, run_id, PROFILE)
        return Data(from_bytes(ledger), from_json(dict, profile))
    except (IgarapeError, ValueError):
        return None


def rival_of(tracker: Tracker, version: Version) -> Rival | None:
    """Return `None` for a champion whose files are lost."""
    try:
        record = read_record(read_artifact(tracker, version.run_id, RECORD))
        served = load_model(version)
        scored = loads(read_artifact(tracker, version.run_id, SCORED)) if record.refitted else served.predictor
    except (IgarapeError, ValueError):
        return None
    return Rival(record, served.study, scored, data_of(tracker, version.run_id))
