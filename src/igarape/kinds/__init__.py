"""The kinds of study. Each is a package here that defines `KIND`, and is found by being here."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from igarape.settings import STAGES, Stage
from igarape.study.schema import Study
from igarape.text import Text

if TYPE_CHECKING:
    from igarape.kinds.contract import Method


@dataclass(frozen=True)
class Metric:
    """How a metric is shown. `higher_is_better` is `None` for one that only describes, such as `k`."""

    label: Text
    higher_is_better: bool | None


@dataclass(frozen=True)
class Kind:
    """What is known of a kind before anything heavy is imported. Its work is `METHOD`, in its `method` module."""

    name: str
    title: Text
    study: type[Study]
    metrics: Mapping[str, Metric]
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

    @property
    def method(self) -> "Method[Any]":
        return import_module(f"{__name__}.{self.name}.method").METHOD


@cache
def kinds() -> dict[str, Kind]:
    packages = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]
    return {name: import_module(f"{__name__}.{name}").KIND for name in packages}
