"""What the kinds share in writing a report's first page: models in everyday words, and sentences kept off that page."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from igarape.core.text import Text, joined, text
from igarape.ml.registry import REGISTRY, Model

if TYPE_CHECKING:
    from igarape.core.contract import Evaluation


class DescribedModel(Model):
    """A model that may say what it is. A subclass does not inherit these words, since it may work differently."""

    called: ClassVar[Text]
    """Its name in reports, without an article, such as "isolation forest"."""
    works: ClassVar[Text]
    """How it works, in a sentence or two for a reader who is no statistician."""


def model_name(kind: str, name: str) -> Text:
    """Return what reports call a model: its own words, or else its name in a study."""
    return vars(REGISTRY[kind][name]).get("called") or text("model '{name}'", name=name)


def how_it_works(kind: str, name: str) -> Text:
    own = vars(REGISTRY[kind][name]).get("works")
    return own or text("The model is '{name}', which was added to Igarapé and does not describe itself.", name=name)


def with_statistics(evaluation: "Evaluation", *sentences: Text) -> "Evaluation":
    """Add technical sentences to the answer, ahead of the verdict. The report puts them with the scores."""
    return replace(evaluation, statistics=[*sentences, *evaluation.statistics]).extended(sentences)


def column_words(columns: Iterable[str]) -> dict[str, Text]:
    """Return the `Table.words` or `Table.headers` that show these columns' names under their labels."""
    return {name: joined(name) for name in columns}
