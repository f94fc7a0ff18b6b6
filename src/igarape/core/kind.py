"""A kind of study, such as regression, as it is known before any heavy library is imported."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from igarape.core.settings import STAGES, Stage
from igarape.core.study import Study
from igarape.core.text import Text

if TYPE_CHECKING:
    from igarape.core.contract import Method


@dataclass(frozen=True)
class Kind:
    """Its package has the study's class in `settings`, the stored model in `predictor` and the work in `method`."""

    name: str
    title: Text
    study: type[Study]
    judged_by: Text
    """How a challenger is compared with the champion, in a sentence."""
    limits: tuple[Text, ...]
    """What such a model cannot tell, for the model card."""
    stages: tuple[Stage, ...] = STAGES
    assigns_status: bool = False
    """Whether `prediction` is a row's standing, such as its cluster, whose changes a refresh should list."""
    expects_outliers: bool = False
    """Whether a few values far outside their history are its subject, and so no sign of a broken refresh."""
    answers_with_table: bool = False
    """Whether `prediction` alone is not the answer, so that the MLflow model returns every column."""
    row_wise: bool = True
    """Whether each row is predicted by itself, so that a large file can go through in blocks."""

    @property
    def package(self) -> str:
        return self.study.__module__.rpartition(".")[0]

    @property
    def method(self) -> "Method[Any]":
        return import_module(f"{self.package}.method").METHOD
