"""Predictions made before their outcomes were known, kept to be scored when those arrive."""

from datetime import UTC, datetime

import pandas as pd

from igarape.core.names import respellings
from igarape.data.study import DataStudy
from igarape.storage.files import PARTIAL, replacing
from igarape.storage.tables import read_parquet, write_parquet
from igarape.storage.workspace import Workspace

FORMAT = 1
ORIGIN = "origin"
"""A forecast's column. One period may be forecast from several origins, and each forecast is kept."""


def keep_predictions(
    workspace: Workspace, study: DataStudy, rows: pd.DataFrame, predictions: pd.DataFrame, version: int
) -> None:
    """Keep those whose rows can be recognised later, and whose outcome `rows` does not hold already."""
    identity = study.identity_columns()
    rows = rows.rename(columns=respellings(list(rows), study.named_columns()))
    if not study.outcome or not identity or any(name not in rows for name in identity):
        return
    unknown = rows[rows[study.outcome].isna()] if study.outcome in rows else rows
    wanted = "^(origin|prediction|lower|upper)$" if ORIGIN in predictions else "^(prediction$|probability_)"
    made = predictions.filter(regex=wanted).dropna(subset="prediction")
    kept = unknown[identity].join(made, how="inner").assign(version=version)
    kept.attrs = {"format": FORMAT}
    if len(kept):
        with replacing(workspace.predictions / study.name / f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}.parquet") as partial:
            write_parquet(kept.reset_index(drop=True), partial)


def earlier_predictions(workspace: Workspace, study: DataStudy) -> pd.DataFrame:
    """Return the latest prediction for each row, among those that name their rows as the study now does."""
    identity = study.identity_columns()
    files = sorted((workspace.predictions / study.name).glob("*.parquet"))
    frames = [read_parquet(file) for file in files if not file.name.startswith(PARTIAL)]
    fitting = [frame for frame in frames if identity and set(identity) <= set(frame)]
    if not fitting:
        return pd.DataFrame()
    made = pd.concat(fitting, ignore_index=True)
    return made.drop_duplicates([name for name in (*identity, ORIGIN) if name in made], keep="last")
