"""A `StudyModel` as an MLflow model folder: the scikit-learn flavour, in skops' format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from igarape.errors import IgarapeError
from igarape.model import StudyModel
from igarape.store.manifest import library_versions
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
    with opening(version):
        return loads((version.folder / MODEL_FILE).read_bytes())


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
        upgrades = "".join(f" It was saved with {name} {saved[name]}, and this is {now[name]}." for name in now)
        raise IgarapeError(
            f"The model of {version.name}, version {version.version}, cannot be opened ({type(error).__name__}: "
            f"{str(error).partition(chr(10))[0]}).{upgrades}\nType 'igarape run' to train it again from its data."
        ) from error
