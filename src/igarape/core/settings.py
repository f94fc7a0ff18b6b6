"""The base of every block of a study file, and the stages that may read a study's keys."""

import ast
import inspect
import math
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, GetJsonSchemaHandler, model_validator
from pydantic_core import PydanticCustomError

from igarape.core.errors import nearest
from igarape.core.text import text

Stage = Literal["ingest", "validate", "prepare", "split", "features", "train", "evaluate", "log"]
STAGES: tuple[Stage, ...] = get_args(Stage)


def _name_as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


Column = Annotated[str, BeforeValidator(_name_as_text, json_schema_input_type=str | float)]
"""A column's name. YAML reads the name `2015` as a number."""


def as_list(written: object) -> list[object]:
    """Let one value stand for a list of it."""
    return list(written) if isinstance(written, list | tuple) else [written]


Columns = Annotated[list[Column], BeforeValidator(as_list, json_schema_input_type=list[Column] | Column)]


def shorthand(spellings: Any, **keys: Any) -> BeforeValidator:
    """Let one value stand for a block with one key. `keys` gives each key its types, and `spellings` the schema's."""

    def spelt_out(written: object) -> object:
        return next(({key: written} for key, types in keys.items() if isinstance(written, types)), written)

    return BeforeValidator(spelt_out, json_schema_input_type=spellings)


def _as_cell(value: object) -> object:
    """Keep to what JSON holds, since a run is replayed from its study as JSON."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | dict):
        raise ValueError(text("expected one value here: a number, a text, a date, true or false."))
    return None if isinstance(value, float) and not math.isfinite(value) else value


Cell = Annotated[bool | int | float | str | None, BeforeValidator(_as_cell)]
"""One value of a table, typed in a study."""


def _describe_fields(schema: dict[str, Any], settings: type[BaseModel]) -> None:
    """Pydantic's `use_attribute_docstrings` would parse every class's source as it loads, which slows each command."""
    for owner in (each for each in reversed(settings.__mro__) if issubclass(each, BaseModel) and each is not BaseModel):
        with suppress(OSError):  # a class that was made by a call has no source
            (definition,) = ast.parse(textwrap.dedent(inspect.getsource(owner))).body
            for field, below in pairwise(getattr(definition, "body", ())):
                match field, below:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(said))) if (
                        name in settings.model_fields
                    ):
                        key = settings.model_fields[name].alias or name
                        schema.get("properties", {}).get(key, {})["description"] = inspect.cleandoc(said)


class Settings(BaseModel):
    """Frozen, and strict about unknown keys. A docstring under a field is its description in the JSON Schema.

    Modules that define settings import nothing heavier than pydantic: a mistyped study must answer at once.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> Any:
        _describe_fields(handler.resolve_ref_schema(schema := handler(core)), cls)
        return schema

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, block: object) -> object:
        """Pydantic's own refusal cannot offer the nearest valid key."""
        spelt = [field.alias or name for name, field in cls.model_fields.items()]
        for key in block if isinstance(block, dict) and cls.model_config["extra"] == "forbid" else ():
            if key not in spelt and key not in cls.model_fields:
                said = text("'{key}' is not a key here. {hint}", key=str(key), hint=nearest(str(key), spelt))
                raise PydanticCustomError("unknown_key", "{said}", {"key": str(key), "said": said})
        return block


@dataclass(frozen=True)
class ReadBy:
    """Marks a study's key with the stages that may read it, which rerun when it changes. Unmarked: `since("train")`."""

    stages: tuple[Stage, ...]


def since(stage: Stage) -> ReadBy:
    return ReadBy(STAGES[STAGES.index(stage) :])


def only(*stages: Stage) -> ReadBy:
    return ReadBy(stages)
