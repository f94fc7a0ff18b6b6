"""A name with optional parameters, written `als` or `als: {factors: 20}`, and lists of them."""

from typing import Any, Literal, Self

from pydantic import (
    BeforeValidator,
    GetJsonSchemaHandler,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)
from pydantic_core import CoreSchema

from igarape.errors import nearest
from igarape.settings import Settings


class OneOf(Settings):
    """Each field of a subclass is an option whose value holds its parameters. Exactly one is set."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, written: Any) -> Any:
        if isinstance(written, str):
            written = cls.named(written)
        if isinstance(written, dict):
            return {name: {} if parameters is None else parameters for name, parameters in written.items()}
        return written

    @classmethod
    def named(cls, name: str) -> dict[str, Any]:
        """Return the block that a bare name stands for."""
        if name not in cls.model_fields:
            raise ValueError(f"'{name}' is not a choice here. {nearest(name, cls.model_fields)}")
        return {name: {}}

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if sum(parameters is not None for _, parameters in self) != 1:
            raise ValueError(f"name exactly one of {', '.join(type(self).model_fields)} here.")
        return self

    @model_serializer(mode="wrap")
    def _only_the_chosen(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {self.name: dump(self)[self.name]}

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        described = handler(schema)
        handler.resolve_ref_schema(described).update(type=["object", "string"], maxProperties=1)
        return described

    @property
    def name(self) -> str:
        return next(name for name, parameters in self if parameters is not None)

    @property
    def parameters(self) -> Any:
        return getattr(self, self.name)


def one_or_more(item: Any) -> BeforeValidator:
    """Let a list of `item` be written as a single one."""
    return BeforeValidator(_as_list, json_schema_input_type=list[item] | item)


def model_list(choice: Any) -> BeforeValidator:
    """Let a list of `choice` be written as a single one, or as `auto`, which is the empty list."""
    return BeforeValidator(
        lambda written: [] if written in ("auto", ["auto"], None) else _as_list(written),
        json_schema_input_type=list[choice] | choice | Literal["auto"],
    )


def _as_list(written: Any) -> list[Any]:
    return written if isinstance(written, list) else [written]
