"""One YAML study takes an open-data file to a checked, tracked, scheduled model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from igarape.errors import IgarapeError

if TYPE_CHECKING:
    from igarape.api import Result, conclude, load_model, open_job, predict, run

__all__ = ["IgarapeError", "Result", "conclude", "load_model", "open_job", "predict", "run"]


def __getattr__(name: str) -> Any:
    """Import the Python interface on first use, since every command and every stored model imports this package."""
    if name not in __all__:
        raise AttributeError(f"module 'igarape' has no attribute '{name}'")
    return getattr(import_module("igarape.api"), name)
