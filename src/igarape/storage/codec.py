"""Models as bytes, in skops' format, which unlike pickle runs no code when it is opened.

skops is given only built-in values, arrays and scikit-learn's objects. Each object of ours becomes a tuple of `MARK`,
its class's tag and its attributes, so the class can move or be renamed. Tags and attributes' names are the format:
to change one, raise `FORMAT` and extend `migration`.
"""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from io import BytesIO
from typing import Any, TypeVar
from zipfile import ZipFile

from igarape.core.errors import IgarapeError, listed
from igarape.core.text import text
from igarape.storage import migration, packed_trees, packed_values

T = TypeVar("T", bound=type)
FORMAT = 3
"""Version 3 added packed trees and values, and attributes with defaults, so version 2 opens as it is."""
MARK, TREES, VALUES = "@igarape", "packed-trees", "packed-values"
FEWEST_TO_PACK = 12
CLASSES: dict[str, type] = {}
"""By tag. A class is known once its module has been imported."""

_TRUSTED_PACKAGES = ("sklearn.", "scipy.sparse.")
_TRUSTED_TYPES = {"numpy.dtype", "builtins.object", "builtins.frozenset", "datetime.date", "datetime.datetime"}
# Histogram boosting holds one. skops checks the function inside it like any other.
_TRUSTED_TYPES |= {"functools.partial"}


def stored(tag: str) -> Callable[[T], T]:
    """Mark a class whose objects a model may hold."""

    def register(cls: T) -> T:
        if CLASSES.setdefault(tag, cls).__qualname__ != cls.__qualname__:
            raise TypeError(f"The tag '{tag}' already belongs to {CLASSES[tag]}.")
        cls.stored_as = tag  # type: ignore[attr-defined]
        return cls

    return register


def dumps(value: Any) -> bytes:
    """Return a zip archive whose comment is the format's version."""
    import skops.io

    buffer = BytesIO(skops.io.dumps(_compact(_plain(value))))
    with ZipFile(buffer, "a") as archive:
        archive.comment = b"%d" % FORMAT
    return buffer.getvalue()


def loads(data: bytes) -> Any:
    import skops.io

    with ZipFile(BytesIO(data)) as archive:
        version = int(archive.comment or 1)
    if version > FORMAT:
        raise IgarapeError(text("This model was saved by a newer Igarapé. Upgrade to use it."))
    data = migration.from_version_1(data, MARK) if version == 1 else data
    types = skops.io.get_untrusted_types(data=data)
    if foreign := [name for name in types if not name.startswith(_TRUSTED_PACKAGES) and name not in _TRUSTED_TYPES]:
        raise IgarapeError(
            text("The model holds {foreign}, which no Igarapé model does. Train it again.", foreign=listed(foreign))
        )
    return _built(skops.io.loads(data, trusted=types), version)


def _plain(value: Any) -> Any:
    if tag := vars(type(value)).get("stored_as"):
        names = [field.name for field in fields(value)] if is_dataclass(value) else vars(value)
        return MARK, tag, {name: _plain(getattr(value, name)) for name in names}
    if packed_trees.has_trees(value):
        return MARK, TREES, packed_trees.packed(value)
    if type(value).__module__.startswith("igarape."):
        raise TypeError(f"{type(value)} cannot be stored. Mark it with `stored`.")
    return _each(value, _plain)


def _compact(value: Any) -> Any:
    if (count := packed_values.count_plain(value)) is None:
        return _each(value, _compact)
    return value if count < FEWEST_TO_PACK else (MARK, VALUES, packed_values.packed(value))


def _built(value: Any, version: int) -> Any:
    if not (type(value) is tuple and len(value) == 3 and isinstance(value[0], str) and value[0] == MARK):
        return _each(value, lambda item: _built(item, version))
    _, tag, state = value
    if tag == VALUES:
        return _built(packed_values.unpacked(state), version)
    if tag == TREES:
        return packed_trees.unpacked(**state)
    state = _built(migration.upgraded(tag, state, MARK) if version == 1 else state, version)
    if is_dataclass(cls := CLASSES[tag]):
        return cls(**state)
    instance: Any = object.__new__(cls)
    vars(instance).update(state)
    return instance


def _each(value: Any, convert: Callable[[Any], Any]) -> Any:
    if type(value) is dict:
        return {key: convert(item) for key, item in value.items()}
    return type(value)(map(convert, value)) if type(value) in (list, tuple) else value
