"""The recommenders. Each module here defines `RECIPE`, and has its parameters under its name in `settings.Model`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from igarape.kinds.recommendation.interactions import Interactions


class Scorer(Protocol):
    """A fitted model, over the positions of known users and items."""

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Return each pair's rating, unclipped, or its score for events."""

    def rows(self, users: np.ndarray) -> np.ndarray:
        """Return a new array with a row per user, by which all the items are ranked."""


@dataclass(frozen=True)
class Recipe:
    fit: Callable[[Any, Interactions, int], Scorer]
    """Takes the parameters, the interactions and a seed."""
    ladder: Callable[[Any, Interactions], Sequence[Any]] = lambda parameters, data: [parameters]
    """Fills in what was left to tune, in ordered steps. The search starts from the middle one."""
    suits: Callable[[Interactions], bool] = lambda data: True
    """Whether `auto` tries the model."""
    scores: Callable[[Interactions], np.ndarray] = lambda data: data.per_item > 0
    """Which items the model has anything to say about."""


def recipe(name: str) -> Recipe:
    return import_module(f"{__name__}.{name}").RECIPE
