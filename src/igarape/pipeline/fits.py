"""Reading back what the `train` stage wrote."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from igarape.core.contract import CandidateScores, Fit, Predictor
from igarape.data.prepare.steps.outliers import Fences
from igarape.data.splitting.outliers import within_fences
from igarape.data.study import DataStudy
from igarape.lifecycle.model import open_stored
from igarape.lifecycle.refresh.evidence import Fitted
from igarape.pipeline.stage_io import StageIO

REFITTED = "train/refitted.skops"


@dataclass(frozen=True)
class FitSummary:
    name: str
    params: dict[str, Any]
    candidates: list[CandidateScores]
    curves: dict[str, list[float]]


def read_fit(io: StageIO) -> Fit:
    summary = io.document(FitSummary, "train/fit.json")
    return Fit(
        summary.name,
        open_stored(io.read("train/model.skops")),
        summary.params,
        summary.candidates,
        summary.curves,
        io.tables("train/tables/"),
        open_stored(io.read("train/details.skops")),
    )


def read_predictors(io: StageIO) -> tuple[Predictor, Predictor]:
    """Return the model that was scored, and the one for use: the same, unless it was refitted."""
    scored = open_stored(io.read("train/model.skops"))
    return scored, open_stored(io.read(REFITTED)) if io.has(REFITTED) else scored


def read_fences(io: StageIO) -> Fences:
    return io.document(dict, name)["fences"] if io.has(name := "split/outliers.json") else {}


def read_fitted(io: StageIO, study: DataStudy, table: pd.DataFrame, ledger: pd.DataFrame) -> Fitted:
    reads = partial(within_fences, study=study, fences=read_fences(io))
    return Fitted(table, ledger, *read_predictors(io), io.document(FitSummary, "train/fit.json").name, reads)
