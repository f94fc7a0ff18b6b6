"""Finding the kinds, models, metrics, steps and sources, each of which is added by putting a file in its folder."""

import pkgutil
from importlib import import_module
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")


def modules_in(package: str) -> list[ModuleType]:
    """Import and return the modules of a package, in alphabetical order."""
    return [import_module(f"{package}.{found.name}") for found in pkgutil.iter_modules(import_module(package).__path__)]


def subclasses_in(package: str, base: type[T], key: str) -> dict[str, type[T]]:
    """Return the package's subclasses of `base` that set the class attribute `key` themselves, by its value."""
    members = [member for module in (import_module(package), *modules_in(package)) for member in vars(module).values()]
    classes = [member for member in members if isinstance(member, type) and issubclass(member, base)]
    return {getattr(found, key): found for found in classes if key in vars(found)}
