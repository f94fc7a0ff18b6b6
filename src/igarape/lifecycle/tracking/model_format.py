"""A `StudyModel` as an MLflow model folder, of the pyfunc flavour."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from igarape.core.errors import IgarapeError
from igarape.lifecycle.model import StudyModel, open_stored
from igarape.lifecycle.tracking.champion import MODEL_FILE, Version
from igarape.lifecycle.tracking.model_code import carry_code, requirements
from igarape.storage.codec import FORMAT, dumps
from igarape.storage.manifest import library_versions


def save_model(model: StudyModel, folder: Path) -> None:
    from mlflow import pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, Schema

    # Typed columns would refuse whole numbers where training had fractions, and blanks where it had none. The model
    # converts and checks the values itself, as `igarape predict` does.
    inputs = [ColSpec(AnyType(), name, required=needed) for name, needed in model.raw_inputs().items()]
    warnings.filterwarnings("ignore", ".*An input example was not provided")
    pyfunc.save_model(
        str(folder),
        loader_module="igarape",
        signature=ModelSignature(Schema([*inputs]), Schema([ColSpec(AnyType(), "prediction")])),
        pip_requirements=requirements(model.code),
        metadata={"igarape_format": FORMAT, "kind": model.study.kind},
    )
    (folder / MODEL_FILE).write_bytes(dumps(model))
    carry_code(folder)


def load_model(version: Version) -> StudyModel:
    if not version.is_intact():
        raise IgarapeError(
            f"The files of {version.name}, version {version.version}, are missing or damaged in {version.folder}. "
            "Restore them, train again with 'igarape run', or choose another version with 'igarape promote'."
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
        upgrades = "".join(f" It was saved with {name} {saved[name]}, and this is {now[name]}." for name in now)
        raise IgarapeError(
            f"The model of {version.name}, version {version.version}, cannot be opened ({type(error).__name__}: "
            f"{str(error).partition(chr(10))[0]}).{upgrades}\nType 'igarape run' to train it again from its data."
        ) from error
