"""Dataclasses to JSON and back."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter

T = TypeVar("T")


def _build_adapter(shape: Any) -> TypeAdapter[Any]:
    # Wrapped in a list, since only then does pydantic take a configuration for a dataclass. A diverging cost is NaN.
    return TypeAdapter(list[shape], config=ConfigDict(ser_json_inf_nan="strings"))


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(_build_adapter)


def to_json(value: Any) -> bytes:
    return _adapter(type(value)).dump_json([value], fallback=_from_numpy, warnings=False)[1:-1]


def from_json(shape: type[T], data: bytes) -> T:
    return _adapter(shape).validate_json(b"[%b]" % data)[0]


def _from_numpy(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
