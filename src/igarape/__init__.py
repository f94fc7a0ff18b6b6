"""One YAML study takes an open-data file to a checked, tracked, scheduled model."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from igarape.core.errors import IgarapeError

if TYPE_CHECKING:
    from igarape.api import Result, conclude, load_model, open_job, predict, run

__all__ = ["IgarapeError", "Result", "conclude", "load_model", "open_job", "predict", "run"]


def __getattr__(name: str) -> Any:
    """Import the Python interface on first use, since every command and every stored model imports this package."""
    if name not in __all__:
        raise AttributeError(f"module 'igarape' has no attribute '{name}'")
    return getattr(import_module("igarape.api"), name)


def _load_pyfunc(folder: str) -> Any:
    """MLflow's entry. Every registered model names it, so it cannot move."""
    from igarape.lifecycle.model import open_stored

    return open_stored(Path(folder, "model.skops").read_bytes())
