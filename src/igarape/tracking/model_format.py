"""A `StudyModel` as an MLflow model folder: the scikit-learn flavour, in skops' format."""

from pathlib import Path

from igarape.errors import IgarapeError
from igarape.model import StudyModel
from igarape.store.objects import dumps, loads, trusted_types
from igarape.tracking.champion import MODEL_FILE, Version
from igarape.tracking.model_code import carry_code, requirements


def save_model(model: StudyModel, folder: Path) -> None:
    from mlflow import sklearn
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, Schema

    # Typed columns would refuse whole numbers where training had fractions, and blanks where it had none. The model
    # converts and checks the values itself, as `igarape predict` does.
    inputs = [ColSpec(AnyType(), name, required=needed) for name, needed in model.raw_inputs().items()]
    sklearn.save_model(
        model,
        str(folder),
        serialization_format="skops",
        skops_trusted_types=trusted_types(dumps(model)),
        signature=ModelSignature(Schema([*inputs]), Schema([ColSpec(AnyType(), "prediction")])),
        pip_requirements=requirements(model.code),
        metadata={"igarape_format": model.format, "kind": model.kind},
    )
    carry_code(folder)


def load_model(version: Version) -> StudyModel:
    if not version.is_intact():
        raise IgarapeError(
            f"The files of {version.name}, version {version.version}, are missing or damaged in {version.folder}. "
            "Restore them, train again with 'igarape run', or choose another version with 'igarape promote'."
        )
    return loads((version.folder / MODEL_FILE).read_bytes())
