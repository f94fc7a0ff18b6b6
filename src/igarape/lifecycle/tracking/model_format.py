"""A `StudyModel` as an MLflow model folder, of the pyfunc flavour."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from igarape.core.errors import IgarapeError
from igarape.core.spellings import fold
from igarape.core.text import Text, joined, text
from igarape.data.study import DataStudy
from igarape.lifecycle.model import StudyModel, open_stored
from igarape.lifecycle.tracking.champion import MODEL_FILE, Version
from igarape.lifecycle.tracking.model_code import STAND_IN, make_standalone, requirements
from igarape.storage.codec import FORMAT, dumps
from igarape.storage.manifest import library_versions

EXAMPLE_ROWS = 5


class UnopenedModel(IgarapeError):
    """`cause` is the message without its advice to run again."""

    cause: Text


def column_type(cells: pd.Series) -> str:
    """Return MLflow's name for a column's type."""
    return {"f": "double", "i": "long", "u": "long", "b": "boolean", "M": "datetime"}.get(cells.dtype.kind, "string")


def save_model(model: StudyModel, rows: pd.DataFrame, folder: Path) -> None:
    """`rows` are raw ones. The example has a few of them, or all where the study's steps need a history."""
    from mlflow import pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, Schema

    # Typed columns would refuse whole numbers where training had fractions, and blanks where it had none. The model
    # converts and checks the values itself, as `igarape predict` does.
    inputs = [ColSpec(AnyType(), name, required=needed) for name, needed in model.raw_inputs().items()]
    # MLflow drops a column that the signature spells otherwise, and where that one is optional nobody would know.
    named = Schema([*inputs]) if all(model.predictor.inputs.values()) else None
    example, output = _example(model, rows.filter(items=list(model.raw_inputs())))
    outputs = [ColSpec(column_type(cells), str(name)) for name, cells in output.items()]
    warnings.filterwarnings("ignore", ".*An input example was not provided")
    pyfunc.save_model(
        str(folder),
        loader_module="igarape",
        signature=ModelSignature(named, Schema([*outputs] or [ColSpec(AnyType(), "prediction")])),
        input_example=example,
        pip_requirements=[STAND_IN],
        metadata={"igarape_format": FORMAT, "kind": model.study.kind},
    )
    (folder / MODEL_FILE).write_bytes(dumps(model))
    make_standalone(folder, requirements(model.code, model.study.packages))


def _example(model: StudyModel, rows: pd.DataFrame) -> tuple[pd.DataFrame | None, pd.DataFrame]:
    """Return rows for which the model makes a prediction, and what it returns for them; else neither.

    A model travels, so a column that neither it nor a step uses is left out.
    """
    study = model.study
    steps = study.model_dump(mode="json", exclude_defaults=True).get("prepare", [])
    used = {
        fold(name)
        for name in (*model.predictor.inputs, *(study.role_columns() if isinstance(study, DataStudy) else ()))
    }
    written = fold(" ".join([json.dumps(steps, ensure_ascii=False).replace('\\"', " "), *model.code.values()]))
    named = [
        name for name in rows if fold(name) in used or re.search(rf"(?<!\w){re.escape(fold(name))}(?!\w)", written)
    ]
    rows = (
        rows if any("melt" in step for step in steps) else rows[named]
    )  # which takes the columns that it does not name
    for count in dict.fromkeys([EXAMPLE_ROWS, 100, len(rows)]):
        with suppress(Exception):  # The model is sound even if a user's step fails on so few rows.
            output = model.predict(example := rows.head(count).reset_index(drop=True))
            output = output if isinstance(output, pd.DataFrame) else pd.DataFrame({"prediction": output})
            if output.filter(regex="^prediction").notna().any(axis=None):
                return example, output.infer_objects()
    return None, pd.DataFrame()


def load_model(version: Version) -> StudyModel:
    if not version.is_intact():
        raise IgarapeError(
            text(
                "The files of {name}, version {version:d}, are missing or damaged in {folder}. Restore them, train "
                "again with 'igarape run', or choose another version with 'igarape promote'.",
                name=version.name,
                version=version.version,
                folder=version.folder,
            )
        )
    with opening(version):
        return open_stored((version.folder / MODEL_FILE).read_bytes())


@contextmanager
def opening(version: Version, *, only_if_upgraded: bool = False) -> Iterator[None]:
    """Name the model as the cause of any fault in the block, with the libraries that have changed since it was saved.

    scikit-learn's objects may also open in a later version, and fail only when they are used.
    """
    try:
        yield
    except (IgarapeError, MemoryError):
        raise
    except Exception as error:
        pins = version.folder / "requirements.txt"
        saved = dict(line.partition("==")[::2] for line in pins.read_text("utf-8").split()) if pins.is_file() else {}
        now = {name: number for name, number in library_versions().items() if saved.get(name, number) != number}
        now.pop("igarape", None)
        if only_if_upgraded and not now:
            raise
        fault = text(
            "The model of {name}, version {version:d}, cannot be opened ({fault}).",
            name=version.name,
            version=version.version,
            fault=f"{type(error).__name__}: {error}".partition("\n")[0],
        )
        upgrades = [
            text(
                "It was saved with {library} {then}, and this is {now}.", library=name, then=saved[name], now=now[name]
            )
            for name in now
        ]
        cause = joined(fault, *upgrades)
        unopened = UnopenedModel(text("{cause}\nType 'igarape run' to train it again from its data.", cause=cause))
        unopened.cause = cause
        raise unopened from error
