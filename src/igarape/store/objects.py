"""Models and transformers as bytes, in skops' format, which unlike pickle runs no code when it is opened."""

from typing import Any

import skops.io

from igarape.errors import IgarapeError, listed

_TRUSTED_PACKAGES = ("igarape.", "sklearn.", "scipy.sparse.")
_TRUSTED_TYPES = {"numpy.dtype", "builtins.object", "builtins.frozenset", "datetime.date", "datetime.datetime"}
# Histogram boosting holds one. skops checks the function inside it like any other.
_TRUSTED_TYPES |= {"functools.partial"}


def dumps(value: Any) -> bytes:
    return bytes(skops.io.dumps(value))


def loads(data: bytes) -> Any:
    return skops.io.loads(data, trusted=trusted_types(data))


def trusted_types(data: bytes) -> list[str]:
    """Return the types in `data` that skops must be told to trust, refusing any that our models never hold."""
    types: list[str] = skops.io.get_untrusted_types(data=data)
    foreign = [name for name in types if not name.startswith(_TRUSTED_PACKAGES) and name not in _TRUSTED_TYPES]
    if foreign:
        raise IgarapeError(f"The model holds {listed(foreign)}, which no Igarapé model does. Train it again.")
    return types
