"""The registry of the models that a study can name, and the parser of a study's `models`, for every kind.

A kind has a folder of models. Each is a `Model` whose fields are its parameters. Their modules are loaded with every
study, so they import heavy libraries only inside their methods.
"""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field, GetPydanticSchema, PlainSerializer, create_model

from igarape.core.discovery import subclasses_in
from igarape.core.errors import nearest
from igarape.core.settings import Settings, as_list
from igarape.core.text import Text, text

REGISTRY: dict[str, dict[str, type["Model"]]] = {}
"""The models by kind and name, in the order in which `auto` tries them."""
AUTO: Any = Field(["auto"], validate_default=True)


class Model(Settings):
    """A model and its parameters. `problem` is what its kind fits it to, such as a table's shape or a simulation."""

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    kinds: ClassVar[tuple[str, ...]] = ()
    """Where kinds share a folder, those that it is for."""
    usual: ClassVar[dict[str, list[Any]]] = {}
    """The values that `search` tries for the parameters which the study leaves out."""

    packages: ClassVar[tuple[str, ...]] = ()
    """What it needs in order to predict that other models do not, by the names on the package index."""

    called: ClassVar[Text]
    """Its name in reports, such as "isolation forest". A subclass inherits neither this nor `works`."""
    works: ClassVar[Text]
    """How it works, in a sentence or two for a reader who is no statistician."""

    @classmethod
    def label(cls) -> Text:
        return vars(cls).get("called") or text("model '{name}'", name=cls.name)

    @classmethod
    def account(cls) -> Text:
        said = text("The model is '{name}', which was added to Igarapé and does not describe itself.", name=cls.name)
        return vars(cls).get("works") or said

    def suits(self, problem: Any) -> bool:
        """Return whether `auto` tries it. Regression and classification choose in `supervised/models/auto.py`."""
        return True

    def members(self, problem: Any) -> Sequence[Any]:
        """Return the models that this entry of a study stands for."""
        return [self]


class Auto(Model):
    """Every model that suits the problem."""

    name = "auto"


def listed_models(kind: str, entries: Sequence[Model], problem: Any) -> list[Any]:
    """Return the distinct models that a study's entries stand for."""
    suited = [model() for model in REGISTRY[kind].values() if model is not Auto]
    groups = (
        [each for each in suited if each.suits(problem)] if isinstance(entry, Auto) else entry.members(problem)
        for entry in entries
    )
    models = [model for group in groups for model in group]
    return [model for position, model in enumerate(models) if model not in models[:position]]


def models_key(kind: str, package: str) -> GetPydanticSchema:
    """Register the kind's models from a package, and return the annotation of its study's `models`.

    An entry is a name, or a name with parameters. One entry stands for a list of it, and none for `auto`.
    """
    found = subclasses_in(package, Model, "name")
    own = REGISTRY[kind] = {"auto": Auto} | {n: model for n, model in found.items() if kind in (model.kinds or [kind])}
    fields: dict[str, Any] = {
        name: (model | None, Field(None, description=model.__doc__)) for name, model in own.items()
    }
    entry: Any = create_model(
        f"{kind.title()}Model", __base__=Settings, __doc__="A model and its parameters.", **fields
    )
    names: Any = Literal[tuple(spelling for name, model in own.items() for spelling in (name, *model.aliases))]
    annotation = Annotated[
        list[entry],
        BeforeValidator(partial(_entries, kind), json_schema_input_type=names | entry | list[names | entry]),
        AfterValidator(lambda entries: [getattr(each, *each.model_fields_set) for each in entries]),
        PlainSerializer(lambda models, info: [{each.name: _written(each, info.exclude_defaults)} for each in models]),
    ]
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(annotation))


def _entries(kind: str, written: Any) -> list[dict[str, Any]]:
    entries = as_list(written or "auto")
    pairs = [pair for entry in entries for pair in (entry.items() if isinstance(entry, dict) else [(entry, None)])]
    return [{_name(kind, name): {} if parameters is None else parameters} for name, parameters in pairs]


def _name(kind: str, written: object) -> str:
    key, own = str(written).casefold().replace("-", "_").replace(" ", "_"), REGISTRY[kind]
    for other, models in ({kind: own} | REGISTRY).items():
        for name in (name for name, model in models.items() if key in (name, *model.aliases)):
            if other != kind:
                raise ValueError(
                    text(
                        "'{name}' is for {other}. For {kind}, choose from: {models}.",
                        name=name,
                        other=other,
                        kind=kind,
                        models=", ".join(own),
                    )
                )
            return name
    raise ValueError(
        text(
            "'{written}' is not a model. {hint} Parameters are indented under their model's name.",
            written=str(written),
            hint=nearest(key, own),
        )
    )


def _written(model: Model, only_what_counts: bool) -> dict[str, Any]:
    """A value that is given and equals its default still counts if `search` would otherwise try others."""
    given = model.model_dump(mode="json", exclude_unset=True, include=set(model.usual) if only_what_counts else None)
    return model.model_dump(mode="json", exclude_defaults=True) | given
