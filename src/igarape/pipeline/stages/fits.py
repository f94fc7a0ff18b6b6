"""A `Fit` as files: `train` writes them, and `evaluate` and `log` read them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from igarape.kinds.contract import Candidate, Fit, Predictor
from igarape.pipeline.desk import Desk
from igarape.refresh.evidence import Fitted
from igarape.store.objects import dumps, loads

REFITTED = "train/refitted.skops"


@dataclass(frozen=True)
class FitSummary:
    name: str
    params: dict[str, Any]
    candidates: list[Candidate]
    curves: dict[str, list[float]]


def write_fit(desk: Desk, fit: Fit) -> None:
    desk.write("model.skops", dumps(fit.predictor))
    desk.write("details.skops", dumps(fit.details))
    desk.write_document("fit.json", FitSummary(fit.name, fit.params, fit.candidates, fit.curves))
    for name, table in fit.tables.items():
        desk.write_table(f"tables/{name}.parquet", table)


def read_fit(desk: Desk) -> Fit:
    summary = desk.document(FitSummary, "train/fit.json")
    return Fit(
        summary.name,
        loads(desk.read("train/model.skops")),
        summary.params,
        summary.candidates,
        summary.curves,
        desk.tables("train/tables/"),
        loads(desk.read("train/details.skops")),
    )


def read_predictors(desk: Desk) -> tuple[Predictor, Predictor]:
    """Return the model that was scored, and the one for use: the same, unless it was refitted."""
    scored = loads(desk.read("train/model.skops"))
    return scored, loads(desk.read(REFITTED)) if REFITTED in desk.inputs else scored


def read_fitted(desk: Desk, table: pd.DataFrame, ledger: pd.DataFrame) -> Fitted:
    return Fitted(table, ledger, *read_predictors(desk), desk.document(FitSummary, "train/fit.json").name)
