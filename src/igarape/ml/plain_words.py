"""What the kinds share in writing a report's first page: models in everyday words, and sentences kept off that page."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from igarape.core.text import Text, joined
from igarape.ml.registry import REGISTRY

if TYPE_CHECKING:
    from igarape.core.contract import Evaluation


def model_name(kind: str, name: str) -> Text:
    return REGISTRY[kind][name].label()


def how_it_works(kind: str, name: str) -> Text:
    return REGISTRY[kind][name].account()


def with_statistics(evaluation: "Evaluation", *sentences: Text) -> "Evaluation":
    """Add technical sentences to the answer, ahead of the verdict. The report puts them with the scores."""
    return replace(evaluation, statistics=[*sentences, *evaluation.statistics]).extended(sentences)


def column_words(columns: Iterable[str]) -> dict[str, Text]:
    """Return the `Table.words` or `Table.headers` that show these columns' names under their labels."""
    return {name: joined(name) for name in columns}
