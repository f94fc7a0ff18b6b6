"""The catalogue. Each module here lists its models in `MODELS`, and is found by being here."""

import pkgutil
from functools import cache
from importlib import import_module

from igarape.supervised.model import Model


@cache
def catalogue() -> dict[str, type[Model]]:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return {model.name: model for module in modules for model in module.MODELS}
